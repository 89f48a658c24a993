#include "cpu.h"

#include <sys/auxv.h>

#include <array>
#include <cstdint>

#if defined(__x86_64__)
#include <cpuid.h>
#define CPUID_BIT(name) bit_##name
#else
#define CPUID_BIT(name) 0
#endif

namespace pqbatch::runner {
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
    {"sse2", 1, kEdx, CPUID_BIT(SSE2), 0},
    {"pni", 1, kEcx, CPUID_BIT(SSE3), 0},
    {"ssse3", 1, kEcx, CPUID_BIT(SSSE3), 0},
    {"sse4_1", 1, kEcx, CPUID_BIT(SSE4_1), 0},
    {"sse4_2", 1, kEcx, CPUID_BIT(SSE4_2), 0},
    {"popcnt", 1, kEcx, CPUID_BIT(POPCNT), 0},
    {"aes", 1, kEcx, CPUID_BIT(AES), 0},
    {"pclmulqdq", 1, kEcx, CPUID_BIT(PCLMUL), 0},
    {"movbe", 1, kEcx, CPUID_BIT(MOVBE), 0},
    {"abm", 0x80000001, kEcx, CPUID_BIT(LZCNT), 0},
    {"sse4a", 0x80000001, kEcx, CPUID_BIT(SSE4a), 0},
    {"rdrand", 1, kEcx, CPUID_BIT(RDRND), 0},
    {"rdseed", 7, kEbx, CPUID_BIT(RDSEED), 0},
    {"bmi1", 7, kEbx, CPUID_BIT(BMI), 0},
    {"bmi2", 7, kEbx, CPUID_BIT(BMI2), 0},
    {"adx", 7, kEbx, CPUID_BIT(ADX), 0},
    {"sha_ni", 7, kEbx, CPUID_BIT(SHA), 0},
    {"gfni", 7, kEcx, CPUID_BIT(GFNI), 0},
    {"avx", 1, kEcx, CPUID_BIT(AVX), kYmm},
    {"fma", 1, kEcx, CPUID_BIT(FMA), kYmm},
    {"f16c", 1, kEcx, CPUID_BIT(F16C), kYmm},
    {"avx2", 7, kEbx, CPUID_BIT(AVX2), kYmm},
    {"vaes", 7, kEcx, CPUID_BIT(VAES), kYmm},
    {"vpclmulqdq", 7, kEcx, CPUID_BIT(VPCLMULQDQ), kYmm},
    {"avx512f", 7, kEbx, CPUID_BIT(AVX512F), kZmm},
    {"avx512cd", 7, kEbx, CPUID_BIT(AVX512CD), kZmm},
    {"avx512dq", 7, kEbx, CPUID_BIT(AVX512DQ), kZmm},
    {"avx512bw", 7, kEbx, CPUID_BIT(AVX512BW), kZmm},
    {"avx512vl", 7, kEbx, CPUID_BIT(AVX512VL), kZmm},
    {"avx512ifma", 7, kEbx, CPUID_BIT(AVX512IFMA), kZmm},
    {"avx512vbmi", 7, kEcx, CPUID_BIT(AVX512VBMI), kZmm},
    {"avx512_vbmi2", 7, kEcx, CPUID_BIT(AVX512VBMI2), kZmm},
    {"avx512_vnni", 7, kEcx, CPUID_BIT(AVX512VNNI), kZmm},
    {"avx512_bitalg", 7, kEcx, CPUID_BIT(AVX512BITALG), kZmm},
    {"avx512_vpopcntdq", 7, kEcx, CPUID_BIT(AVX512VPOPCNTDQ), kZmm},
};

// In the order of their bits in AT_HWCAP, and then in AT_HWCAP2 (Linux's asm/hwcap.h).
constexpr const char* kHwcaps[] = {
    "fp",      "asimd",   "evtstrm",  "aes",      "pmull",      "sha1",    "sha2",   "crc32",
    "atomics", "fphp",    "asimdhp",  "cpuid",    "asimdrdm",   "jscvt",   "fcma",   "lrcpc",
    "dcpop",   "sha3",    "sm3",      "sm4",      "asimddp",    "sha512",  "sve",    "asimdfhm",
    "dit",     "uscat",   "ilrcpc",   "flagm",    "ssbs",       "sb",      "paca",   "pacg",
    "dcpodp",  "sve2",    "sveaes",   "svepmull", "svebitperm", "svesha3", "svesm4", "flagm2",
    "frint",   "svei8mm", "svef32mm", "svef64mm", "svebf16",    "i8mm",    "bf16",   "dgh",
    "rng",     "bti",     "mte"};

#if defined(__x86_64__)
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

Support support(const CpuidBit& bit) {
  static const std::uint32_t registers = saved_registers();
  const bool saved = (registers & bit.registers) == bit.registers;
  return saved && cpuid_has(bit.leaf, bit.where, bit.mask) ? Support::kUsable : Support::kAbsent;
}
#else
Support support(const CpuidBit& /*bit*/) { return Support::kOtherArchitecture; }
#endif

#if defined(__aarch64__)
Support hwcap_support(std::size_t index) {
  const auto word = getauxval(index < 32 ? AT_HWCAP : AT_HWCAP2);
  return (word >> (index % 32) & 1) != 0 ? Support::kUsable : Support::kAbsent;
}
#else
Support hwcap_support(std::size_t /*index*/) { return Support::kOtherArchitecture; }
#endif

}  // namespace

std::vector<CpuFeature> cpu_features() {
  std::vector<CpuFeature> features;
  for (const CpuidBit& bit : kBits) {
    features.push_back({bit.name, support(bit)});
  }
  for (std::size_t index = 0; index < std::size(kHwcaps); ++index) {
    features.push_back({kHwcaps[index], hwcap_support(index)});
  }
  return features;
}

}  // namespace pqbatch::runner
