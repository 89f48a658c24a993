#pragma once
#define ASM_HIDDEN .hidden
