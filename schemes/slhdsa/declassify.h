// Marks bytes that come from secrets and that the signature reveals, just before they choose a
// branch or an address. A build that tracks secrets, such as SUPERCOP's TIMECOP, defines it first.
#pragma once

#ifndef SLHDSA_DECLASSIFY
#define SLHDSA_DECLASSIFY(bytes, size)
#endif
