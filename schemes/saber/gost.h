// saber-gost: Saber with Streebog-256 for H and Streebog-512 for G. SHAKE128 stays.
#pragma once

#include "batching/streebog/streebog.h"
#include "schemes/saber/params.h"

namespace pqbatch::saber {

template <class Backend>
struct GostBackend : Backend {
  template <std::size_t Lanes>
  class Hashes : public Backend::template Hashes<Lanes> {
    using Base = typename Backend::template Hashes<Lanes>;

   public:
    using Base::Base;

    void h(InRows in, std::size_t length, OutRows digest) { hash(in, length, digest, kSeedBytes); }
    void g(InRows in, OutRows digest) { hash(in, 2 * kSeedBytes, digest, 2 * kSeedBytes); }

   private:
    PQBATCH_NOINLINE void hash(InRows in, std::size_t length, OutRows out, std::size_t out_length) {
      streebog::hash<typename Backend::Isa, Lanes>(spread<Lanes>(in, this->count()), length,
                                                   spread<Lanes>(out, this->count()), out_length);
    }
  };
};

}  // namespace pqbatch::saber
