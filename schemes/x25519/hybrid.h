// X25519MLKEM768, the key exchange of TLS 1.3, as a KEM on a batch. Safe in baseline code.
//
// Each of its strings is ML-KEM-768's, followed by 32 bytes of X25519's. The public key is the
// client's key share, and the ciphertext is the server's. An item draws for ML-KEM first.
#pragma once

#include "schemes/mlkem/kernels.h"
#include "schemes/x25519/kernels.h"

namespace pqbatch::x25519 {

// The functions are as those of mlkem::Kernels. An item also fails, and gets zeros for its outputs,
// if its peer's point is of small order.
struct Hybrid {
  static constexpr const mlkem::Params& kLattice = mlkem::kMlKem768;
  static constexpr std::size_t kPkBytes = kLattice.ek_bytes() + kBytes;
  static constexpr std::size_t kSkBytes = kLattice.dk_bytes() + kBytes;
  static constexpr std::size_t kCtBytes = kLattice.ct_bytes() + kBytes;
  static constexpr std::size_t kSsBytes = mlkem::kSeedBytes + kBytes;

  const char* name;
  std::uint32_t lanes;
  const mlkem::Kernels& lattice;
  const Kernels& curve;

  void keygen(std::size_t count, Random random, OutRows pk, OutRows sk) const {
    lattice.keygen(kLattice, count, random, pk, sk);
    x25519::keygen(curve, count, random, pk + kLattice.ek_bytes(), sk + kLattice.dk_bytes());
  }

  void encaps(std::size_t count, Random random, InRows pk, OutRows ct, OutRows ss,
              std::int32_t* status) const {
    lattice.encaps(kLattice, count, random, pk, ct, ss, status);
    curve.respond(count, random, pk + kLattice.ek_bytes(), ct + kLattice.ct_bytes(),
                  ss + mlkem::kSeedBytes);
    for (std::size_t i = 0; i < count; ++i) {
      if (erase_if_failed(status[i], ss[i])) {
        std::memset(ct[i], 0, kCtBytes);
      }
    }
  }

  void decaps(std::size_t count, InRows sk, InRows ct, OutRows ss, std::int32_t* status) const {
    lattice.decaps(kLattice, count, sk, ct, ss, status);
    curve.agree(count, sk + kLattice.dk_bytes(), ct + kLattice.ct_bytes(), ss + mlkem::kSeedBytes);
    for (std::size_t i = 0; i < count; ++i) {
      erase_if_failed(status[i], ss[i]);
    }
  }

 private:
  // If either half has failed, so has the item. Returns whether it has.
  static bool erase_if_failed(std::int32_t& status, std::uint8_t* ss) {
    if (status == mlkem::kGoodKey && !is_of_small_order(ss + mlkem::kSeedBytes)) {
      return false;
    }
    status = mlkem::kBadKey;
    std::memset(ss, 0, kSsBytes);
    return true;
  }
};

// The fastest code for both halves, for each instruction set.
constexpr Hybrid hybrid_for(const Portable* /*tag*/) {
  return {"portable", 1, mlkem::Tables::kPortable, Tables::kPortable};
}
constexpr Hybrid hybrid_for(const Avx2* /*tag*/) {
  return {"avx2-x4", 4, mlkem::Tables::kAvx2X4, Tables::kAvx2X4};
}
constexpr Hybrid hybrid_for(const Avx512* /*tag*/) {
  return {"avx512-x8", 8, mlkem::Tables::kAvx512X8, Tables::kAvx512X8};
}
constexpr Hybrid hybrid_for(const Ifma* /*tag*/) {
  return {"ifma-x8", 8, mlkem::Tables::kAvx512X8, Tables::kIfmaX8};
}
constexpr Hybrid hybrid_for(const Neon* /*tag*/) {
  return {"neon-x2", 2, mlkem::Tables::kNeonX2, Tables::kPortable};
}
constexpr Hybrid hybrid_for(const NeonSha3* /*tag*/) {
  return {"neon-sha3-x2", 2, mlkem::Tables::kNeonSha3X2, Tables::kPortable};
}

template <class Isa>
constexpr Hybrid kHybrid = hybrid_for(static_cast<const Isa*>(nullptr));

}  // namespace pqbatch::x25519
