/* What the tests of behaviour share. A failed check names itself and exits with 1. */
#pragma once

#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)

static void check(int holds, const char* condition, const char* file, int line) {
  if (!holds) {
    fprintf(stderr, "%s:%d: %s\n", file, line, condition);
    exit(1);
  }
}

/* The system's, until so many bytes have been given. Negative means no limit. */
static long bytes_until_failure = -1;

ssize_t getrandom(void* out, size_t length, unsigned flags) {
  if (bytes_until_failure == 0) {
    errno = ENOSYS;
    return -1;
  }
  if (bytes_until_failure > 0) {
    length = length < (size_t)bytes_until_failure ? length : (size_t)bytes_until_failure;
    bytes_until_failure -= (long)length;
  }
  return syscall(SYS_getrandom, out, length, flags);
}

static int all_are(const void* bytes, size_t length, uint8_t value) {
  size_t i = 0;
  while (i < length && ((const uint8_t*)bytes)[i] == value) {
    ++i;
  }
  return i == length;
}
