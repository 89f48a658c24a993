#include "harness/runner/interruptions.h"

#include <gtest/gtest.h>

namespace pqbatch::runner {
namespace {

constexpr double kMs = 1e6;
constexpr ClockSteps kFine{{30, false}, {200, false}};
constexpr Usage kStart{0, 0, 0, 0};

TEST(Interruptions, CodeOnOneThreadLosesJustItsTimeOffTheCpu) {
  const Interruption found = judge(kStart, {kMs, kMs, 0, 1}, 4 * kMs, false, kFine);
  EXPECT_EQ(found.lost_ns, 3 * kMs);
  EXPECT_FALSE(found.spoils);
}

TEST(Interruptions, BeingSlowIsNoEvidence) {
  const Interruption found = judge(kStart, {900 * kMs, 900 * kMs, 0, 0}, 900 * kMs, false, kFine);
  EXPECT_EQ(found.lost_ns, 0);
  EXPECT_FALSE(found.spoils);
}

TEST(Interruptions, ASleepIsTheCodesOwnCost) {
  const Interruption found = judge(kStart, {kMs, kMs, 1, 0}, 4 * kMs, false, kFine);
  EXPECT_EQ(found.lost_ns, 0);
  EXPECT_FALSE(found.spoils);
}

TEST(Interruptions, WhereOthersMayHaveWorkedOnNothingIsTakenOut) {
  const Interruption with_device = judge(kStart, {kMs, kMs, 0, 0}, 4 * kMs, true, kFine);
  const Interruption with_threads = judge(kStart, {kMs, 5 * kMs, 0, 1}, 4 * kMs, false, kFine);
  for (const Interruption& found : {with_device, with_threads}) {
    EXPECT_EQ(found.lost_ns, 0);
    EXPECT_TRUE(found.spoils);
  }
}

TEST(Interruptions, ALongWaitForADeviceOutlastsABriefPreemption) {
  constexpr Usage kQueued{0, 0, 0, 0, 5 * kMs};
  const auto spoils = [&](double others_ns, long sleeps, double queued_ns) {
    const Usage after{999 * kMs, 999 * kMs + others_ns, sleeps, 3, kQueued.queued_ns + queued_ns};
    return judge(kQueued, after, 1000 * kMs, true, kFine).spoils;
  };
  for (const long sleeps : {0, 1}) {
    EXPECT_FALSE(spoils(0, sleeps, kMs));
    EXPECT_TRUE(spoils(0, sleeps, 30 * kMs));
    EXPECT_TRUE(spoils(0, sleeps, NAN));
    EXPECT_TRUE(spoils(500 * kMs, sleeps, kMs));
  }
}

TEST(Interruptions, TheStepOfAClockIsNoPause) {
  const Usage ran{kMs / 10, kMs / 10, 0, 0};
  EXPECT_EQ(judge(kStart, ran, kMs, false, {{kMs, true}, kFine.cpu}).lost_ns, 0);
  EXPECT_EQ(judge(kStart, kStart, kMs, false, {kFine.elapsed, {10 * kMs, true}}).lost_ns, 0);
}

}  // namespace
}  // namespace pqbatch::runner
