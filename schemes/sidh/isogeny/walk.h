// A chain of isogenies from one kernel point. Its control flow is the same for every input.
#pragma once

#include <algorithm>

#include "schemes/sidh/isogeny/sides.h"

namespace pqbatch::sidh {

// The cheapest way through the triangle of multiplications and images (De Feo, Jao and Plut).
// A point has height h if it is the kernel of h more steps.
template <class Side>
struct Strategy {
  std::size_t descent[Side::kSteps + 1]{};  // multiplications after keeping a point of this height
  std::size_t depth = 0;                    // the most points that are held at once

  constexpr Strategy() {
    std::size_t cost[Side::kSteps + 1]{};
    std::size_t held[Side::kSteps + 1]{0, 1};
    for (std::size_t height = 2; height <= Side::kSteps; ++height) {
      for (std::size_t down = 1; down < height; ++down) {
        const std::size_t total = down * Side::kMultiplyCost + cost[height - down] +
                                  (height - down) * Side::kPushCost + cost[down];
        if (down == 1 || total < cost[height]) {
          cost[height] = total;
          descent[height] = down;
        }
      }
      held[height] = std::max(1 + held[height - descent[height]], held[descent[height]]);
    }
    depth = held[Side::kSteps];
  }
};

// Moves a24 to the codomain, and `count` points to their images. Returns the lanes in which the
// kernel's order is not the side's; bits past the last lane mean nothing.
template <class Side, class Field>
LaneMask walk(Fraction<Field>& a24, const Point<Field>& kernel, Point<Field>* points = nullptr,
              std::size_t count = 0) {
  static constexpr Strategy<Side> kStrategy;
  auto curve = Side::curve(a24);
  Point<Field> kept[kStrategy.depth];
  std::size_t heights[kStrategy.depth];
  kept[0] = kernel;
  heights[0] = Side::kSteps;
  std::size_t top = 0;
  const auto push_all = [&](const auto& step) {
    for (std::size_t i = 0; i < top; ++i) {
      step.push(kept[i]);
      --heights[i];
    }
    for (std::size_t i = 0; i < count; ++i) {
      step.push(points[i]);
    }
  };

  LaneMask unfit = 0;
  for (std::size_t taken = 0; taken < Side::kSteps; ++taken, --top) {
    for (; heights[top] > 1; ++top) {
      const std::size_t descent = kStrategy.descent[heights[top]];
      for (std::size_t i = 0; i < descent; ++i) {
        Side::multiply(kept[top + 1], kept[i == 0 ? top : top + 1], curve);
      }
      heights[top + 1] = heights[top] - descent;
    }
    if (taken == 0) {
      unfit = Side::unfit_lanes(kept[top], curve);
      if constexpr (Side::kFirstStepIsShort) {
        push_all(typename Side::ShortStep(kept[top], curve));
        continue;
      }
    }
    push_all(typename Side::Step(kept[top], curve));
  }
  a24 = Side::a24(curve);
  return unfit;
}

}  // namespace pqbatch::sidh
