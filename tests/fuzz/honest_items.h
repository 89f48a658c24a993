// Valid inputs for any operation, chained by the fields' names as the harness does it.
#pragma once

#include <iterator>
#include <map>
#include <string_view>
#include <utility>

#include "tests/fuzz/state.h"

namespace pqbatch::fuzz {

// A record is one key pair with its message, ciphertext or signature. Each is made when first used.
class HonestItems {
 public:
  explicit HonestItems(const Subject& maker) : maker_(maker) {}

  std::vector<Item> batch(std::size_t operation, std::size_t count) {
    std::vector<Item> items(count);
    for (std::size_t i = 0; i < count; ++i) {
      items[i] = item(operation, i % kRecords);
    }
    return items;
  }

 private:
  // Of each record's variable fields: none, around the hashes' blocks, and the longest context.
  static constexpr std::size_t kLengths[] = {33, 0, 255, 1, 136, 55, 111};
  // Odd, so that no exchange of lanes in a butterfly maps a batch to itself.
  static constexpr std::size_t kRecords = std::size(kLengths);

  Item item(std::size_t operation, std::size_t record) {
    const pqbatch_operation& described = maker_.operation(operation);
    Item result{{}, operation * kRecords + record};
    for (std::size_t f = 0; f < described.input_count; ++f) {
      const pqbatch_field& field = described.inputs[f];
      const bool shared = (field.flags & PQBATCH_FIELD_SHARED) != 0;
      result.inputs.push_back(input(operation, field, shared ? 0 : record));
    }
    return result;
  }

  // The latest earlier output of that name, or else seeded bytes.
  Bytes input(std::size_t operation, const pqbatch_field& field, std::size_t record) {
    const std::string_view name = field.name;
    while (operation-- > 0) {
      const pqbatch_operation& earlier = maker_.operation(operation);
      for (std::size_t f = 0; f < earlier.output_count; ++f) {
        if (name == earlier.outputs[f].name) {
          return result(operation, record).outputs[f];
        }
      }
    }
    std::uint64_t seed = record;
    for (const char letter : name) {
      seed = 257 * seed + letter;
    }
    const bool variable = (field.flags & PQBATCH_FIELD_VARIABLE) != 0;
    return seeded_bytes(seed, variable ? kLengths[record] : field.size);
  }

  const Result& result(std::size_t operation, std::size_t record) {
    const std::pair key(operation, record);
    if (made_.count(key) == 0) {
      made_[key] = run_alone(maker_, operation, default_knobs(maker_), item(operation, record));
    }
    return made_[key];
  }

  const Subject& maker_;
  std::map<std::pair<std::size_t, std::size_t>, Result> made_;
};

}  // namespace pqbatch::fuzz
