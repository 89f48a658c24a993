#include "kernel.h"

static const uint64_t P = (UINT64_C(1) << 61) - 1;

/* In: any word. Out: [0, p). Since 2^61 = 1, the high bits are added to the low ones. */
static uint64_t reduce(uint64_t x) {
  x = (x & P) + (x >> 61);
  return (x + ((x + 1) >> 61)) & P;
}

/* In and out: [0, p). */
static uint64_t multiply(uint64_t a, uint64_t b) {
  const unsigned __int128 product = (unsigned __int128)a * b;
  return reduce(((uint64_t)product & P) + (uint64_t)(product >> 61));
}

/* Fermat: x^(p - 2). */
uint64_t invert(uint64_t x) {
  uint64_t power = 1;
  x = reduce(x);
  for (int bit = 60; bit >= 0; --bit) {
    power = multiply(power, power);
    if ((P - 2) >> bit & 1) {
      power = multiply(power, x);
    }
  }
  return power;
}

/* Montgomery's trick: one inversion of the product, and three multiplications for each item. */
void invert_together(uint64_t* x, size_t count) {
  uint64_t factor[LANES], before[LANES], product = 1;
  for (size_t i = 0; i < count; ++i) {
    x[i] = reduce(x[i]);
    factor[i] = x[i] | (x[i] == 0); /* a zero would spoil its neighbours */
    before[i] = product;
    product = multiply(product, factor[i]);
  }
  uint64_t inverse = invert(product);
  for (size_t i = count; i-- > 0;) {
    x[i] = multiply(inverse, before[i]) * (x[i] != 0);
    inverse = multiply(inverse, factor[i]);
  }
}
