#pragma once
/* It tells a constant-time checker that a secret is now public, and otherwise does nothing. */
static inline void crypto_declassify(const void* data, unsigned long long length) {
  (void)data;
  (void)length;
}
