// A stand-in for the CUDA plug-ins, with their names and knobs. Its outputs come from the CPU
// plug-ins SLHDSA_PLUGIN and HASHES_PLUGIN, and its times from card_times.h. Like a card, it takes
// long to start, loads a kernel on first use, pins memory for each state, and serves one process at
// a time. It needs card_clock.c preloaded.
//
//   STAND_IN_LOG      a file that gets a line for each start and each call
//   STAND_IN_START_S  how long a process really waits as it starts
//   STAND_IN_ALONE    if set, a file that one process at a time may hold, as in exclusive mode
//   STAND_IN_PACE     the share of the other times that really passes; the clock shows all of it
#include <dlfcn.h>
#include <fcntl.h>
#include <pqbatch/plugin.h>
#include <sys/file.h>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <random>
#include <set>
#include <string>
#include <thread>
#include <tuple>
#include <unordered_map>

#include "tests/support/stand_in/card_times.h"

namespace stand_in {
namespace {

constexpr double kKernelLoadMs = 80;
constexpr double kPinningMsPerByte = 300e-9;
constexpr double kNoise = 0.003;
constexpr double kKernelsShare = 0.9;

constexpr const char* kLevels[] = {"auto", "0", "1", "2", "3", "4"};
constexpr const char* kMerges[] = {"shared", "halving", "single"};
constexpr std::size_t kOwnKnobs = 4;
constexpr std::size_t kShapeKnobs = 2;  // the last two, and all that a hash has
constexpr pqbatch_knob kKnobs[kOwnKnobs] = {
    {sizeof(pqbatch_knob), 0, "level", "as on a card", kLevels, 0, 5, 0},
    {sizeof(pqbatch_knob), 0, "merge", "as on a card", kMerges, 0, 2, 0},
    {sizeof(pqbatch_knob), 0, "blocks", "as on a card", nullptr, 0, 1 << 20, 0},
    {sizeof(pqbatch_knob), 0, "threads", "as on a card", nullptr, 0, 256, 0}};

using Milliseconds = std::chrono::duration<double, std::milli>;
using Clock = std::chrono::steady_clock;

double setting(const char* name) { return std::strtod(std::getenv(name), nullptr); }

int log_file() {
  static const int file = open(std::getenv("STAND_IN_LOG"), O_WRONLY | O_APPEND | O_CREAT, 0644);
  return file;
}

struct Answer {
  std::int32_t status;
  std::vector<std::string> outputs;
};

// An operation of the CPU plug-in. A large batch repeats a few items, so each is worked out once.
struct Original {
  const pqbatch_implementation* implementation;
  const pqbatch_operation* operation;
  std::map<std::size_t, std::unordered_map<std::size_t, Answer>> answers;  // by length of the draw
};

std::map<const pqbatch_operation*, Original>& originals() {
  static std::map<const pqbatch_operation*, Original> by_stand_in;
  return by_stand_in;
}

struct State {
  Original* original;
  Job job;
  std::vector<std::int64_t> knobs;
  std::size_t draw_bytes;
  double first_call_ms;
};

Job job_of(const Original& original, const std::int64_t* knobs) {
  const std::string_view name = original.operation->name;
  const char* const primitive = original.implementation->primitive;
  if (name == "iterate") {
    return {primitive, kIterate, kAutomatic, kShared, 0, 0};
  }
  return {primitive,
          name == "keygen" ? kKeygen : (name.substr(0, 4) == "sign" ? kSign : kVerify),
          static_cast<int>(knobs[0]) - 1,
          static_cast<Merge>(knobs[1]),
          static_cast<std::size_t>(knobs[2]),
          static_cast<std::size_t>(knobs[3])};
}

int create(const pqbatch_setup* setup, void** made) {
  static const char* const alone = std::getenv("STAND_IN_ALONE");
  if (static const bool is_busy =
          alone != nullptr && flock(open(alone, O_RDWR | O_CREAT, 0644), LOCK_EX | LOCK_NB) != 0;
      is_busy) {
    std::snprintf(setup->reason, setup->reason_capacity, "device(s) is/are busy or unavailable");
    return PQBATCH_UNAVAILABLE;
  }
  [[maybe_unused]] static const int started = [] {
    std::this_thread::sleep_for(Milliseconds(1000 * setting("STAND_IN_START_S")));
    return dprintf(log_file(), "start\n");
  }();
  Original& original = originals().at(setup->operation);
  const pqbatch_implementation& cpu = *original.implementation;
  auto* state = new State{&original, job_of(original, setup->knobs), {}, 0, 0};
  if (state->job.operation != kIterate) {
    state->knobs.assign(setup->knobs + kOwnKnobs, setup->knobs + kOwnKnobs + cpu.knob_count);
    const std::size_t n = cpu.operations[0].outputs[0].size / 2;
    const bool is_hedged = cpu.knob_count == 0 || state->knobs[0] != 0;
    state->draw_bytes = state->job.operation == kKeygen              ? 3 * n
                        : state->job.operation == kSign && is_hedged ? n
                                                                     : 0;
  }
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < setup->operation->input_count; ++i) {
    bytes += setup->max_count * setup->operation->inputs[i].size;
  }
  for (std::size_t i = 0; i < setup->operation->output_count; ++i) {
    bytes += setup->max_count * setup->operation->outputs[i].size;
  }
  // Its buffers are pinned here, and again when the first call makes them grow.
  state->first_call_ms = kPinningMsPerByte * static_cast<double>(bytes);
  std::this_thread::sleep_for(Milliseconds(setting("STAND_IN_PACE") * state->first_call_ms));
  std::snprintf(setup->reason, setup->reason_capacity, "a stand-in, planted at %.6f ms",
                planted_ms(state->job, setup->max_count));
  *made = state;
  return PQBATCH_OK;
}

void destroy(void* made) { delete static_cast<State*>(made); }

Answer work_out(const State& state, const pqbatch_call& whole, std::size_t item, std::string draw) {
  const pqbatch_operation& operation = *state.original->operation;
  Answer answer{PQBATCH_ERROR, std::vector<std::string>(operation.output_count)};
  std::vector<pqbatch_column> columns(whole.inputs, whole.inputs + operation.input_count);
  for (pqbatch_column& column : columns) {
    column.data += item * column.stride;
    column.lengths += column.lengths != nullptr ? item : 0;
  }
  for (std::size_t i = 0; i < operation.output_count; ++i) {
    const std::size_t size = operation.outputs[i].size;
    answer.outputs[i].resize(size);
    columns.push_back({reinterpret_cast<std::uint8_t*>(answer.outputs[i].data()), size, size, {}});
  }
  const auto replay = [](void* bytes, std::size_t, std::uint8_t* out, std::size_t length) {
    std::memcpy(out, bytes, length);
  };
  pqbatch_call one{sizeof one,
                   1,
                   columns.data(),
                   columns.data() + operation.input_count,
                   &answer.status,
                   state.knobs.data(),
                   replay,
                   draw.data(),
                   0};
  operation.run(nullptr, &one);
  return answer;
}

void answer_item(const State& state, const pqbatch_call& call, std::size_t item) {
  std::string draw(state.draw_bytes, 0);
  if (!draw.empty()) {
    call.random(call.random_source, item, reinterpret_cast<std::uint8_t*>(draw.data()),
                draw.size());
  }
  std::size_t key = std::hash<std::string>()(draw);
  for (std::size_t i = 0; i < state.original->operation->input_count; ++i) {
    const pqbatch_column& column = call.inputs[i];
    const std::string_view value(
        reinterpret_cast<const char*>(column.data) + item * column.stride,
        column.lengths != nullptr ? column.lengths[item] : column.capacity);
    key = 31 * key + std::hash<std::string_view>()(value);
  }
  auto& answers = state.original->answers[draw.size()];
  auto found = answers.find(key);
  if (found == answers.end()) {
    found = answers.emplace(key, work_out(state, call, item, draw)).first;
  }
  call.status[item] = found->second.status;
  const pqbatch_column* column = call.outputs;
  for (const std::string& output : found->second.outputs) {
    std::memcpy(column->data + item * column->stride, output.data(), output.size());
    ++column;
  }
}

int run(void* made, pqbatch_call* call) {
  static std::set<std::tuple<std::string_view, Operation, int>> loaded;
  static std::mt19937 chance(std::random_device{}());
  static const auto shift_clocks =
      reinterpret_cast<void (*)(std::int64_t)>(dlsym(RTLD_DEFAULT, "stand_in_shift_clocks"));
  const Clock::time_point called = Clock::now();
  State& state = *static_cast<State*>(made);
  const Job& job = state.job;
  const double ms = planted_ms(job, call->count) * std::normal_distribution(1.0, kNoise)(chance);
  const bool is_new = loaded.emplace(job.primitive, job.operation, job.level).second;
  const Milliseconds whole(ms + std::exchange(state.first_call_ms, 0) + is_new * kKernelLoadMs);
  dprintf(log_file(), "%s %s %zu\n", job.primitive.data(), state.original->operation->name,
          call->count);

  for (std::size_t item = 0; item < call->count; ++item) {
    answer_item(state, *call, item);
  }
  if (const auto rest = setting("STAND_IN_PACE") * whole - (Clock::now() - called);
      rest.count() > 0) {
    flock(log_file(), LOCK_EX);
    std::this_thread::sleep_for(rest);
    flock(log_file(), LOCK_UN);
  }
  call->device_ns = std::llround(1e6 * kKernelsShare * ms);
  shift_clocks(std::llround(1e6 * Milliseconds(whole - (Clock::now() - called)).count()));
  return PQBATCH_OK;
}

template <class T>
const T* kept(const std::vector<T>& values) {
  static std::vector<std::vector<T>> all;
  return all.emplace_back(values).data();
}

pqbatch_implementation standing_in_for(const pqbatch_implementation& cpu) {
  std::vector<pqbatch_operation> operations(cpu.operations, cpu.operations + cpu.operation_count);
  for (pqbatch_operation& operation : operations) {
    operation.run = run;
  }
  const std::size_t own_knobs = cpu.kind == PQBATCH_KIND_MAP ? kShapeKnobs : kOwnKnobs;
  std::vector<pqbatch_knob> knobs(std::end(kKnobs) - own_knobs, std::end(kKnobs));
  knobs.insert(knobs.end(), cpu.knobs, cpu.knobs + cpu.knob_count);

  pqbatch_implementation card = cpu;
  card.flags = 0;
  card.name = "cuda";
  card.lanes = 4;
  card.cpu_features = card.baseline = nullptr;
  card.operations = kept(operations);
  card.knobs = kept(knobs);
  card.knob_count = knobs.size();
  card.create = create;
  card.destroy = destroy;
  for (std::size_t i = 0; i < cpu.operation_count; ++i) {
    originals()[card.operations + i] = {&cpu, cpu.operations + i, {}};
  }
  return card;
}

pqbatch_plugin describe() {
  std::vector<pqbatch_implementation> all;
  for (const char* path : {SLHDSA_PLUGIN, HASHES_PLUGIN}) {
    void* const entry = dlsym(dlopen(path, RTLD_NOW), "pqbatch_plugin_entry");
    const pqbatch_plugin& cpu = *reinterpret_cast<decltype(&pqbatch_plugin_entry)>(entry)();
    for (std::size_t i = 0; i < cpu.implementation_count; ++i) {
      all.push_back(standing_in_for(cpu.implementations[i]));
    }
  }
  return {PQBATCH_ABI_MAJOR, sizeof(pqbatch_plugin), "none", "", "stand-in", kept(all), all.size()};
}

}  // namespace
}  // namespace stand_in

const pqbatch_plugin* pqbatch_plugin_entry() {
  static const pqbatch_plugin plugin = stand_in::describe();
  return &plugin;
}
