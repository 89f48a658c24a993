// The hash of one message behind plain functions. Lanes are checked through the hash plug-ins.
#pragma once

#include "batching/sha2/sha2.h"
#include "tests/native/batching/cases.h"

namespace pqbatch::test {

// Feeds the message in pieces of `piece` bytes.
using HashFunction = void (*)(const std::uint8_t* message, std::size_t length, std::size_t piece,
                              std::uint8_t* digest);

struct Sha2Subject {
  HashFunction sha256;
  HashFunction sha512;
};

template <class Isa, class Sha>
void hash_in_pieces(const std::uint8_t* message, std::size_t length, std::size_t piece,
                    std::uint8_t* digest) {
  sha2::Hasher<Isa, Sha> hasher;
  for (std::size_t done = 0; done < length; done += piece) {
    hasher.update(message + done, length - done < piece ? length - done : piece);
  }
  hasher.finish(digest);
}

template <class Isa>
constexpr Sha2Subject kSha2Of = {hash_in_pieces<Isa, sha2::Sha256>,
                                 hash_in_pieces<Isa, sha2::Sha512>};

}  // namespace pqbatch::test
