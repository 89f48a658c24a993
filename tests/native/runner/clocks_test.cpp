#include "harness/runner/clocks.h"

#include <gtest/gtest.h>
#include <linux/perf_event.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <limits>
#include <thread>

#include "harness/runner/seeded_stream.h"

namespace pqbatch::runner {
namespace {

TEST(Clocks, AProbeThatTrapsIsPassedOver) {
  EXPECT_FALSE(survives([] { raise(SIGILL); }));
  EXPECT_TRUE(survives([] {}));
}

TEST(Clocks, AWrapIsCorrectedAndAStepBackRejected) {
  EXPECT_EQ(advance(std::numeric_limits<std::uint64_t>::max() - 1, 3), 5.0);
  EXPECT_EQ(advance(1000, 999), std::nullopt);
}

TEST(Clocks, ForbiddenAndAbsentCountersAreToldApart) {
  EXPECT_NE(explain_counter_error(EPERM).find("perf_event_paranoid"), std::string::npos);
  EXPECT_NE(explain_counter_error(ENOENT).find("no hardware counters"), std::string::npos);
}

TEST(Clocks, ACounterThatCannotBeOpenedHasNoValueAndAReason) {
  const HardwareCounter counter(PERF_TYPE_HARDWARE, PERF_COUNT_HW_MAX + 1000);
  EXPECT_FALSE(counter.read().has_value());
  EXPECT_EQ(counter.source().rfind("none: ", 0), 0U);
}

TEST(Clocks, ACountIsWholeOrAbsentWhateverWasMissedBefore) {
  using Reading = HardwareCounter::Reading;
  const Reading before{100, 5000, 3000};
  EXPECT_EQ(HardwareCounter::between(before, Reading{170, 6000, 4000}), 70.0);
  EXPECT_EQ(HardwareCounter::between(before, Reading{170, 6000, 3999}), std::nullopt);
}

// The kernel keeps the two times in one way for every kind of event, and any machine has this one.
TEST(Clocks, SleepingAndStartingThreadsMissNothing) {
  const HardwareCounter counter(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
  const auto before = counter.read();
  if (!before) {
    GTEST_SKIP() << counter.source();
  }
  for (int i = 0; i < 100; ++i) {
    std::thread([] { std::this_thread::sleep_for(std::chrono::microseconds(10)); }).join();
    EXPECT_GT(HardwareCounter::between(before, counter.read()), 0.0);
  }
}

TEST(SeededStream, IsSplitMix64HoweverRequestsAreSplit) {
  std::array<std::uint64_t, 2> words{};
  auto* bytes = reinterpret_cast<std::uint8_t*>(words.data());
  SeededStream stream(0);
  stream.fill(bytes, 3);
  stream.fill(bytes + 3, 13);
  EXPECT_EQ(words, (std::array<std::uint64_t, 2>{0xe220a8397b1dcdaf, 0x6e789e6aa1b965f4}));
}

}  // namespace
}  // namespace pqbatch::runner
