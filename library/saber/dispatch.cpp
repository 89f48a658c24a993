#include "library/saber/dispatch.h"

#include "library/cpu.h"

namespace pqbatch::library {

const Code& chosen_code() {
  static constexpr Code kCodes[kTiers] = {
#ifdef __x86_64__
      {"saber/portable", "saber-gost/portable", &saber::kPortable, generate_baseline},
      {"saber/avx2-x4", "saber-gost/avx2-x4", &saber::kAvx2X4, generate_avx2},
      {"saber/avx512-x8", "saber-gost/avx512-x8", &saber::kAvx512X8, generate_avx2},
#else
      {"saber/neon-x2", "saber-gost/neon-x2", &saber::kNeonX2, generate_baseline},
      {"saber/neon-sha3-x2", "saber-gost/neon-sha3-x2", &saber::kNeonSha3X2, generate_baseline},
#endif
  };
  return kCodes[chosen_tier()];
}

}  // namespace pqbatch::library
