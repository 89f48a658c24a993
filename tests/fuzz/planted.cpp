// A toy plug-in for planted_faults.py. toy-p128/planted has the fault that the environment variable
// PLANTED names, gullible accepts every signature, and careless every ciphertext.
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "schemes/common/plugin.h"

namespace {

using namespace pqbatch;
using plugin::field;

constexpr std::size_t kLanes = 4;
constexpr std::size_t kBytes = 16;  // of an element of p128 = 2^128 - 173
__extension__ using Element = unsigned __int128;

bool planted(std::string_view fault) {
  const char* const chosen = std::getenv("PLANTED");
  return chosen != nullptr && fault == chosen;
}

template <class T>
T read(const std::uint8_t* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

// x 2^128 mod p, by doubling.
Element montgomery_form(Element x) {
  constexpr Element kPrime = -Element{173};
  x %= kPrime;
  for (int bit = 0; bit < 128; ++bit) {
    x = x >= kPrime - x ? x - (kPrime - x) : 2 * x;
  }
  return x;
}

// As assembly would.
__attribute__((no_sanitize("address"))) void write_unseen(std::uint8_t* to) { *to ^= 1; }

volatile int sink;

void misbehave(std::size_t calls, pqbatch_call& call) {
  const std::size_t last = call.count - 1;
  std::uint8_t* const x = call.inputs[0].data;
  const OutRows y = plugin::output(call, 0);
  if (planted("WRONG_LANE") && call.count >= kLanes) {
    std::memcpy(y[3], y[2], kBytes);
  } else if (planted("PARTIAL_GROUP") && call.count > kLanes && call.count % kLanes != 0) {
    call.status[last] = PQBATCH_REJECTED;
  } else if ((planted("STALE_STATE") && calls > 1) || (planted("KNOB") && call.knobs[0] == 2)) {
    y[0][0] ^= 1;
  } else if (planted("READ_PAST_ITEM") && call.count > 1) {
    sink = x[kBytes];  // in a packed column this would be the next item
  } else if (planted("READ_PAST_MESSAGE") && call.count > 1) {
    sink = plugin::input(call, 1)[1][call.inputs[1].lengths[1]];
  } else if (planted("UNSEEN_OVERRUN")) {
    write_unseen(y[last] + kBytes);
  } else if (planted("INPUT_CHANGED")) {
    x[0] ^= 1;
  } else if (planted("ALIGNED_LOAD")) {
    sink = *reinterpret_cast<const int*>(x);
  } else if (planted("SIGNED_OVERFLOW")) {
    sink = 0x7fffffff + static_cast<int>(call.count);
  } else if (planted("LEAK")) {
    sink = static_cast<int>(reinterpret_cast<std::uintptr_t>(new char[64]));
  } else if (planted("RACE")) {
    sink = sink + 1;
  }
}

// y = x, plus the sum of the message's bytes.
template <bool Faulty>
int mix(void* state, pqbatch_call* call) {
  for (std::size_t item = 0; item < call->count; ++item) {
    const auto x = read<Element>(plugin::input(*call, 0)[item]);
    Element y = x;
    for (std::size_t i = 0; i < call->inputs[1].lengths[item]; ++i) {
      y += plugin::input(*call, 1)[item][i];
    }
    // One x in 2^64 has this, and only in Montgomery form does it look special.
    if (Faulty && planted("LOST_CARRY") && x >> 64 != 0 && ~x >> 64 != 0 &&
        static_cast<std::uint64_t>(~montgomery_form(x)) == 0) {
      ++y;
    }
    std::memcpy(plugin::output(*call, 0)[item], &y, kBytes);
  }
  plugin::all_ok(*call);
  if (Faulty) {
    misbehave(++*static_cast<std::size_t*>(state), *call);
  }
  return PQBATCH_OK;
}

template <std::size_t Outputs>
int zeros(void* /*state*/, pqbatch_call* call) {
  for (std::size_t item = 0; item < call->count; ++item) {
    for (std::size_t f = 0; f != Outputs; ++f) {
      std::memset(plugin::output(*call, f)[item], 0, kBytes);
    }
  }
  return plugin::all_ok(*call);
}

constexpr pqbatch_field kMsg = field("msg", 0, PQBATCH_FIELD_VARIABLE);
constexpr pqbatch_field kXMsg[] = {field("x", kBytes), kMsg};
constexpr pqbatch_field kY[] = {field("y", kBytes)};
constexpr pqbatch_knob kKnobs[] = {plugin::integer_knob("idle", "does nothing", 0, 9, 0)};
template <bool Faulty>
constexpr pqbatch_operation kMix[] = {plugin::operation("mix", kXMsg, kY, mix<Faulty>)};

constexpr pqbatch_field kKeys[] = {field("pk", kBytes), field("sk", kBytes)};
constexpr pqbatch_field kSkMsg[] = {kKeys[1], kMsg};
constexpr pqbatch_field kSig[] = {field("sig", kBytes)};
constexpr pqbatch_field kSigned[] = {kKeys[0], kMsg, field("sig", kBytes, PQBATCH_FIELD_VARIABLE)};
constexpr pqbatch_operation kGullible[] = {plugin::operation("keygen", {}, kKeys, zeros<2>),
                                           plugin::operation("sign", kSkMsg, kSig, zeros<1>),
                                           plugin::operation("verify", kSigned, {}, zeros<0>)};

constexpr pqbatch_field kPk[] = {kKeys[0]};
constexpr pqbatch_field kSs[] = {field("ss", kBytes)};
constexpr pqbatch_field kCtSs[] = {field("ct", kBytes), kSs[0]};
constexpr pqbatch_field kSkCt[] = {kKeys[1], kCtSs[0]};
constexpr pqbatch_operation kCareless[] = {kGullible[0],
                                           plugin::operation("encaps", kPk, kCtSs, zeros<2>),
                                           plugin::operation("decaps", kSkCt, kSs, zeros<1>)};

constexpr pqbatch_implementation toy(const char* primitive, const char* name, std::uint32_t kind,
                                     std::uint32_t lanes, plugin::List<pqbatch_operation> all,
                                     const char* cpu_features = nullptr) {
  pqbatch_implementation result =
      plugin::implementation(primitive, {name, kind, lanes, cpu_features, nullptr, 0}, all, kKnobs);
  result.create = [](const pqbatch_setup* /*setup*/, void** calls) -> int {
    *calls = new std::size_t(0);
    return PQBATCH_OK;
  };
  result.destroy = [](void* calls) { delete static_cast<std::size_t*>(calls); };
  return result;
}

#ifdef __aarch64__
constexpr const char* kForeignFeature = "avx2";
#else
constexpr const char* kForeignFeature = "asimd";
#endif

constexpr pqbatch_implementation kImplementations[] = {
    toy("toy-p128", "portable", PQBATCH_KIND_MAP, 1, kMix<false>),
    toy("toy-p128", "planted", PQBATCH_KIND_MAP, kLanes, kMix<true>),
    toy("toy-p128", "foreign", PQBATCH_KIND_MAP, 1, kMix<true>, kForeignFeature),
    toy("gullible", "portable", PQBATCH_KIND_SIGNATURE, 1, kGullible),
    toy("careless", "portable", PQBATCH_KIND_KEM, 1, kCareless)};
constexpr pqbatch_plugin kPlugin = plugin::describe("clang", "", kImplementations);

}  // namespace

const pqbatch_plugin* pqbatch_plugin_entry() { return &kPlugin; }
