// The arithmetic and the sampler of each backend behind plain functions.
#pragma once

#include "schemes/mldsa/params.h"
#include "tests/native/batching/cases.h"

namespace pqbatch::mldsa {

// A polynomial is 256 numbers here.
struct Parts {
  // The row is in the NTT's domain, and the vector and the result are not.
  void (*multiply)(std::size_t terms, const std::int32_t* row, const std::int32_t* vector,
                   std::int32_t* out);
  void (*backward)(std::int32_t* poly);
  std::int64_t sum_bound;
  std::int64_t excess;

  void (*decompose)(const Params& p, std::int32_t* w, std::uint16_t* w1);
  unsigned (*make_hints)(const Params& p, const std::int32_t* low, const std::int32_t* w1,
                         std::uint64_t* bits);
  void (*pack_t)(const std::int32_t* t, std::uint8_t* t1, std::uint8_t* t0);
  void (*unpack_z)(const Params& p, const std::uint8_t* bytes, std::int32_t* z);
  bool (*reaches)(const std::int32_t* poly, std::uint32_t bound);
  std::size_t (*sample)(const std::uint8_t* bytes, std::size_t length, std::size_t kept,
                        std::int32_t* entry);
};

}  // namespace pqbatch::mldsa
