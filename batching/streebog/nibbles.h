// Streebog's S and L as tables of nibbles, which a byte shuffle reads in constant time.
// All are derived from the standard's constants when compiling; see schemes/saber/README.md.
//
// Bytes are elements of GF(256) = GF(2)[t] / (t^8 + t^4 + t^3 + t^2 + 1), in which g = t^17
// generates GF(16). The kernel keeps the byte a + b t, for a and b in GF(16), as the nibbles
// (a, b). Its image under pi is kOffset + U(u) + v, with U linear and v in GF(16), where
//   if b = 0:   u depends on a,       and v = 0;
//   otherwise:  u depends on a / b,   and v depends on b times a factor that depends on u.
#pragma once

#include "batching/gost/table_math.h"
#include "batching/streebog/constants.h"

namespace pqbatch::streebog {

// Converts between bytes and their coordinates in a basis over GF(2).
struct Basis {
  std::uint8_t byte[256];
  std::uint8_t coordinates[256];
};

constexpr PQBATCH_INLINE Basis basis_of(const std::uint8_t (&vectors)[8]) {
  Basis basis{};
  for (std::size_t bit = 0; bit < 8; ++bit) {
    const std::size_t top = std::size_t{1} << bit;
    for (std::size_t rest = 0; rest < top; ++rest) {
      basis.byte[top + rest] = basis.byte[rest] ^ vectors[bit];
      basis.coordinates[basis.byte[top + rest]] = top + rest;
    }
  }
  return basis;
}

constexpr unsigned kModulus = 0x11D;
constexpr std::uint8_t kG = 0x98;
// 1, g, g^2, g^3, and these times t: the low nibble is a and the high one b.
inline constexpr Basis kInput = basis_of({0x01, kG, 0x4E, 0x0A, 0x02, 0x2D, 0x9C, 0x14});
// The columns of U, and 1, g, g^2, g^3: the low nibble is u and the high one v.
inline constexpr Basis kOutput = basis_of({0x12, 0x26, 0x24, 0x30, 0x01, kG, 0x4E, 0x0A});
// Chosen so that u = 0 where a / b = 0.
constexpr std::uint8_t kOffset = 0xDC;

// A quotient is a difference of logarithms, numerators having 15 added to keep it in 1 to 29. These
// stand for log 0, and put any difference in 143 to 255, where a shuffle gives 0.
constexpr std::uint8_t kZeroNumerator = 0xE0;
constexpr std::uint8_t kZeroDenominator = 0x30;

struct alignas(16) SboxTables {
  std::uint8_t u_of_quotient[32];  // by log (a / b), with period 15
  std::uint8_t v_of_quotient[32];  // by log (numerator of u / b), with period 15
  std::uint8_t log_of_a[16];
  std::uint8_t log_of_b[16];
  std::uint8_t u_of_a[16];
  std::uint8_t numerator_of_u[16];  // its logarithm
};

constexpr PQBATCH_INLINE unsigned u_and_v(unsigned byte) {
  return kOutput.coordinates[gost::kPi[byte] ^ kOffset];
}

inline constexpr SboxTables kSbox = [] {
  constexpr unsigned kT = 2;
  SboxTables tables{};
  std::uint8_t power[15] = {1};
  for (std::size_t i = 1; i < 15; ++i) {
    power[i] = gf256_product(power[i - 1], kG, kModulus);
  }
  for (std::size_t i = 0; i < 32; ++i) {
    tables.u_of_quotient[i] = u_and_v(power[i % 15] ^ kT) & 15;
    // Where a = 0, with the numerator taken as 1.
    tables.v_of_quotient[i] = u_and_v(gf256_product(power[(45 - i) % 15], kT, kModulus)) >> 4;
  }
  tables.log_of_a[0] = kZeroNumerator;
  tables.log_of_b[0] = kZeroDenominator;
  for (std::size_t i = 0; i < 15; ++i) {
    tables.log_of_a[kInput.coordinates[power[i]]] = 15 + i;
    tables.log_of_b[kInput.coordinates[power[i]]] = i;
  }
  for (std::size_t a = 0; a < 16; ++a) {
    tables.u_of_a[a] = u_and_v(kInput.byte[a]) & 15;
    const unsigned image = u_and_v(kInput.byte[a] ^ kT);  // b = 1
    for (std::size_t i = 0; i < 15; ++i) {
      if (tables.v_of_quotient[i] == image >> 4) {
        tables.numerator_of_u[image & 15] = 15 + i;
      }
    }
  }
  return tables;
}();

// An affine map of bytes: the sum of low[low nibble] and high[high nibble]. Each 16 bytes of a
// table serve one of Parts parts of a register.
template <std::size_t Parts>
struct alignas(16 * Parts) ByteMap {
  std::uint8_t low[16 * Parts];
  std::uint8_t high[16 * Parts];
};

constexpr PQBATCH_INLINE ByteMap<1> map_of(const std::uint8_t (&linear)[256]) {
  ByteMap<1> map{};
  for (std::size_t i = 0; i < 16; ++i) {
    map.low[i] = linear[i];
    map.high[i] = linear[16 * i];
  }
  return map;
}

inline constexpr ByteMap<1> kToNibbles = map_of(kInput.coordinates);
inline constexpr ByteMap<1> kFromNibbles = map_of(kInput.byte);

// The word that a part of a register holds, when a state is spread over 8 / Parts registers.
template <std::size_t Parts>
constexpr PQBATCH_INLINE std::size_t word_at(std::size_t reg, std::size_t part) {
  return Parts == 1 ? reg : reg / 2 * 4 + part * 2 + reg % 2;
}

// L, from (u, v) to (a, b). Each byte of l(x) is a sum of eight maps, one for each byte of x.
template <std::size_t Parts>
struct MatrixTables {
  // Map 8r + k is what register r adds to register k of the product. With two parts, k = 4 to 7
  // stand for registers 0 to 3 with their parts swapped.
  ByteMap<Parts> at[kWords / Parts * kWords];
};

template <std::size_t Parts>
constexpr MatrixTables<Parts> matrix_tables() {
  constexpr std::size_t kRegisters = kWords / Parts;
  MatrixTables<Parts> tables{};
  for (std::size_t i = 0; i < kWords * kWords; ++i) {
    const std::size_t k = i % kWords;
    const std::size_t r = i / kWords / Parts;
    const std::size_t part = i / kWords % Parts;
    const auto& column = kLinear.at[word_at<Parts>(r, part)];
    const std::size_t shift = 8 * word_at<Parts>(k % kRegisters, part ^ k / kRegisters);
    for (std::size_t nibble = 0; nibble < 16; ++nibble) {
      const std::uint8_t from_u = column[kOutput.byte[nibble] ^ kOffset] >> shift;
      const std::uint8_t from_v = column[kOutput.byte[16 * nibble]] >> shift;
      tables.at[kWords * r + k].low[16 * part + nibble] = kInput.coordinates[from_u];
      tables.at[kWords * r + k].high[16 * part + nibble] = kInput.coordinates[from_v];
    }
  }
  return tables;
}

template <std::size_t Parts>
inline constexpr MatrixTables<Parts> kMatrixTables = matrix_tables<Parts>();

}  // namespace pqbatch::streebog
