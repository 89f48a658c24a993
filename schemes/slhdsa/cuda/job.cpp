#include "schemes/slhdsa/cuda/job.h"

#include <algorithm>

namespace pqbatch::slhdsa::cuda {
namespace {

std::size_t signature_bytes_if(const Plan& plan, Operation operation) {
  return plan.operation == operation ? plan.params.signature_bytes() : 0;
}

std::size_t output_bytes(const Plan& plan) {
  return plan.operation == Operation::kSign ? plan.params.signature_bytes() : plan.params.n;
}

}  // namespace

gpu::Footprint Job::footprint(const Plan& plan, Kernels kernels) {
  return {sizeof(Request) + signature_bytes_if(plan, Operation::kVerify), output_bytes(plan),
          kernels.scratch_bytes(plan)};
}

int Job::status_from_lengths(std::size_t item) const {
  if (plan_.operation == Operation::kKeygen) {
    return PQBATCH_OK;
  }
  if (!message_of(call_, inputs_, item).is_within_limits()) {
    return PQBATCH_ERROR;
  }
  const bool wrong_length = plan_.operation == Operation::kVerify &&
                            plugin::bytes_of(call_, signature_input(inputs_), item).size !=
                                plan_.params.signature_bytes();
  return wrong_length ? PQBATCH_REJECTED : PQBATCH_OK;
}

template <class Absorb>
void Job::feed_message(std::size_t item, Absorb absorb) const {
  if (plan_.operation != Operation::kKeygen && status_from_lengths(item) == PQBATCH_OK) {
    message_of(call_, inputs_, item).feed(absorb);
  }
}

std::size_t Job::extra_bytes(std::size_t item) const {
  std::size_t total = 0;
  feed_message(item, [&](const std::uint8_t* /*data*/, std::size_t size) { total += size; });
  return total;
}

void Job::fill_key(std::size_t item, Request& request) const {
  const std::size_t n = plan_.params.n;
  if (plan_.operation == Operation::kKeygen) {
    call_.random(call_.random_source, item, request.key, 3 * n);
    std::copy_n(request.key, 3 * n, plugin::output(call_, 1)[item]);
  } else if (plan_.operation == Operation::kVerify) {
    std::copy_n(plugin::input(call_, 0)[item], 2 * n, request.key + kPkSeed * n);
  } else {
    std::copy_n(plugin::input(call_, 0)[item], 4 * n, request.key);
    if (hedged_) {
      call_.random(call_.random_source, item, request.opt_rand, n);
    } else {
      std::copy_n(request.key + kPkSeed * n, n, request.opt_rand);
    }
  }
}

void Job::pack(gpu::Range items, std::uint8_t* input) {
  const std::size_t signature_bytes = signature_bytes_if(plan_, Operation::kVerify);
  std::uint8_t* signature = input + items.count * sizeof(Request);
  std::uint8_t* message = signature + items.count * signature_bytes;
  for (std::size_t i = 0; i < items.count; ++i, signature += signature_bytes) {
    const std::size_t item = items.first + i;
    Request& request = *new (input + i * sizeof(Request)) Request{};
    call_.status[item] = status_from_lengths(item);
    if (call_.status[item] != PQBATCH_OK) {
      std::fill_n(signature, signature_bytes, 0);
      continue;
    }
    fill_key(item, request);
    if (plan_.operation == Operation::kVerify) {
      std::copy_n(plugin::input(call_, signature_input(inputs_))[item], signature_bytes, signature);
    }
    request.message_at = message - input;
    feed_message(item, [&](const std::uint8_t* data, std::size_t size) {
      message = std::copy_n(data, size, message);
      request.message_bytes += size;
    });
  }
}

void Job::unpack(gpu::Range items, const std::uint8_t* output) {
  const std::size_t n = plan_.params.n;
  const std::size_t size = output_bytes(plan_);
  for (std::size_t item = items.first; item < items.first + items.count; ++item, output += size) {
    if (call_.status[item] != PQBATCH_OK) {
      continue;
    }
    if (plan_.operation == Operation::kKeygen) {
      std::uint8_t* const sk = plugin::output(call_, 1)[item];
      std::copy_n(output, n, sk + kPkRoot * n);
      std::copy_n(sk + kPkSeed * n, 2 * n, plugin::output(call_, 0)[item]);
    } else if (plan_.operation == Operation::kSign) {
      std::copy_n(output, size, plugin::output(call_, 0)[item]);
    } else if (!std::equal(output, output + n, plugin::input(call_, 0)[item] + n)) {
      call_.status[item] = PQBATCH_REJECTED;
    }
  }
}

}  // namespace pqbatch::slhdsa::cuda
