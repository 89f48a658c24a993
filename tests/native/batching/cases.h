// What a test's subjects offer for one instruction set. They are compiled apart with its flags and
// reached through tables of functions, so that no wide instruction runs before the CPU is asked.
#pragma once

#include <cstddef>
#include <iterator>

namespace pqbatch::test {

template <class Subject>
struct Case {
  const char* suffix;  // to the set's name
  const Subject* subject;
};

template <class Subject>
struct Cases {
  const Case<Subject>* first;
  std::size_t count;
};

// The subjects of each instruction set specialize this. Call it only where the CPU has that set.
template <class Subject, class Isa>
Cases<Subject> cases_of();

}  // namespace pqbatch::test
