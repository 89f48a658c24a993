// Spoils items of a valid batch, so that bad ones lie among good ones.
#pragma once

#include <optional>

#include "tests/fuzz/field_edges.h"
#include "tests/fuzz/state.h"

namespace pqbatch::fuzz {

class Editor {
 public:
  explicit Editor(const std::string& modulus_in_hex) {
    if (!modulus_in_hex.empty()) {
      edges_.emplace(modulus_in_hex);
    }
  }

  // Changes one input of one item, or its randomness. A shared input changes for all.
  void edit(Choices& choices, const pqbatch_operation& operation, std::vector<Item>& items,
            std::size_t victim) const {
    Item& item = items[victim];
    if (operation.input_count == 0 || choices.below(16) == 0) {
      item.seed = choices.below(1 << 24);
      return;
    }
    const std::size_t f = choices.below(operation.input_count);
    const pqbatch_field& field = operation.inputs[f];
    Bytes& value = item.inputs[f];
    const std::size_t kind = choices.below(edges_ ? 12 : 5);
    if (value.empty() || (kind == 0 && (field.flags & PQBATCH_FIELD_VARIABLE) != 0)) {
      resize(choices, value);
    } else if (kind == 2) {
      overwrite(choices, value, short_pattern(choices));
    } else if (kind == 3) {
      overwrite(choices, value, seeded_bytes(choices.below(1 << 16), value.size()));
    } else if (kind == 4) {
      overwrite(choices, value, items[choices.below(items.size())].inputs[f]);
    } else if (kind > 4 && edges_ && value.size() >= edges_->element_bytes()) {
      set_element(choices, *edges_, value, item.inputs[choices.below(operation.input_count)]);
    } else {
      const std::size_t bit = choices.place(8 * value.size(), 8 * kNear);
      value[bit / 8] ^= 1U << bit % 8;
    }
    if ((field.flags & PQBATCH_FIELD_SHARED) != 0) {
      for (Item& each : items) {
        each.inputs[f] = value;
      }
    }
  }

 private:
  static constexpr std::size_t kNear = 64;  // bytes from an end, where seeds and hashes are
  static constexpr std::size_t kMostAdded = 512;

  // A little shorter or longer, or any length.
  static void resize(Choices& choices, Bytes& value) {
    const std::size_t nearby = std::max<std::size_t>(value.size(), 4) - 4 + choices.below(9);
    value.resize(choices.flag() ? nearby : choices.place(value.size() + kMostAdded, 4), 0x80);
  }

  // Repeated, it gives every coefficient of a packed polynomial one value: with a period of 13
  // bytes for 13 bits, 3 for 12 and 5 for 10. Extreme values test the bounds of the lazy
  // reductions.
  static Bytes short_pattern(Choices& choices) {
    const std::size_t bits = 1 + choices.below(16);
    const std::size_t top = std::size_t{1} << (bits - 1);
    const std::size_t values[] = {0, 2 * top - 1, top, top - 1, choices.below(2 * top)};
    const std::size_t coefficient = values[choices.below(std::size(values))];
    Bytes pattern(bits);
    for (std::size_t bit = 0; bit < 8 * bits; ++bit) {
      pattern[bit / 8] |= (coefficient >> bit % bits & 1) << bit % 8;
    }
    return pattern;
  }

  // All of the value or a range of it, from the same places of `source` repeated.
  static void overwrite(Choices& choices, Bytes& value, const Bytes& source) {
    const bool whole = choices.below(4) == 0;
    const std::size_t first = whole ? 0 : choices.place(value.size(), kNear);
    const std::size_t last =
        whole ? value.size() - 1 : first + choices.place(value.size() - first, kNear);
    for (std::size_t i = first; i <= last && !source.empty(); ++i) {
      value[i] = source[i % source.size()];
    }
  }

  // Keys and ciphertexts begin with their elements.
  static void set_element(Choices& choices, const FieldEdges& edges, Bytes& value,
                          const Bytes& other) {
    const std::size_t size = edges.element_bytes();
    const Bytes& operands = other.size() >= size ? other : value;
    std::uint8_t* const element = &value[size * choices.below(value.size() / size)];
    edges.write(choices, element, &operands[size * choices.below(operands.size() / size)]);
  }

  std::optional<FieldEdges> edges_;
};

}  // namespace pqbatch::fuzz
