/* A known stream in place of the system's randomness. installed_library.py gives its bytes. */
#pragma once

#include <errno.h>
#include <stdint.h>
#include <sys/random.h>

static uint32_t stream;
static unsigned calls;

static uint8_t next_byte(void) {
  stream = stream * 1664525 + 1013904223;
  return (uint8_t)(stream >> 24);
}

/* Every third call is interrupted, and the others are cut short. */
ssize_t getrandom(void* out, size_t length, unsigned flags) {
  (void)flags;
  if (++calls % 3 == 0) {
    errno = EINTR;
    return -1;
  }
  length = length < 37 ? length : 37;
  for (size_t i = 0; i < length; ++i) {
    ((uint8_t*)out)[i] = next_byte();
  }
  return (ssize_t)length;
}
