#include "timed_case.h"

#include <algorithm>
#include <cstring>

namespace pqbatch::runner {
namespace {

constexpr std::size_t kMaxLoadedStates = 64;
constexpr int kPoison = 0xa5;
constexpr std::int32_t kUnsetStatus = -1;
constexpr std::size_t kCacheLine = 64;

// Otherwise a slice would pay for whatever emptied the caches since the last round.
void read_into_cache(const pqbatch_column& column, std::size_t count) {
  const volatile std::uint8_t* const bytes = column.data;
  const std::size_t size = column.stride == 0 ? column.capacity : count * column.stride;
  for (std::size_t at = 0; at < size; at += kCacheLine) {
    static_cast<void>(bytes[at]);
  }
}

}  // namespace

TimedCase::TimedCase(Message& request, Workload& workload)
    : selection_(request),
      workload_(workload),
      batch_(request.take_size()),
      shares_(request.take_array<std::size_t>()) {
  reserve(1);
}

std::size_t TimedCase::max_calls_per_lap() const {
  const std::size_t fitting = std::max<std::size_t>(1, workload_.lap_rows / batch_);
  return selection_.operation.load != nullptr ? std::min(fitting, kMaxLoadedStates) : fitting;
}

void TimedCase::reserve(std::size_t calls) {
  // A loaded state holds the inputs of one call; any other serves all of a thread's calls.
  const bool state_per_call = selection_.operation.load != nullptr;
  while (parts_.size() < calls * threads()) {
    const std::size_t member = parts_.size() % threads();
    if (state_per_call || parts_.size() < threads()) {
      instances_.emplace_back(selection_, shares_[member]);
    }
    parts_.emplace_back().instance = state_per_call ? &instances_.back() : &instances_[member];
  }
  origins_.resize(calls);
  streams_.resize(calls * batch_);
}

void TimedCase::seek(std::size_t position) {
  next_deck_ = position % workload_.decks.size();
  next_item_ = position / workload_.decks.size();
}

void TimedCase::prepare(std::size_t call) {
  Deck& deck = workload_.decks[next_deck_];
  const std::size_t first_item = next_item_ % deck.size();
  origins_[call] = {next_deck_, first_item};
  next_deck_ = (next_deck_ + 1) % workload_.decks.size();
  if (next_deck_ == 0) {
    // A step of a whole number of circles would show every call the same inputs.
    next_item_ += batch_ % deck.size() == 0 ? 1 : batch_;
  }

  const std::size_t first_row = call * batch_;
  for (std::size_t i = 0; i < batch_; ++i) {
    streams_[first_row + i] = SeededStream(deck.seeds[(first_item + i) % deck.size()]);
    workload_.statuses[first_row + i] = kUnsetStatus;
  }

  std::size_t done = 0;
  for (std::size_t member = 0; member < threads(); done += shares_[member++]) {
    const std::size_t row = first_row + done;
    const std::size_t count = shares_[member];
    Part& part = parts_[call * threads() + member];
    part.columns.clear();
    for (Rows& input : deck.inputs) {
      part.columns.push_back(input.from(first_item + done));
      read_into_cache(part.columns.back(), count);
    }
    for (std::size_t field = 0; field < deck.expected.size(); ++field) {
      const std::size_t capacity = deck.expected[field].capacity;
      std::vector<std::size_t>& lengths = workload_.output_lengths[field];
      const pqbatch_column column{workload_.outputs[field].data() + row * capacity, capacity,
                                  capacity, lengths.empty() ? nullptr : &lengths[row]};
      std::memset(column.data, kPoison, count * capacity);
      std::fill_n(column.lengths, lengths.empty() ? 0 : count, 0);
      part.columns.push_back(column);
    }
    part.random = {&streams_[row], count};
    part.call = {sizeof part.call,
                 count,
                 part.columns.data(),
                 part.columns.data() + deck.inputs.size(),
                 &workload_.statuses[row],
                 selection_.knobs.data(),
                 SeededSource::draw,
                 &part.random,
                 0};
    part.instance->load(part.call);
  }
}

void TimedCase::run_share(std::size_t member) {
  Part& part = parts_[current_call_ * threads() + member];
  part.instance->run(part.call);
}

void TimedCase::verify(std::size_t call) const {
  const Origin origin = origins_[call];
  const Deck& deck = workload_.decks[origin.deck];
  for (std::size_t i = 0; i < batch_; ++i) {
    const std::size_t item = (origin.first_item + i) % deck.size();
    const std::size_t row = call * batch_ + i;
    const auto length = [&](const std::vector<std::size_t>& lengths, std::size_t at,
                            std::size_t field) {
      const std::size_t capacity = deck.expected[field].capacity;
      return lengths.empty() ? capacity : lengths[at];
    };
    const auto output = [&](std::size_t field) {
      return workload_.outputs[field].data() + row * deck.expected[field].capacity;
    };

    bool right = workload_.statuses[row] == deck.statuses[item];
    const std::size_t outputs = deck.statuses[item] == PQBATCH_OK ? deck.expected.size() : 0;
    for (std::size_t field = 0; right && field < outputs; ++field) {
      const Rows& expected = deck.expected[field];
      const std::size_t size = length(expected.lengths, item, field);
      right = length(workload_.output_lengths[field], row, field) == size &&
              std::memcmp(output(field), expected.bytes.data() + item * expected.stride, size) == 0;
    }
    if (!right) {
      WrongOutput wrong;
      wrong.report << "wrong" << origin.deck << item << i << workload_.statuses[row];
      for (std::size_t field = 0; field < deck.expected.size(); ++field) {
        const std::size_t size = std::min(length(workload_.output_lengths[field], row, field),
                                          deck.expected[field].capacity);
        wrong.report << std::string(output(field), output(field) + size);
      }
      throw std::move(wrong);
    }
  }
}

Lap TimedCase::lap(std::size_t calls, Team& team, const Clocks& clocks) {
  reserve(calls);
  for (std::size_t call = 0; call < calls; ++call) {
    prepare(call);
  }
  InterruptionWatch watch(has_device_ && threads() == 1);
  Cost cost = clocks.measure([&] {
    for (current_call_ = 0; current_call_ < calls; ++current_call_) {
      team.run();
    }
  });
  watch.finish();
  double device_ns = 0;
  for (std::size_t part = 0; part < calls * threads(); ++part) {
    parts_[part].instance->store(parts_[part].call);
    device_ns += static_cast<double>(parts_[part].call.device_ns);
  }
  for (std::size_t call = 0; call < calls; ++call) {
    verify(call);
  }
  if (threads() > 1) {
    // The counters would take the team's spinning for work.
    cost.cycles = cost.instructions = std::nullopt;
  }
  has_device_ = device_ns > 0;
  const bool has_help = threads() > 1 || has_device_;
  const Interruption interruption = watch.verdict(cost.ns, has_help, Clocks::steps());
  if (interruption.lost_ns > 0 && cost.ticks) {
    *cost.ticks *= 1 - interruption.lost_ns / cost.ns;
  }
  cost.ns -= interruption.lost_ns;
  return {cost, interruption, device_ns};
}

std::uint64_t TimedCase::count(const InstructionCounter& counter) {
  std::uint64_t instructions = 0;
  watch([&](const Call& /*plain*/) {
    instructions = parts_.front().instance->count(parts_.front().call, counter);
  });
  return instructions;
}

void TimedCase::watch(const std::function<void(const Call&)>& watcher) {
  reserve(1);
  prepare(0);
  Part& part = parts_.front();
  watcher([&part] { part.instance->run(part.call); });
  part.instance->store(part.call);
  verify(0);
  if (part.call.device_ns != 0) {
    throw Unavailable("it runs on a device, whose instructions cannot be counted or followed");
  }
}

}  // namespace pqbatch::runner
