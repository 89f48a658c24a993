/* A leak that is planted in each plug-in that is built for MemorySanitizer. It is reported only if
 * marks survive a barrier, a carry and a shuffle, and if a choice counts, with this very clang. */
#include <sanitizer/msan_interface.h>
#include <stdint.h>
#include <tmmintrin.h>

static volatile uint32_t one = 1, chosen;

__attribute__((constructor, target("ssse3"))) static void pqbatch_planted_choice(void) {
  uint32_t secret = one;
  __msan_poison(&secret, sizeof secret);
  uint64_t word = secret;
  __asm__("" : "+r"(word));
  const __m128i carry = _mm_cvtsi32_si128((int)((word + one) >> 32));
  const __m128i spread = _mm_shuffle_epi8(carry, _mm_set1_epi8((char)(one - 1)));
  const uint32_t first = one, second = chosen;
  chosen = _mm_extract_epi16(spread, 7) != 0 ? first : second;
}
