// The carry chains of WordArithmetic with MULX, which sets no flag, and ADCX and ADOX, which use
// one each. Compilers do not keep two chains going, so these are assembly. See PortableWords for
// what each does.
#pragma once

#include "batching/base/vector.h"
#include "batching/integers/integer.h"
#include "batching/isa/mulx.h"

// The window stays in registers. The high word of each product takes the register whose old word
// has just moved down; ADOX carries the old words and ADCX the low words of the products.
#define SIDH_STEP(below, i)             \
  "adox %[w" #i "], %[w" #below         \
  "]\n\t"                               \
  "mulx 8*" #i "(%[a]), %[low], %[w" #i \
  "]\n\t"                               \
  "adcx %[low], %[w" #below "]\n\t"
#define SIDH_STEPS_1
#define SIDH_STEPS_2 SIDH_STEPS_1 SIDH_STEP(0, 1)
#define SIDH_STEPS_3 SIDH_STEPS_2 SIDH_STEP(1, 2)
#define SIDH_STEPS_4 SIDH_STEPS_3 SIDH_STEP(2, 3)
#define SIDH_STEPS_5 SIDH_STEPS_4 SIDH_STEP(3, 4)
#define SIDH_STEPS_6 SIDH_STEPS_5 SIDH_STEP(4, 5)
#define SIDH_STEPS_7 SIDH_STEPS_6 SIDH_STEP(5, 6)
#define SIDH_STEPS_8 SIDH_STEPS_7 SIDH_STEP(6, 7)

#define SIDH_WINDOW_1 [w0] "=&r"(window[0])
#define SIDH_WINDOW_2 SIDH_WINDOW_1, [w1] "+&r"(window[1])
#define SIDH_WINDOW_3 SIDH_WINDOW_2, [w2] "+&r"(window[2])
#define SIDH_WINDOW_4 SIDH_WINDOW_3, [w3] "+&r"(window[3])
#define SIDH_WINDOW_5 SIDH_WINDOW_4, [w4] "+&r"(window[4])
#define SIDH_WINDOW_6 SIDH_WINDOW_5, [w5] "+&r"(window[5])
#define SIDH_WINDOW_7 SIDH_WINDOW_6, [w6] "+&r"(window[6])
#define SIDH_WINDOW_8 SIDH_WINDOW_7, [w7] "+&r"(window[7])

// clang-format off
#define SIDH_ROW(size, top)                                                    \
  if constexpr (Size == (size)) {                                              \
    __asm__("xor %k[low], %k[low]\n\t"                                         \
            ".if %c[adds]; adox %[addend], %[lowest]; .endif\n\t"              \
            "mulx (%[a]), %[low], %[w0]\n\t"                                   \
            "adcx %[low], %[lowest]\n\t"                                       \
            SIDH_STEPS_##size                                                  \
            "mov $0, %k[low]\n\t"                                              \
            "adox %[low], %[w" #top "]\n\t"                                    \
            "adcx %[low], %[w" #top "]"                                        \
            : [lowest] "+&r"(lowest), [low] "=&r"(low), SIDH_WINDOW_##size     \
            : [a] "r"(a), "d"(b), [addend] "m"(addend), [adds] "i"(Adds)       \
            : "cc", "memory");                                                 \
  }
// clang-format on

namespace pqbatch::sidh {

struct MulxWords {
  using Isa = Mulx;
  static constexpr std::size_t kMaxRow = 8;
  static constexpr std::size_t kMaxHeld = 0;

  template <std::size_t Size, int Adds>
  static PQBATCH_INLINE Word row(Word* window, const Word* a, Word b, const Word& addend) {
    Word lowest = window[0];
    Word low;
    SIDH_ROW(1, 0)
    SIDH_ROW(2, 1)
    SIDH_ROW(3, 2)
    SIDH_ROW(4, 3)
    SIDH_ROW(5, 4)
    SIDH_ROW(6, 5)
    SIDH_ROW(7, 6)
    SIDH_ROW(8, 7)
    return lowest;
  }

  template <std::size_t Size>
  static PQBATCH_INLINE Word add(Word* r, const Word* a, const Word* b) {
    Word sum;
    bool carry;
    __asm__ volatile(
        "xor %k[sum], %k[sum]\n\t"
        ".set .Lat, 0\n\t"
        ".rept %c[size]\n\t"
        "mov .Lat(%[a]), %[sum]\n\t"
        "adc .Lat(%[b]), %[sum]\n\t"
        "mov %[sum], .Lat(%[r])\n\t"
        ".set .Lat, .Lat + 8\n\t"
        ".endr"
        : [sum] "=&r"(sum), "=@ccc"(carry)
        : [r] "r"(r), [a] "r"(a), [b] "r"(b), [size] "i"(Size)
        : "memory");
    return static_cast<Word>(carry);
  }

  // As a + ~b + 1 on one chain, and + c on the other.
  template <std::size_t Size>
  static PQBATCH_INLINE void subtract_add(Word* r, const Word* a, const Word* b, const Word* c) {
    Word sum;
    __asm__ volatile(
        "xor %k[sum], %k[sum]\n\t"
        "stc\n\t"
        ".set .Lat, 0\n\t"
        ".rept %c[size]\n\t"
        "mov .Lat(%[b]), %[sum]\n\t"
        "not %[sum]\n\t"
        "adcx .Lat(%[a]), %[sum]\n\t"
        "adox .Lat(%[c]), %[sum]\n\t"
        "mov %[sum], .Lat(%[r])\n\t"
        ".set .Lat, .Lat + 8\n\t"
        ".endr"
        : [sum] "=&r"(sum)
        : [r] "r"(r), [a] "r"(a), [b] "r"(b), [c] "r"(c), [size] "i"(Size)
        : "cc", "memory");
  }

  template <std::size_t Size>
  static PQBATCH_INLINE void double_add_squares(Word* r, const Word* cross, const Word* a) {
    Word low;
    Word high;
    Word word;
    __asm__ volatile(
        "xor %k[low], %k[low]\n\t"
        ".set .Lat, 0\n\t"
        ".rept %c[size]\n\t"
        "mov .Lat(%[a]), %[word]\n\t"
        "mulx %[word], %[low], %[high]\n\t"
        "mov 2*.Lat(%[cross]), %[word]\n\t"
        "adcx %[word], %[word]\n\t"
        "adox %[word], %[low]\n\t"
        "mov %[low], 2*.Lat(%[r])\n\t"
        "mov 2*.Lat+8(%[cross]), %[word]\n\t"
        "adcx %[word], %[word]\n\t"
        "adox %[word], %[high]\n\t"
        "mov %[high], 2*.Lat+8(%[r])\n\t"
        ".set .Lat, .Lat + 8\n\t"
        ".endr"
        : [low] "=&r"(low), [high] "=&r"(high), [word] "=&d"(word)
        : [r] "r"(r), [cross] "r"(cross), [a] "r"(a), [size] "i"(Size)
        : "cc", "memory");
  }
};

}  // namespace pqbatch::sidh
