// SIDH on a batch, phase by phase, so that each phase's inversions can be one pb_inv.
#pragma once

#include <vector>

#include "schemes/sidh/field/encoding.h"
#include "schemes/sidh/isogeny/ladder.h"
#include "schemes/sidh/isogeny/walk.h"

namespace pqbatch::sidh {

// Returns the lanes with a value out of range.
template <class Field>
PQBATCH_NOINLINE LaneMask read_public_key(Basis<Field>& basis, const Group<Field>& group,
                                          InRows keys) {
  LaneMask too_large = 0;
  for (std::size_t k = 0; k < 3; ++k) {
    too_large |= group.read(basis.x[k], keys + k * Sizes<typename Field::Prime>::kFp2);
  }
  return too_large;
}

template <class Field>
class Exchange {
 public:
  PQBATCH_NOINLINE Exchange(std::size_t most_items, const Options& options)
      : images_(Group<Field>::count(most_items), options),
        values_(Group<Field>::count(most_items), options),
        refused_(Group<Field>::count(most_items)) {
    // Tabulated here, and so outside the clock.
    FixedBasis<SideA<Field>, Field>::standard();
    FixedBasis<SideB<Field>, Field>::standard();
  }

  // The images of the other side's basis.
  template <class Side>
  PQBATCH_NOINLINE void public_keys(std::size_t items, InRows scalars, OutRows keys) {
    const auto& own = FixedBasis<Side, Field>::standard();
    const Basis<Field>& other = FixedBasis<typename Side::Other, Field>::standard().basis();
    const std::size_t groups = Group<Field>::count(items);
    for (std::size_t g = 0; g < groups; ++g) {
      Point<Field> points[] = {whole(other.x[0]), whole(other.x[1]), whole(other.x[2])};
      Fraction<Field> a24 = own.a24();
      walk<Side>(a24, own.kernel_point(Group<Field>::of(items, g).lanes(scalars)), points, 3);
      images_.set(g, points);
    }
    images_.divide(groups);
    for (std::size_t g = 0; g < groups; ++g) {
      for (std::size_t k = 0; k < 3; ++k) {
        Group<Field>::of(items, g).write(keys + k * kFp2, images_.get(g, k));
      }
    }
  }

  // The j-invariants. A bad key gives some value in its own item, and `refused` then says so.
  template <class Side>
  PQBATCH_NOINLINE void shared_secrets(std::size_t items, InRows scalars, InRows keys,
                                       OutRows secrets) {
    const std::size_t groups = Group<Field>::count(items);
    Basis<Field> basis;
    for (std::size_t g = 0; g < groups; ++g) {
      read_public_key(basis, Group<Field>::of(items, g), keys);
      values_.set(g, {curve_of(basis)});
    }
    values_.divide(groups);
    for (std::size_t g = 0; g < groups; ++g) {
      const auto group = Group<Field>::of(items, g);
      const Fp2<Field> start = values_.get(g);
      refused_[g] = read_public_key(basis, group, keys) | singular_lanes(start);
      Fraction<Field> a24 = whole(start);
      refused_[g] |= walk<Side>(a24, kernel_point<Side>(basis, start, group.lanes(scalars)));
      values_.set(g, {j_invariant(a24)});
    }
    values_.divide(groups);
    for (std::size_t g = 0; g < groups; ++g) {
      Group<Field>::of(items, g).write(secrets, values_.get(g));
    }
  }

  // Whether the item's key had a value out of range, a singular curve or none, or gave a kernel of
  // the wrong order.
  bool refused(std::size_t item) const {
    return (refused_[item / Field::kLanes] >> item % Field::kLanes & 1) != 0;
  }

 private:
  static constexpr std::size_t kFp2 = Sizes<typename Field::Prime>::kFp2;

  Quotients<Field, 3> images_;
  Quotients<Field, 1> values_;
  std::vector<LaneMask> refused_;
};

}  // namespace pqbatch::sidh
