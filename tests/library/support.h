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
#include <ucontext.h>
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

static uint8_t painted_stack[256 * 1024];

/* The call must stay within `bound` bytes. A few return addresses may remain of it, and no more. */
static void run_on_painted_stack(void (*call)(void), size_t bound) {
  enum { kPaint = 0xA5, kFrameBytes = 512 };
  memset(painted_stack, kPaint, sizeof painted_stack);
  ucontext_t caller;
  ucontext_t callee;
  CHECK(getcontext(&callee) == 0);
  callee.uc_stack.ss_sp = painted_stack;
  callee.uc_stack.ss_size = sizeof painted_stack;
  callee.uc_link = &caller;
  makecontext(&callee, call, 0);
  CHECK(swapcontext(&caller, &callee) == 0);

  CHECK(all_are(painted_stack, sizeof painted_stack - bound, kPaint));
  size_t left = 0;
  for (size_t i = sizeof painted_stack - bound; i < sizeof painted_stack; ++i) {
    left += painted_stack[i] != 0 && painted_stack[i] != kPaint;
  }
  CHECK(left < kFrameBytes);
}

static int is_left_on_stack(const uint8_t* eight_bytes) {
  return memmem(painted_stack, sizeof painted_stack, eight_bytes, 8) != NULL;
}
