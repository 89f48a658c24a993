/* What any of the libraries does to the stack. Exits with 0, or names the check that failed. */
#include "support.h"

/* After support.h, which asks the C library for its extensions. */
#include <ucontext.h>

#include "every_call.h"

enum { kPaint = 0xA5, kPaintedBytes = STACK_BYTES + 64 * 1024 };

static uint8_t painted[kPaintedBytes];
static int call;
static unsigned count;

static void make_the_call(void) { CHECK(make_call(call, count) == 0); }

/* Every call starts with the same registers and the same stack. */
static void call_on_painted_stack(void) {
  static ucontext_t caller;
  static ucontext_t callee;
  if (callee.uc_link == NULL) {
    CHECK(getcontext(&callee) == 0);
  }
  callee.uc_stack.ss_sp = painted;
  callee.uc_stack.ss_size = sizeof painted;
  callee.uc_link = &caller;
  memset(painted, kPaint, sizeof painted);
  makecontext(&callee, make_the_call, 0);
  CHECK(swapcontext(&caller, &callee) == 0);
}

/* The frames above the wiped part remain: return addresses, pointers and sizes. */
static void little_is_left_and_within(size_t bound) {
  enum { kMostLeft = 1024 };
  CHECK(all_are(painted, sizeof painted - bound, kPaint));
  size_t left = 0;
  for (size_t i = sizeof painted - bound; i < sizeof painted; ++i) {
    left += painted[i] != 0 && painted[i] != kPaint;
  }
  CHECK(left < kMostLeft);
}

/* With other keys and other randomness, a call must leave the very same bytes. So none of them
 * comes from a secret, in any form. */
static void nothing_that_is_left_depends_on_a_secret(size_t bound) {
  static uint8_t before[kCalls][kPaintedBytes];
  for (call = 0; call < kCalls; ++call) {
    call_on_painted_stack();
    little_is_left_and_within(bound);
    memcpy(before[call], painted, sizeof painted);
  }
  for (call = 0; call < kCalls; ++call) {
    call_on_painted_stack();
    CHECK(memcmp(before[call], painted, sizeof painted) == 0);
  }
}

/* The headers leave 16 KiB to the caller. */
static _Thread_local volatile uint8_t own_variables[8 * 1024];

static void* make_every_call(void* unused) {
  volatile uint8_t own_frame[8 * 1024];
  own_frame[0] = own_variables[0];
  for (call = 0; call < kCalls; ++call) {
    make_the_call();
  }
  own_variables[0] = own_frame[0];
  return unused;
}

static void a_thread_of_the_stated_size_is_enough(void) {
  pthread_attr_t attributes;
  pthread_t thread;
  CHECK(pthread_attr_init(&attributes) == 0);
  CHECK(pthread_attr_setstacksize(&attributes, STACK_BYTES) == 0);
  CHECK(pthread_create(&thread, &attributes, make_every_call, NULL) == 0);
  CHECK(pthread_join(thread, NULL) == 0);
}

int main(void) {
#ifdef UNOPTIMISED_LIBRARY
  const size_t bound = STACK_BYTES;
#else
  const size_t bound = FIRST_STACK_BYTES;
#endif
  /* Or the first call alone would leave the frames that ask about the processor. */
  puts(NAME_OF_THE_CODE());
  const unsigned counts[] = {COUNTS};
  for (size_t i = 0; i < sizeof counts / sizeof *counts; ++i) {
    count = counts[i];
    nothing_that_is_left_depends_on_a_secret(bound);
    a_thread_of_the_stated_size_is_enough();
  }
  return 0;
}
