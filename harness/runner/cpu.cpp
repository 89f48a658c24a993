#include "cpu.h"

#if defined(__x86_64__)
#include <cpuid.h>

#include <array>
#include <cstdint>
#elif defined(__aarch64__)
#include <sys/auxv.h>
#endif

namespace pqbatch::runner {

#if defined(__x86_64__)
namespace {

enum Register { kEax, kEbx, kEcx, kEdx };

// Bits of XCR0 that say the kernel saves a register file.
constexpr std::uint32_t kYmm = 0x06;
constexpr std::uint32_t kZmm = 0xe6;

struct CpuidBit {
  const char* name;
  unsigned leaf;
  Register where;
  unsigned mask;
  std::uint32_t registers;
};

constexpr CpuidBit kBits[] = {
    {"sse2", 1, kEdx, bit_SSE2, 0},
    {"pni", 1, kEcx, bit_SSE3, 0},
    {"ssse3", 1, kEcx, bit_SSSE3, 0},
    {"sse4_1", 1, kEcx, bit_SSE4_1, 0},
    {"sse4_2", 1, kEcx, bit_SSE4_2, 0},
    {"popcnt", 1, kEcx, bit_POPCNT, 0},
    {"aes", 1, kEcx, bit_AES, 0},
    {"pclmulqdq", 1, kEcx, bit_PCLMUL, 0},
    {"movbe", 1, kEcx, bit_MOVBE, 0},
    {"abm", 0x80000001, kEcx, bit_LZCNT, 0},
    {"sse4a", 0x80000001, kEcx, bit_SSE4a, 0},
    {"rdrand", 1, kEcx, bit_RDRND, 0},
    {"rdseed", 7, kEbx, bit_RDSEED, 0},
    {"bmi1", 7, kEbx, bit_BMI, 0},
    {"bmi2", 7, kEbx, bit_BMI2, 0},
    {"adx", 7, kEbx, bit_ADX, 0},
    {"sha_ni", 7, kEbx, bit_SHA, 0},
    {"gfni", 7, kEcx, bit_GFNI, 0},
    {"avx", 1, kEcx, bit_AVX, kYmm},
    {"fma", 1, kEcx, bit_FMA, kYmm},
    {"f16c", 1, kEcx, bit_F16C, kYmm},
    {"avx2", 7, kEbx, bit_AVX2, kYmm},
    {"vaes", 7, kEcx, bit_VAES, kYmm},
    {"vpclmulqdq", 7, kEcx, bit_VPCLMULQDQ, kYmm},
    {"avx512f", 7, kEbx, bit_AVX512F, kZmm},
    {"avx512cd", 7, kEbx, bit_AVX512CD, kZmm},
    {"avx512dq", 7, kEbx, bit_AVX512DQ, kZmm},
    {"avx512bw", 7, kEbx, bit_AVX512BW, kZmm},
    {"avx512vl", 7, kEbx, bit_AVX512VL, kZmm},
    {"avx512ifma", 7, kEbx, bit_AVX512IFMA, kZmm},
    {"avx512vbmi", 7, kEcx, bit_AVX512VBMI, kZmm},
    {"avx512_vbmi2", 7, kEcx, bit_AVX512VBMI2, kZmm},
    {"avx512_vnni", 7, kEcx, bit_AVX512VNNI, kZmm},
    {"avx512_bitalg", 7, kEcx, bit_AVX512BITALG, kZmm},
    {"avx512_vpopcntdq", 7, kEcx, bit_AVX512VPOPCNTDQ, kZmm},
};

bool cpuid_has(unsigned leaf, Register where, unsigned mask) {
  std::array<unsigned, 4> words{};
  __get_cpuid_count(leaf, 0, &words[kEax], &words[kEbx], &words[kEcx], &words[kEdx]);
  return (words[where] & mask) != 0;
}

std::uint32_t saved_registers() {
  std::uint32_t low = 0;
  if (cpuid_has(1, kEcx, bit_OSXSAVE)) {
    asm volatile("xgetbv" : "=a"(low) : "c"(0) : "edx");
  }
  return low;
}

}  // namespace

std::vector<CpuFeature> cpu_features() {
  const std::uint32_t saved = saved_registers();
  std::vector<CpuFeature> features;
  for (const CpuidBit& bit : kBits) {
    const bool registers_saved = (saved & bit.registers) == bit.registers;
    features.push_back({bit.name, registers_saved && cpuid_has(bit.leaf, bit.where, bit.mask)});
  }
  return features;
}

#elif defined(__aarch64__)

std::vector<CpuFeature> cpu_features() {
  const auto has = [](unsigned long mask) { return (getauxval(AT_HWCAP) & mask) != 0; };
  return {{"asimd", has(HWCAP_ASIMD)}, {"aes", has(HWCAP_AES)},
          {"pmull", has(HWCAP_PMULL)}, {"sha2", has(HWCAP_SHA2)},
          {"sha3", has(HWCAP_SHA3)},   {"sha512", has(HWCAP_SHA512)},
          {"sve", has(HWCAP_SVE)},     {"asimddp", has(HWCAP_ASIMDDP)}};
}

#else

std::vector<CpuFeature> cpu_features() { return {}; }

#endif

}  // namespace pqbatch::runner
