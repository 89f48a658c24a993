// SHAKE256 of one message. Hashing is under 1% of any operation here, so it gets no lanes.
#pragma once

#include <initializer_list>

#include "batching/keccak/sponge.h"

namespace pqbatch::sidh {

struct Bytes {
  const std::uint8_t* data;
  std::size_t size;
};

template <class Field>
class Shake {
 public:
  Shake(std::initializer_list<Bytes> parts) {
    for (const Bytes& part : parts) {
      absorb(part);
    }
  }

  void absorb(const Bytes& part) { sponge_.absorb({{part.data}}, part.size); }

  // Once only. `out` may overlap what was absorbed.
  void finish(std::uint8_t* out, std::size_t size) {
    sponge_.finish();
    sponge_.squeeze({{out}}, size);
  }

 private:
  Sponge<typename Field::Scalar::Arithmetic::Isa, 1> sponge_{kShake256};
};

}  // namespace pqbatch::sidh
