// Where a round's temporaries are among 32 registers, of which the first 25 hold the state.
#pragma once

namespace pqbatch::keccak {

constexpr int kRegisters = 32;
// The parities are in 25 to 29. Each of theta's sums takes a register that is free by its turn.
constexpr int kParity = 25;
constexpr int kThetaOrder[5] = {0, 2, 4, 1, 3};
constexpr int kTheta[5] = {30, 28, 31, 25, 26};
constexpr int kFreeAfterTheta[2] = {27, 29};

}  // namespace pqbatch::keccak
