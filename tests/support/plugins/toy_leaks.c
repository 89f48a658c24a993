/* One map of a secret, in implementations that all give the same result and leak in various ways.
 * With -DVECTORS they need AVX-512, and leak from its registers. */
#include "toy.h"

#ifndef PQBATCH_DECLASSIFY
#define PQBATCH_DECLASSIFY(bytes, size)
#endif

static volatile uint64_t sink, divisor = 3329, table[256];

/* `action` sees the secret `x`, the public `p`, and the result `y`. */
#define VARIANT(name, action)                              \
  static int run_##name(void* state, pqbatch_call* call) { \
    (void)state;                                           \
    for (size_t item = 0; item < call->count; ++item) {    \
      uint64_t x = get(&call->inputs[0], item);            \
      uint64_t p = get(&call->inputs[1], item);            \
      uint64_t y = mix(x, p);                              \
      action;                                              \
      put(&call->outputs[0], item, y);                     \
      call->status[item] = PQBATCH_OK;                     \
    }                                                      \
    return PQBATCH_OK;                                     \
  }                                                        \
  static const pqbatch_operation name##_operations[] = {   \
      {OPERATION("apply", run_##name), INPUTS(inputs), OUTPUTS(outputs)}};
#define LISTED(name, traits)                                                                \
  {IMPLEMENTATION("leaky", #name, name##_operations), .kind = PQBATCH_KIND_MAP, .lanes = 1, \
   .cpu_features = FEATURES, .flags = (traits)}
#define CLAIMING(name) LISTED(name, PQBATCH_CLAIMS_CONSTANT_TIME)
#define DECLASSIFYING(name) LISTED(name, PQBATCH_CLAIMS_CONSTANT_TIME | PQBATCH_DECLASSIFIES)

static const pqbatch_field inputs[] = {FIELD("x", WORD, PQBATCH_FIELD_SECRET), FIELD("p", WORD, 0)};
static const pqbatch_field outputs[] = {FIELD("y", WORD, PQBATCH_FIELD_SECRET)};

#ifdef VECTORS
#include <immintrin.h>
#define FEATURES "avx512f avx512ifma sha_ni"
#define SPREAD(word) _mm512_set1_epi64((long long)(word))
#define LOW(vector) _mm_cvtsi128_si64(_mm512_castsi512_si128(vector))

/* The secret reaches the result only through instructions that MemorySanitizer does not know. */
static inline __m512i stirred(uint64_t x, uint64_t p) {
  const __m512i product = _mm512_madd52hi_epu64(SPREAD(p), SPREAD(x), SPREAD(p));
  const __m512i mixed = _mm512_ternarylogic_epi64(product, SPREAD(divisor), SPREAD(p), 0x96);
  const __m128i key = _mm_set1_epi64x((long long)p);
  return _mm512_broadcast_i32x4(_mm_sha256rnds2_epu32(key, _mm512_castsi512_si128(mixed), key));
}

VARIANT(sound, sink = LOW(stirred(x, p)))
VARIANT(branch, if (_mm512_cmplt_epu64_mask(stirred(x, p), SPREAD(p))) sink = 1)
VARIANT(index, sink = table[LOW(stirred(x, p)) & 255])
VARIANT(division, sink = (uint64_t)LOW(stirred(x, p)) / divisor)

static const pqbatch_implementation implementations[] = {CLAIMING(sound), CLAIMING(branch),
                                                         CLAIMING(index), CLAIMING(division)};
#else
#define FEATURES NULL

VARIANT(sound, if (p & 1) sink = table[p & 255] + p / divisor)
VARIANT(branch, if (x & 1) sink = 1)
VARIANT(index, sink = table[x & 255])
VARIANT(division, sink = x / divisor)
VARIANT(divisor, sink = p % (x | 1))
VARIANT(carry, if (((x & 255) + divisor) >> 8 == 13) sink = 1)
VARIANT(tail, if (item == 1 && (x & 1)) sink = 1)
VARIANT(compare, sink = memcmp(at(&call->inputs[0], item), &p, divisor % WORD + 4))
VARIANT(unclaimed, if (x & 2) sink = 1)
VARIANT(declassified, x &= 1; PQBATCH_DECLASSIFY(&x, WORD); if (x) sink = 1)
VARIANT(half_declassified, PQBATCH_DECLASSIFY(&x, WORD / 2); if (x >> 63) sink = 1)
VARIANT(all_declassified, PQBATCH_DECLASSIFY(&y, WORD); if (y & 1) sink = 1)

static const pqbatch_implementation implementations[] = {CLAIMING(sound),
                                                         CLAIMING(branch),
                                                         CLAIMING(index),
                                                         CLAIMING(division),
                                                         CLAIMING(divisor),
                                                         CLAIMING(carry),
                                                         CLAIMING(tail),
                                                         CLAIMING(compare),
                                                         LISTED(unclaimed, 0),
                                                         DECLASSIFYING(declassified),
                                                         DECLASSIFYING(half_declassified),
                                                         DECLASSIFYING(all_declassified)};
#endif

ENTRY(implementations)
