// Each routine's result and length are worked out from its source.
#include "harness/runner/block_counter.h"

#include <gtest/gtest.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include <algorithm>
#include <csetjmp>
#include <csignal>
#include <stdexcept>
#include <thread>
#include <vector>

#include "harness/runner/clocks.h"

asm(R"(
  .pushsection .text
  .arch_extension pauth
empty:
  ret

// 2 x0 + 1 instructions
spin:
  subs x0, x0, #1
  b.ne spin
  ret

// Adds 1 if x0 is not 0, 2 if it is, 4 if bit 33 is clear, and 8 if bit 1 is set: 7, and the adds.
conditions:
  mov x1, #0
  cbz x0, 1f
  add x1, x1, #1
1:cbnz x0, 2f
  add x1, x1, #2
2:tbnz x0, #33, 3f
  add x1, x1, #4
3:tbz x0, #1, 4f
  add x1, x1, #8
4:mov x0, x1
  ret

  .balign 16
before: .quad 1000, 20000
// 1000 + 300000 + 0xfffffffb - 5 + 20000 + 1000 + 0xfffffffb + 300000 in 22
literals:
  ldr x16, before
  adrp x1, after
  ldr x1, [x1, :lo12:after]
  ldr w17, after + 8
  ldrsw x2, after + 8
  ldr q0, before
  ldr d1, before
  ldr s2, after + 8
  adr x3, after
  ldr x3, [x3]
  prfm pldl1keep, after
  mov x4, v0.d[1]
  fmov x5, d1
  fmov x6, d2
  add x0, x16, x1
  add x0, x0, x17
  add x0, x0, x2
  add x0, x0, x4
  add x0, x0, x5
  add x0, x0, x6
  add x0, x0, x3
  ret
  .balign 16
after: .quad 300000
  .word -5, 1

// Carries x16, x17, a vector and the flags through every way out of a block: 7 + x0 in 22.
survivors:
  mov x9, x30
  fmov d7, x0
  mov x16, #3
  cmp x0, x0
  bl empty
  adr x30, empty
  blr x30
  adr x17, 1f
  br x17
  udf #0
1:mov x17, #4
  mov x8, #172  // getpid
  svc #0
  b 2f
  udf #0
2:csel x0, x16, xzr, eq
  fmov x1, d7
  add x0, x0, x17
  add x0, x0, x1
  nop
  mov x30, x9
  ret

// x0 + 1 in 10
signed_calls:
  paciasp
  mov x9, x30
  adr x1, empty
  paciza x1
  blraaz x1
  add x0, x0, #1
  nop
  mov x30, x9
  retaa

// x0 + 3000 in 3001, over three pages
straight:
  .rept 3000
  add x0, x0, #1
  .endr
  ret
  .popsection
)");

using Word = std::uint64_t;
using Routine = Word(Word);
extern "C" [[gnu::visibility("hidden")]] Routine empty, spin, conditions, literals, survivors,
    signed_calls, straight;

namespace pqbatch::runner::block_counter {
namespace {

using Outcome = std::pair<Word, Word>;  // the result, and the instructions

[[gnu::noinline]] Outcome with_overhead(Routine* volatile routine, Word argument) {
  const Word before = own();
  const Word result = routine(argument);
  return {result, own() - before};
}

Outcome run(Routine* routine, Word argument) {
  const auto [result, instructions] = with_overhead(routine, argument);
  return {result, instructions - with_overhead(empty, 0).second + 1};
}

class BlockCounter : public testing::Test {
  void SetUp() override {
    static const bool started = start();
    ASSERT_TRUE(started && is_counting());
  }
};

TEST_F(BlockCounter, CountsEveryTurnOfALoop) { EXPECT_EQ(run(spin, 1000), Outcome(0, 2001)); }

TEST_F(BlockCounter, FollowsEachConditionBothWays) {
  EXPECT_EQ(run(conditions, 0), Outcome(6, 9));
  EXPECT_EQ(run(conditions, 2), Outcome(13, 10));
  EXPECT_EQ(run(conditions, Word{1} << 33), Outcome(1, 8));
}

TEST_F(BlockCounter, FindsDataBesideTheOriginalCode) {
  EXPECT_EQ(run(literals, 0), Outcome(622'000 - 5 + 2 * Word{0xfffffffb}, 22));
}

TEST_F(BlockCounter, KeepsRegistersAndFlagsWhenMakingCopiesAndWhenUsingThem) {
  EXPECT_EQ(run(survivors, 100), Outcome(107, 22));
  EXPECT_EQ(run(survivors, 200), Outcome(207, 22));
}

TEST_F(BlockCounter, FollowsSignedPointers) {
  if ((getauxval(AT_HWCAP) & HWCAP_PACA) == 0) {
    GTEST_SKIP() << "this processor has no pointer authentication";
  }
  EXPECT_EQ(run(signed_calls, 5), Outcome(6, 10));
}

TEST_F(BlockCounter, GoesOnAcrossPages) { EXPECT_EQ(run(straight, 1), Outcome(3001, 3001)); }

TEST_F(BlockCounter, LetsAnExceptionThrough) {
  EXPECT_THROW(run([](Word) -> Word { throw std::runtime_error(""); }, 0), std::runtime_error);
  EXPECT_EQ(run(spin, 3), Outcome(0, 7));
}

TEST_F(BlockCounter, LosesNothingOfThreadsThatRunTogether) {
  constexpr Word kThreads = 4;
  constexpr Word kTurns = 500'000;
  constexpr Word kMostToStartAndEnd = 20'000;
  const Word before = others();
  std::vector<std::thread> threads(kThreads);
  for (std::thread& thread : threads) {
    thread = std::thread(spin, kTurns);
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
  EXPECT_GT(others() - before, kThreads * 2 * kTurns);
  EXPECT_LT(others() - before, kThreads * (2 * kTurns + kMostToStartAndEnd));
}

TEST_F(BlockCounter, SeesNewCodeAtAnOldAddress) {
  constexpr std::uint32_t kIncrement = 0x91000400;  // add x0, x0, #1
  constexpr std::uint32_t kReturn = 0xd65f03c0;
  constexpr std::size_t kBytes = 4096;
  void* const page = mmap(nullptr, kBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (const Word increments : {1, 5}) {
    mprotect(page, kBytes, PROT_READ | PROT_WRITE);
    *std::fill_n(static_cast<std::uint32_t*>(page), increments, kIncrement) = kReturn;
    mprotect(page, kBytes, PROT_READ | PROT_EXEC);
    EXPECT_EQ(run(reinterpret_cast<Routine*>(page), 0), Outcome(increments, increments + 1));
  }
}

sigjmp_buf way_back;

TEST_F(BlockCounter, GoesOnAfterAHandlerReturnsAndKnowsWhenOneDoesNot) {
  std::signal(SIGUSR1, [](int) {});
  raise(SIGUSR1);
  EXPECT_EQ(run(spin, 3), Outcome(0, 7));

  const auto jump_out = [] {
    std::signal(SIGUSR1, [](int) { siglongjmp(way_back, 1); });
    if (sigsetjmp(way_back, 1) == 0) {
      raise(SIGUSR1);
    }
    _exit(is_counting() ? 1 : 0);
  };
  EXPECT_TRUE(survives(jump_out));
}

}  // namespace
}  // namespace pqbatch::runner::block_counter
