// The primes, which are all 3 mod 4.
#pragma once

#include "batching/integers/prime.h"

namespace pqbatch::sidh {

// SIDH's.
using P434 = Prime<434, 216, 137, 1, 1>;
using P503 = Prime<503, 250, 159, 1, 1>;
using P610 = Prime<610, 305, 192, 1, 1>;
using P751 = Prime<751, 372, 239, 1, 1>;

// SQIsign's, of round 2.
using P251 = Prime<251, 248, 0, 5, 1>;
using P383 = Prime<383, 376, 0, 65, 1>;
using P505 = Prime<505, 500, 0, 27, 1>;

// The largest of each size. No back end exploits their shape.
using P32 = Prime<32, 32, 0, 1, 5>;
using P64 = Prime<64, 64, 0, 1, 189>;
using P128 = Prime<128, 128, 0, 1, 173>;
using P256 = Prime<256, 256, 0, 1, 189>;
using P512 = Prime<512, 512, 0, 1, 569>;
using P1024 = Prime<1024, 1024, 0, 1, 105>;
using P2048 = Prime<2048, 2048, 0, 1, 1557>;

// Each calls EACH(bits) for its primes.
#define SIDH_FOR_SIDH_PRIMES(EACH) EACH(434) EACH(503) EACH(610) EACH(751)
#define SIDH_FOR_SQISIGN_PRIMES(EACH) EACH(251) EACH(383) EACH(505)
#define SIDH_FOR_PRIMES_BY_SIZE(EACH) \
  EACH(32) EACH(64) EACH(128) EACH(256) EACH(512) EACH(1024) EACH(2048)

// Or -1 would be a square, and Fp[i] no field.
#define SIDH_IS_3_MOD_4(bits) static_assert(P##bits::kValue.words[0] % 4 == 3);
SIDH_FOR_SIDH_PRIMES(SIDH_IS_3_MOD_4)
SIDH_FOR_SQISIGN_PRIMES(SIDH_IS_3_MOD_4)
SIDH_FOR_PRIMES_BY_SIZE(SIDH_IS_3_MOD_4)

}  // namespace pqbatch::sidh
