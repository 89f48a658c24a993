// SIDH, SIKE and the signature, on the back end that SIDH_BACKEND names.
#include <string_view>

#include SIDH_BACKEND
#include "schemes/common/plugin.h"
#include "schemes/sidh/job.h"
#include "schemes/sidh/sike.h"
#include "schemes/sidh/yoo.h"

namespace pqbatch::sidh {

// field_jobs.cpp compiles them.
#define SIDH_DECLARE_INVERTER(bits) extern template class Inverter<FieldOf<P##bits>>;
SIDH_FOR_SIDH_PRIMES(SIDH_DECLARE_INVERTER)

namespace {

using plugin::input;
using plugin::output;

// A job that calls function(scheme, call).
template <class Scheme>
class SchemeJob final : public Job {
 public:
  using Function = void (*)(Scheme&, pqbatch_call&);

  template <class... Arguments>
  explicit SchemeJob(Function function, const Arguments&... arguments)
      : scheme_(arguments...), function_(function) {}

  void run(pqbatch_call& call) override { function_(scheme_, call); }

 private:
  Scheme scheme_;
  Function function_;
};

auto randomness(const pqbatch_call& call) {
  return [&call](std::size_t item, std::uint8_t* out, std::size_t size) {
    call.random(call.random_source, item, out, size);
  };
}

template <class Scheme>
void report_refusals(const Scheme& scheme, pqbatch_call& call) {
  for (std::size_t item = 0; item < call.count; ++item) {
    static_assert(PQBATCH_OK == 0);  // no branch: a refusal comes out of the secret walk
    call.status[item] = PQBATCH_REJECTED * static_cast<std::int32_t>(scheme.refused(item));
  }
}

Bytes variable_input(const pqbatch_call& call, std::size_t index, std::size_t item) {
  return {input(call, index)[item], call.inputs[index].lengths[item]};
}

template <class Side, class Field>
void sidh_keygen(Exchange<Field>& exchange, pqbatch_call& call) {
  const OutRows sk = output(call, 1);
  for (std::size_t item = 0; item < call.count; ++item) {
    randomness(call)(item, sk[item], (Side::kScalarBits + 7) / 8);
    trim_scalar<Side>(sk[item]);
  }
  exchange.template public_keys<Side>(call.count, sk, output(call, 0));
  plugin::all_ok(call);
}

template <class Side, class Field>
void sidh_agree(Exchange<Field>& exchange, pqbatch_call& call) {
  exchange.template shared_secrets<Side>(call.count, input(call, 0), input(call, 1),
                                         output(call, 0));
  report_refusals(exchange, call);
}

template <class Field>
void sike_keygen(Sike<Field>& sike, pqbatch_call& call) {
  sike.keygen(call.count, randomness(call), output(call, 0), output(call, 1));
  plugin::all_ok(call);
}

template <class Field>
void sike_encaps(Sike<Field>& sike, pqbatch_call& call) {
  sike.encaps(call.count, randomness(call), input(call, 0), output(call, 0), output(call, 1));
  report_refusals(sike, call);
}

template <class Field>
void sike_decaps(Sike<Field>& sike, pqbatch_call& call) {
  sike.decaps(call.count, input(call, 0), input(call, 1), output(call, 0));
  plugin::all_ok(call);
}

// sk = kB | pk.
template <class Field>
void yoo_keygen(Exchange<Field>& exchange, pqbatch_call& call) {
  using Size = Sizes<typename Field::Prime>;
  sidh_keygen<SideB<Field>>(exchange, call);
  for (std::size_t item = 0; item < call.count; ++item) {
    std::memcpy(output(call, 1)[item] + Size::kScalarB, output(call, 0)[item], Size::kPublicKey);
  }
}

template <class Field>
void yoo_sign(Yoo<Field>& yoo, pqbatch_call& call) {
  for (std::size_t item = 0; item < call.count; ++item) {
    std::uint8_t hedge[Yoo<Field>::kHedgeBytes];
    randomness(call)(item, hedge, sizeof hedge);
    yoo.sign(input(call, 0)[item], variable_input(call, 1, item), hedge, output(call, 0)[item]);
  }
  plugin::all_ok(call);
}

template <class Field>
void yoo_verify(Yoo<Field>& yoo, pqbatch_call& call) {
  for (std::size_t item = 0; item < call.count; ++item) {
    const bool valid = yoo.verify(input(call, 0)[item], variable_input(call, 1, item),
                                  variable_input(call, 2, item));
    call.status[item] = valid ? PQBATCH_OK : PQBATCH_REJECTED;
  }
}

}  // namespace

template <class Prime>
Job* IsogenyJobs<Prime>::sidh(const pqbatch_setup& setup, const Options& options) {
  using Field = FieldOf<Prime>;
  const std::string_view name = setup.operation->name;
  const auto function = name == "keygen-a"   ? &sidh_keygen<SideA<Field>, Field>
                        : name == "keygen-b" ? &sidh_keygen<SideB<Field>, Field>
                        : name == "agree-a"  ? &sidh_agree<SideA<Field>, Field>
                                             : &sidh_agree<SideB<Field>, Field>;
  return new SchemeJob<Exchange<Field>>(function, setup.max_count, options);
}

template <class Prime>
Job* IsogenyJobs<Prime>::sike(const pqbatch_setup& setup, const Options& options) {
  using Field = FieldOf<Prime>;
  const std::string_view name = setup.operation->name;
  const auto function = name == "keygen"   ? &sike_keygen<Field>
                        : name == "encaps" ? &sike_encaps<Field>
                                           : &sike_decaps<Field>;
  return new SchemeJob<Sike<Field>>(function, setup.max_count, options);
}

template <class Prime>
Job* SignatureJobs<Prime>::yoo(const pqbatch_setup& setup, const Options& options) {
  using Field = FieldOf<Prime>;
  const std::string_view name = setup.operation->name;
  if (name == "keygen") {
    return new SchemeJob<Exchange<Field>>(yoo_keygen<Field>, setup.max_count, options);
  }
  return new SchemeJob<Yoo<Field>>(name == "sign" ? &yoo_sign<Field> : &yoo_verify<Field>, options);
}

#define SIDH_INSTANTIATE(bits) template struct IsogenyJobs<P##bits>;
SIDH_FOR_SIDH_PRIMES(SIDH_INSTANTIATE)
#define SIDH_INSTANTIATE_SIGNATURE(bits) template struct SignatureJobs<P##bits>;
SIDH_FOR_SIGNATURE_PRIMES(SIDH_INSTANTIATE_SIGNATURE)

}  // namespace pqbatch::sidh
