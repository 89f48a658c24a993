#include "library/cpu.h"

#include <atomic>
#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__)
#include <sys/auxv.h>
#endif

namespace pqbatch::library {
namespace {

// The features asked for are those of batching/isa/InstructionSets.cmake.

#if defined(__x86_64__)

#define PQBATCH_ALL_XMM                                                                    \
  "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", \
      "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"

void clear_xmm() {
  __asm__ volatile(".irp i,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n pxor %%xmm\\i, %%xmm\\i\n .endr"
                   :
                   :
                   : PQBATCH_ALL_XMM);
}

void clear_ymm() { __asm__ volatile("vzeroall" : : : PQBATCH_ALL_XMM); }

// No call preserves the upper 16 registers or the masks, so they need not be declared.
void clear_zmm() {
  clear_ymm();
  __asm__ volatile(
      ".irp i,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
      "vpxord %%xmm\\i, %%xmm\\i, %%xmm\\i\n .endr" ::);
  __asm__ volatile(".irp i,0,1,2,3,4,5,6,7\n kxorw %%k\\i, %%k\\i, %%k\\i\n .endr" ::);
}

constexpr void (*kClearRegisters[])() = {clear_xmm, clear_ymm, clear_zmm};

// Those that a call need not preserve. The others hold the caller's values again.
void clear_general_registers() {
  __asm__ volatile(".irp r,eax,ecx,edx,esi,edi,r8d,r9d,r10d,r11d\n xor %%\\r, %%\\r\n .endr"
                   :
                   :
                   : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "cc");
}

bool has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

struct CpuId {
  unsigned basic = 0;
  unsigned extended = 0;

  CpuId() {
    unsigned unused = 0;
    __get_cpuid(1, &unused, &unused, &basic, &unused);
    __get_cpuid_count(7, 0, &unused, &extended, &unused, &unused);
  }
};

Tier widest_tier() {
  const auto [basic, extended] = CpuId();

  // XCR0 says which registers the operating system saves.
  constexpr unsigned kYmmSaved = 0x06;
  constexpr unsigned kZmmSaved = 0xE6;
  unsigned saved = 0;
  if (has_all(basic, bit_OSXSAVE)) {
    __asm__ volatile("xgetbv" : "=a"(saved) : "c"(0) : "edx");
  }

  const bool avx2 =
      has_all(saved, kYmmSaved) &&
      has_all(basic, bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT | bit_AVX) &&
      has_all(extended, bit_AVX2 | bit_BMI | bit_BMI2);
  const bool avx512 = avx2 && has_all(saved, kZmmSaved) && has_all(basic, bit_FMA | bit_F16C) &&
                      has_all(extended, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL);
  return avx512 ? kAvx512 : avx2 ? kAvx2 : kPortable;
}

Sha2 widest_sha2() {
  const auto [basic, extended] = CpuId();
  return has_all(basic, bit_SSE3 | bit_SSSE3 | bit_SSE4_1) && has_all(extended, bit_SHA)
             ? Sha2::kSha256
             : Sha2::kNone;
}

int ask_for_ifma() {
  return widest_tier() == kAvx512 && has_all(CpuId().extended, bit_ADX | bit_AVX512IFMA) ? 1 : 0;
}

#elif defined(__aarch64__)

// The compiler puts the caller's halves of v8 to v15 back afterwards.
void clear_neon() {
  __asm__ volatile(
      ".irp "
      "i,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n"
      "movi v\\i\\().16b, #0\n .endr"
      :
      :
      : "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11", "v12", "v13",
        "v14", "v15", "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25", "v26",
        "v27", "v28", "v29", "v30", "v31");
}

constexpr void (*kClearRegisters[])() = {clear_neon, clear_neon};

// Those that a call need not preserve. The others hold the caller's values again.
void clear_general_registers() {
  __asm__ volatile(".irp i,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18\n mov x\\i, #0\n .endr"
                   :
                   :
                   : "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11",
                     "x12", "x13", "x14", "x15", "x16", "x17", "x18");
}

bool has_all(unsigned long wanted) { return (getauxval(AT_HWCAP) & wanted) == wanted; }

Tier widest_tier() {
  return has_all(HWCAP_SHA3 | HWCAP_ATOMICS | HWCAP_ASIMDRDM | HWCAP_CRC32) ? kNeonSha3 : kNeon;
}

Sha2 widest_sha2() {
  if (!has_all(HWCAP_AES | HWCAP_PMULL | HWCAP_SHA2)) {
    return Sha2::kNone;
  }
  return has_all(HWCAP_SHA512) ? Sha2::kSha512 : Sha2::kSha256;
}

int ask_for_ifma() { return 0; }

#else
#error "the library is for x86-64 and aarch64"
#endif

// Threads that race here store the same value. With no lock, a fork can leave none held.
template <auto Ask, auto Unknown>
auto remembered() {
  static std::atomic<decltype(Unknown)> kept{Unknown};
  auto answer = kept.load(std::memory_order_relaxed);
  if (answer == Unknown) {
    answer = Ask();
    kept.store(answer, std::memory_order_relaxed);
  }
  return answer;
}

}  // namespace

Tier chosen_tier() { return remembered<widest_tier, kTiers>(); }

Sha2 sha2_instructions() { return remembered<widest_sha2, Sha2::kUnknown>(); }

bool has_ifma() { return remembered<ask_for_ifma, -1>() == 1; }

void clear_registers() {
  clear_general_registers();
  kClearRegisters[chosen_tier()]();
}

}  // namespace pqbatch::library
