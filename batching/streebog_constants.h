// The constants of Streebog (RFC 6986 section 6), and the look-up tables that follow from them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "batching/gost_pi.h"
#include "batching/inline.h"

namespace pqbatch::streebog {

constexpr std::size_t kBlockBytes = 64;
constexpr std::size_t kWords = 8;
constexpr std::size_t kRounds = 12;

// A 512-bit vector, least significant word first.
struct Words {
  std::uint64_t word[kWords];
};

// Each word of the initial value, for digests of 32 and of 64 bytes.
constexpr std::uint64_t kInitialWord[2] = {0x0101010101010101, 0};

// The matrix A of the map l. Row 0 belongs to a word's top bit.
constexpr std::uint64_t kMatrix[64] = {
    0x8E20FAA72BA0B470, 0x47107DDD9B505A38, 0xAD08B0E0C3282D1C, 0xD8045870EF14980E,
    0x6C022C38F90A4C07, 0x3601161CF205268D, 0x1B8E0B0E798C13C8, 0x83478B07B2468764,
    0xA011D380818E8F40, 0x5086E740CE47C920, 0x2843FD2067ADEA10, 0x14AFF010BDD87508,
    0x0AD97808D06CB404, 0x05E23C0468365A02, 0x8C711E02341B2D01, 0x46B60F011A83988E,
    0x90DAB52A387AE76F, 0x486DD4151C3DFDB9, 0x24B86A840E90F0D2, 0x125C354207487869,
    0x092E94218D243CBA, 0x8A174A9EC8121E5D, 0x4585254F64090FA0, 0xACCC9CA9328A8950,
    0x9D4DF05D5F661451, 0xC0A878A0A1330AA6, 0x60543C50DE970553, 0x302A1E286FC58CA7,
    0x18150F14B9EC46DD, 0x0C84890AD27623E0, 0x0642CA05693B9F70, 0x0321658CBA93C138,
    0x86275DF09CE8AAA8, 0x439DA0784E745554, 0xAFC0503C273AA42A, 0xD960281E9D1D5215,
    0xE230140FC0802984, 0x71180A8960409A42, 0xB60C05CA30204D21, 0x5B068C651810A89E,
    0x456C34887A3805B9, 0xAC361A443D1C8CD2, 0x561B0D22900E4669, 0x2B838811480723BA,
    0x9BCF4486248D9F5D, 0xC3E9224312C8C1A0, 0xEFFA11AF0964EE50, 0xF97D86D98A327728,
    0xE4FA2054A80B329C, 0x727D102A548B194E, 0x39B008152ACB8227, 0x9258048415EB419D,
    0x492C024284FBAEC0, 0xAA16012142F35760, 0x550B8E9E21F7A530, 0xA48B474F9EF5DC18,
    0x70A6A56E2440598E, 0x3853DC371220A247, 0x1CA76E95091051AD, 0x0EDD37C48A08A6D8,
    0x07E095624504536C, 0x8D70C431AC02A736, 0xC83862965601DD1B, 0x641C314B2B8EE083,
};

// C[1] to C[12].
constexpr Words kRoundConstants[kRounds] = {
    {{0xDD806559F2A64507, 0x05767436CC744D23, 0xA2422A08A460D315, 0x4B7CE09192676901,
      0x714EB88D7585C4FC, 0x2F6A76432E45D016, 0xEBCB2F81C0657C1F, 0xB1085BDA1ECADAE9}},
    {{0xE679047021B19BB7, 0x55DDA21BD7CBCD56, 0x5CB561C2DB0AA7CA, 0x9AB5176B12D69958,
      0x61D55E0F16B50131, 0xF3FEEA720A232B98, 0x4FE39D460F70B5D7, 0x6FA3B58AA99D2F1A}},
    {{0x991E96F50ABA0AB2, 0xC2B6F443867ADB31, 0xC1C93A376062DB09, 0xD3E20FE490359EB1,
      0xF2EA7514B1297B7B, 0x06F15E5F529C1F8B, 0x0A39FC286A3D8435, 0xF574DCAC2BCE2FC7}},
    {{0x220CBEBC84E3D12E, 0x3453EAA193E837F1, 0xD8B71333935203BE, 0xA9D72C82ED03D675,
      0x9D721CAD685E353F, 0x488E857E335C3C7D, 0xF948E1A05D71E4DD, 0xEF1FDFB3E81566D2}},
    {{0x601758FD7C6CFE57, 0x7A56A27EA9EA63F5, 0xDFFF00B723271A16, 0xBFCD1747253AF5A3,
      0x359E35D7800FFFBD, 0x7F151C1F1686104A, 0x9A3F410C6CA92363, 0x4BEA6BACAD474799}},
    {{0xFA68407A46647D6E, 0xBF71C57236904F35, 0x0AF21F66C2BEC6B6, 0xCFFAA6B71C9AB7B4,
      0x187F9AB49AF08EC6, 0x2D66C4F95142A46C, 0x6FA4C33B7A3039C0, 0xAE4FAEAE1D3AD3D9}},
    {{0x8886564D3A14D493, 0x3517454CA23C4AF3, 0x06476983284A0504, 0x0992ABC52D822C37,
      0xD3473E33197A93C9, 0x399EC6C7E6BF87C9, 0x51AC86FEBF240954, 0xF4C70E16EEAAC5EC}},
    {{0xA47F0DD4BF02E71E, 0x36ACC2355951A8D9, 0x69D18D2BD1A5C42F, 0xF4892BCB929B0690,
      0x89B4443B4DDBC49A, 0x4EB7F8719C36DE1E, 0x03E7AA020C6E4141, 0x9B1F5B424D93C9A7}},
    {{0x7261445183235ADB, 0x0E38DC92CB1F2A60, 0x7B2B8A9AA6079C54, 0x800A440BDBB2CEB1,
      0x3CD955B7E00D0984, 0x3A7D3A1B25894224, 0x944C9AD8EC165FDE, 0x378F5A541631229B}},
    {{0x74B4C7FB98459CED, 0x3698FAD1153BB6C3, 0x7A1E6C303B7652F4, 0x9FE76702AF69334B,
      0x1FFFE18A1B336103, 0x8941E71CFF8A78DB, 0x382AE548B2E4F3F3, 0xABBEDEA680056F52}},
    {{0x6BCAA4CD81F32D1B, 0xDEA2594AC06FD85D, 0xEFBACD1D7D476E98, 0x8A1D71EFEA48B9CA,
      0x2001802114846679, 0xD8FA6BBBEBAB0761, 0x3002C6CD635AFE94, 0x7BCD9ED0EFC889FB}},
    {{0x48BC924AF11BD720, 0xFAF417D5D9B21B99, 0xE71DA4AA88E12852, 0x5D80EF9D1891CC86,
      0xF82012D430219F9B, 0xCDA43C32BCDF1D77, 0xD21380B00449B17A, 0x378EE767F11631BA}},
};

struct ByteTables {
  std::uint64_t at[kWords][256];
};

// Entry [j][b] is l(b 2^(8j)).
inline constexpr ByteTables kLinear = [] {
  ByteTables tables{};
  for (std::size_t bit = 0; bit < 64; ++bit) {
    const std::size_t top = std::size_t{1} << bit % 8;
    for (std::size_t rest = 0; rest < top; ++rest) {
      tables.at[bit / 8][top + rest] = tables.at[bit / 8][rest] ^ kMatrix[63 - bit];
    }
  }
  return tables;
}();

// Entry [j][b] is l(pi(b) 2^(8j)).
inline constexpr ByteTables kSubstitutedLinear = [] {
  ByteTables tables{};
  for (std::size_t j = 0; j < kWords; ++j) {
    for (std::size_t byte = 0; byte < 256; ++byte) {
      tables.at[j][byte] = kLinear.at[j][gost::kPi[byte]];
    }
  }
  return tables;
}();

// Adds what word j of x gives to LPS(x), `table` being kSubstitutedLinear.at[j]. P transposes, so
// byte i goes to word i.
constexpr PQBATCH_INLINE void add_lps_variable_time(Words& sum, const std::uint64_t (&table)[256],
                                                    std::uint64_t word) {
  PQBATCH_UNROLL
  for (std::size_t i = 0; i < kWords; ++i) {
    sum.word[i] ^= table[word >> 8 * i & 0xFF];
  }
}

// K[1] to K[13].
struct RoundKeys {
  Words key[kRounds + 1];
};

constexpr PQBATCH_INLINE RoundKeys first_keys(std::uint64_t initial_word) {
  RoundKeys keys{};
  for (std::size_t i = 0; i <= kRounds; ++i) {
    for (std::size_t j = 0; j < kWords; ++j) {
      const std::uint64_t word =
          i == 0 ? initial_word : keys.key[i - 1].word[j] ^ kRoundConstants[i - 1].word[j];
      add_lps_variable_time(keys.key[i], kSubstitutedLinear.at[j], word);
    }
  }
  return keys;
}

// The round keys of the first block depend only on the initial value.
inline constexpr RoundKeys kFirstKeys[2] = {first_keys(kInitialWord[0]),
                                            first_keys(kInitialWord[1])};

}  // namespace pqbatch::streebog
