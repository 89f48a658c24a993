// The backends whose policies are tested.
#pragma once

#include "tests/native/batching/support.h"
#include "tests/native/saber/subjects.h"

namespace pqbatch::saber {

using Coeffs = std::vector<std::int16_t>;

constexpr test::Case<Policies> kPolicyCases[] = {
    {"portable_toom", test::Needs::kNothing, &kPortableToom},
#ifdef __x86_64__
    {"avx2_toom", test::Needs::kAvx2, &kAvx2Toom},
    {"avx2_ntt", test::Needs::kAvx2, &kAvx2Ntt},
    {"avx512_ntt", test::Needs::kAvx512, &kAvx512Ntt},
#elif defined(__aarch64__)
    {"neon_ntt", test::Needs::kNothing, &kNeonNtt},
#endif
};

}  // namespace pqbatch::saber
