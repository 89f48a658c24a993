// Randomness for the kernels, which draw none of their own.
#pragma once

#include <cstring>

#include "batching/base/rows.h"

namespace pqbatch::library {

// Randomness is fetched for this many items at once, which is a multiple of every lane count.
constexpr std::size_t kChunkItems = 64;

// From getrandom. If that fails, errno says why.
bool fill_from_system(std::uint8_t* out, std::size_t length);

// The random bytes of a chunk: each item has a stretch of its own, and reads it in order.
template <std::size_t ItemBytes>
struct Coins {
  std::uint8_t bytes[kChunkItems * ItemBytes];
  std::uint8_t used[kChunkItems];

  static void draw(void* self, std::size_t item, std::uint8_t* out, std::size_t length) {
    auto& coins = *static_cast<Coins*>(self);
    std::memcpy(out, coins.bytes + item * ItemBytes + coins.used[item], length);
    coins.used[item] += length;
  }
};

// Stored seeds, in place of randomness. Each item asks for its row in one request.
inline Random from_seeds(InRows& seeds) {
  const auto draw = [](void* rows, std::size_t item, std::uint8_t* out, std::size_t length) {
    std::memcpy(out, (*static_cast<InRows*>(rows))[item], length);
  };
  return {draw, &seeds};
}

// Calls job(first item, items, their randomness) for each chunk, until fill(out, length) fails.
template <std::size_t ItemBytes, class Fill, class Job>
bool for_each_chunk(std::size_t count, const Fill& fill, const Job& job) {
  Coins<ItemBytes> coins;
  for (std::size_t first = 0; first < count; first += kChunkItems) {
    const std::size_t items = count - first < kChunkItems ? count - first : kChunkItems;
    if (!fill(coins.bytes, items * ItemBytes)) {
      return false;
    }
    std::memset(coins.used, 0, sizeof coins.used);
    job(first, items, Random{Coins<ItemBytes>::draw, &coins});
  }
  return true;
}

}  // namespace pqbatch::library
