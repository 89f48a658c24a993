// Saber's operations with what a kernel leaves to its caller: randomness, and wiping the stack.
#pragma once

#include <cstddef>
#include <cstdint>

namespace pqbatch::library {

enum class Variant { kSaber, kGost };

// On arrays of `count` items that do not overlap. False means that the system gave no randomness;
// the outputs are then zero.
bool keygen(Variant variant, std::size_t count, std::uint8_t* pk, std::uint8_t* sk);
bool encaps(Variant variant, std::size_t count, std::uint8_t* ct, std::uint8_t* ss,
            const std::uint8_t* pk);
void decaps(Variant variant, std::size_t count, std::uint8_t* ss, const std::uint8_t* ct,
            const std::uint8_t* sk);

}  // namespace pqbatch::library
