// Inputs that no signature reaches, against FIPS 205 written out on bytes. How lanes are filled
// does not depend on the instruction set, so these use portable vectors.
#include "batching/isa/portable.h"
#include "schemes/slhdsa/suite_sha2.h"
#include "schemes/slhdsa/suite_shake.h"
#include "schemes/slhdsa/wots.h"
#include "tests/native/batching/support.h"

namespace pqbatch::slhdsa {
namespace {

using String = test::Bytes;

void append(String& to, const String& more) { to.insert(to.end(), more.begin(), more.end()); }

// Section 11: F if `in` is one node, else H or T.
template <class Scalar>
String tweaked_hash(const String& pk_seed, const Address<Scalar>& address, const String& in) {
  constexpr bool kSha2 = sizeof(Scalar) == 4;
  const std::size_t n = pk_seed.size();
  const bool sha512 = kSha2 && n > 16 && in.size() > n;
  String input = pk_seed;
  input.resize(sha512 ? 128 : kSha2 ? 64 : n);
  const auto field = [&input](std::uint64_t value, unsigned bytes) {
    for (unsigned i = 1; i <= bytes; ++i) {
      input.push_back(value >> (8 * (bytes - i)));
    }
  };
  field(address.at.layer, kSha2 ? 1 : 4);
  field(address.at.tree_high, kSha2 ? 4 : 8);
  field(address.at.tree_low, 4);
  field(address.type, kSha2 ? 1 : 4);
  field(address.at.key_pair, 4);
  field(address.word2, 4);
  field(address.word3, 4);
  append(input, in);

  String out(64);
  const auto hash_with = [&](auto&& hasher) {
    hasher.update(input.data(), input.size());
    hasher.finish(out.data());
  };
  if (sha512) {
    hash_with(sha2::Hasher<Portable, sha2::Sha512>());
  } else if (kSha2) {
    hash_with(sha2::Hasher<Portable, sha2::Sha256>());
  } else {
    Sponge<Portable, 1> sponge(kShake256);
    sponge.absorb({{input.data()}}, input.size());
    sponge.finish();
    sponge.squeeze({{out.data()}}, n);
  }
  out.resize(n);
  return out;
}

// Each lane has a key and a position of its own.
template <class E>
class SlhDsaLanes : public testing::Test {
 protected:
  using Scalar = typename E::Scalar;

  SlhDsaLanes() {
    for (std::size_t lane = 0; lane < E::kLanes; ++lane) {
      pk_seeds[lane] = random_nodes(1);
      positions[lane] = {random_word() % kMaxD, random_word(), random_word(), random_word()};
      E::set(contexts.seed, lane, E::load_seed(pk_seeds[lane].data()));
      E::set(contexts.at, lane, positions[lane]);
    }
  }

  Scalar random_word() { return random_(); }

  String random_nodes(std::size_t count) {
    String bytes(count * E::kN);
    std::generate(bytes.begin(), bytes.end(), std::ref(random_));
    return bytes;
  }

  static String bytes_in(const typename E::Nodes& nodes, std::size_t lane) {
    String bytes(E::kN);
    E::store_lane(bytes.data(), nodes, lane);
    return bytes;
  }

  // Algorithm 8, one hash at a time.
  String plain_wots_pk(std::size_t lane, const String& signature, const String& message) const {
    std::uint8_t digits[E::kLen];
    wots_digits<E::kN>(message.data(), digits);
    String ends;
    for (unsigned i = 0; i < E::kLen; ++i) {
      String value(signature.data() + i * E::kN, signature.data() + (i + 1) * E::kN);
      for (unsigned step = digits[i]; step < kW - 1; ++step) {
        value = tweaked_hash<Scalar>(pk_seeds[lane], {positions[lane], 0, i, step}, value);
      }
      append(ends, value);
    }
    return tweaked_hash<Scalar>(pk_seeds[lane], {positions[lane], 1, 0, 0}, ends);
  }

  String pk_seeds[E::kLanes];
  Position<Scalar> positions[E::kLanes] = {};
  typename E::Contexts contexts{};

 private:
  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed): failures must repeat
};

using Engines =
    testing::Types<Engine<Sha2Suite<Portable, 16, 4>>, Engine<Sha2Suite<Portable, 24, 4>>,
                   Engine<ShakeSuite<Portable, 24, 2>>>;
TYPED_TEST_SUITE(SlhDsaLanes, Engines);

// The parameter sets use few of the places where an input can end in a block.
TYPED_TEST(SlhDsaLanes, HashesAnyNumberOfNodesAtAnyAddress) {
  using E = TypeParam;
  constexpr unsigned kMost = 40;
  for (unsigned count = 1; count <= kMost; ++count) {
    const std::size_t active = 1 + count % E::kLanes;
    const auto height = static_cast<unsigned>(this->random_word());
    const typename E::Scalar index = this->random_word();
    String inputs[E::kLanes];
    typename E::Nodes nodes[kMost] = {};
    for (std::size_t lane = 0; lane < active; ++lane) {
      inputs[lane] = this->random_nodes(count);
      for (unsigned i = 0; i < count; ++i) {
        E::load_lane(nodes[i], lane, &inputs[lane][i * E::kN]);
      }
    }
    const auto address = fors_tree_address(this->contexts.at, height, typename E::Word{} + index);
    const auto out = count == 1 ? E::f(this->contexts.seed, address, nodes[0])
                                : E::t(this->contexts.seed, address, nodes, count, active);
    for (std::size_t lane = 0; lane < active; ++lane) {
      EXPECT_EQ(this->bytes_in(out, lane),
                tweaked_hash<typename E::Scalar>(
                    this->pk_seeds[lane], {this->positions[lane], 3, height, index}, inputs[lane]))
          << count << " nodes, lane " << lane;
    }
  }
}

// Messages are hashes, so their chains are never all long, all empty or all alike.
TYPED_TEST(SlhDsaLanes, RefillsLanesWhateverTheChainsLengths) {
  using E = TypeParam;
  for (const unsigned byte : {0x00, 0xFF, 0xEE, 0x0F, 0x77}) {
    for (std::size_t count = 1; count <= E::kLanes; ++count) {
      String signatures[E::kLanes];
      String messages[E::kLanes];
      const std::uint8_t* pointers[E::kLanes] = {};
      typename E::Nodes in{};
      for (std::size_t item = 0; item < count; ++item) {
        signatures[item] = this->random_nodes(E::kLen);
        pointers[item] = signatures[item].data();
        messages[item] = item == 2 ? this->random_nodes(1) : String(E::kN, byte);
        E::load_lane(in, item, messages[item].data());
      }
      const auto out = wots_pk_from_sig<E>(this->contexts, pointers, in, count);
      for (std::size_t item = 0; item < count; ++item) {
        EXPECT_EQ(this->bytes_in(out, item),
                  this->plain_wots_pk(item, signatures[item], messages[item]))
            << "bytes " << byte << ", item " << item << " of " << count;
      }
    }
  }
}

}  // namespace
}  // namespace pqbatch::slhdsa
