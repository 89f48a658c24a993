// Runs a test on every case of the instruction sets that its CMakeLists.txt names.
#pragma once

#include <ostream>
#include <sstream>
#include <string>

#include "batching/isa/tags.h"
#include "harness/runner/cpu.h"
#include "tests/native/batching/cases.h"
#include "tests/native/batching/support.h"

namespace pqbatch::test {

inline bool cpu_has(const char* features) {
  const std::vector<runner::CpuFeature> known = runner::cpu_features();
  std::istringstream words(features);
  for (std::string word; words >> word;) {
    if (std::none_of(known.begin(), known.end(), [&](const runner::CpuFeature& each) {
          return word == each.name && each.support == runner::Support::kUsable;
        })) {
      return false;
    }
  }
  return true;
}

template <class Subject>
struct NamedCase {
  std::string name;
  const Subject* subject;  // null stands for all cases of a set that this CPU lacks

  friend std::ostream& operator<<(std::ostream& out, const NamedCase& c) { return out << c.name; }
};

template <class Subject, class... Isa>
std::vector<NamedCase<Subject>> cases_among(TagList<Isa...> /*sets*/) {
  const std::string names[] = {PQBATCH_TEST_NAMES};
  const char* const needs[] = {PQBATCH_TEST_NEEDS};
  Cases<Subject> (*const listers[])() = {cases_of<Subject, Isa>...};
  std::vector<NamedCase<Subject>> all;
  for (std::size_t set = 0; set < sizeof...(Isa); ++set) {
    if (!cpu_has(needs[set])) {
      all.push_back({names[set], nullptr});
      continue;
    }
    const Cases<Subject> cases = listers[set]();
    for (std::size_t i = 0; i < cases.count; ++i) {
      all.push_back({names[set] + cases.first[i].suffix, cases.first[i].subject});
    }
  }
  return all;
}

template <class Subject>
auto all_cases() {
  return testing::ValuesIn(cases_among<Subject>(TagList<PQBATCH_TEST_TAGS>{}));
}

// Runs once for each case, with the same random numbers, if the CPU allows.
template <class Subject>
class KernelTest : public testing::TestWithParam<NamedCase<Subject>> {
 protected:
  void SetUp() override {
    if (this->GetParam().subject == nullptr) {
      GTEST_SKIP() << "this CPU lacks the instructions";
    }
  }

  const Subject& subject() const { return *this->GetParam().subject; }

  int random_in(int low, int high) { return std::uniform_int_distribution(low, high)(random_); }

  Bytes random_bytes(std::size_t size) {
    Bytes bytes(size);
    std::generate(bytes.begin(), bytes.end(), [this] { return random_in(0, 255); });
    return bytes;
  }

 private:
  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed): failures must repeat
};

}  // namespace pqbatch::test
