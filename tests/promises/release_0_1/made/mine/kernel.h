/* The mathematics: inversion modulo the prime 2^61 - 1. Put your own in its place. */
#pragma once
#include <stddef.h>
#include <stdint.h>

enum { LANES = 8 };

/* In: any word. Out: its inverse, in [0, p); that of 0 is 0. */
uint64_t invert(uint64_t x);

/* The same for 1 to LANES words, in place. */
void invert_together(uint64_t* x, size_t count);
