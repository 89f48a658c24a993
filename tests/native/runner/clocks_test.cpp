#include "harness/runner/clocks.h"

#include <gtest/gtest.h>
#include <linux/perf_event.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <limits>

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
  const HardwareCounter counter(PERF_COUNT_HW_MAX + 1000);
  EXPECT_EQ(counter.read(), std::nullopt);
  EXPECT_EQ(counter.source().rfind("none: ", 0), 0U);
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
