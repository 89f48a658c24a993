// The rows of matrices that are each used once, as in key generation and verification.
#pragma once

#include "schemes/mldsa/hashes.h"

namespace pqbatch::mldsa {

// It holds one matrix. As soon as a row has been used, the same row of the next item takes its
// place, so the lanes always have entries to sample.
template <class Backend>
class MatrixRows {
  using P = WidePoly<typename Backend::Isa>;

 public:
  MatrixRows(const Params& params, Hashes<Backend>& hashes) : p_(params), hashes_(hashes) {}

  void start(const std::uint8_t* rho) {
    for (std::size_t i = 0; i < p_.k; ++i) {
      replace(i, rho);
    }
  }

  PQBATCH_INLINE void replace(std::size_t i, const std::uint8_t* rho) {
    hashes_.expand_a(tasks_[i], rho, i, 1, place_of(i));
  }

  // Waits for row i. Its l entries are followed by a polynomial that is the caller's to use.
  PQBATCH_INLINE P* row(std::size_t i) {
    hashes_.finish(tasks_[i]);
    return place_of(i);
  }

 private:
  PQBATCH_INLINE P* place_of(std::size_t i) { return entries_ + i * (p_.l + 1); }

  const Params& p_;
  Hashes<Backend>& hashes_;
  Task tasks_[kMaxK];
  P entries_[kMaxK * (kMaxL + 1)];
};

}  // namespace pqbatch::mldsa
