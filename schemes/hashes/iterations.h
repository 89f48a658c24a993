#pragma once

namespace pqbatch::hashes {

// Blocks in an item. primitives.toml has the same number.
constexpr int kIterations = 256;

}  // namespace pqbatch::hashes
