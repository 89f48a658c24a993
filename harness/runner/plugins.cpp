#include "plugins.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>

namespace pqbatch::runner {
namespace {

// Far above real use; it bounds the damage of a count that is garbage.
constexpr std::size_t kMaxListLength = 4096;

// The ABI steps an array by the size that its first element gives.
template <class Descriptor>
const Descriptor* element_of(const Descriptor* first, std::size_t index) {
  return reinterpret_cast<const Descriptor*>(reinterpret_cast<const char*>(first) +
                                             index * first->struct_size);
}

// Copies an array of descriptors from a plug-in whose header may be older or newer than ours.
template <class Descriptor>
std::vector<Descriptor> copy_all(const Descriptor* first, std::size_t count) {
  if (count > 0 && (first == nullptr || first->struct_size == 0 || count > kMaxListLength)) {
    throw NotAPlugin("a list of its descriptors is missing, too long or has no struct_size");
  }
  std::vector<Descriptor> copies(count);
  for (std::size_t i = 0; i < count; ++i) {
    std::memcpy(&copies[i], element_of(first, i),
                std::min<std::size_t>(first->struct_size, sizeof(Descriptor)));
  }
  return copies;
}

// Plug-ins stay loaded until the process ends.
pqbatch_plugin open_plugin(const std::string& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    throw NotAPlugin(dlerror());
  }
  const auto entry =
      reinterpret_cast<decltype(&pqbatch_plugin_entry)>(dlsym(library, "pqbatch_plugin_entry"));
  const pqbatch_plugin* plugin = entry != nullptr ? entry() : nullptr;
  if (plugin == nullptr) {
    throw NotAPlugin("it has no pqbatch_plugin_entry that returns a description");
  }
  if (plugin->abi_major != PQBATCH_ABI_MAJOR) {
    throw NotAPlugin("it has ABI version " + std::to_string(plugin->abi_major) +
                     ", and this pqbatch has version " + std::to_string(PQBATCH_ABI_MAJOR));
  }
  return copy_all(plugin, 1).front();
}

void describe(const pqbatch_field& field, Message& reply) {
  reply << field.name << field.size << field.flags;
}

void describe(const pqbatch_knob& knob, Message& reply) {
  reply << knob.name << knob.help << knob.minimum << knob.maximum << knob.default_value
        << knob.flags;
  const std::size_t choices = knob.choices != nullptr ? knob.maximum + 1 : 0;
  if (choices > kMaxListLength) {
    throw NotAPlugin("a knob with choices has an impossible maximum");
  }
  reply << choices;
  for (std::size_t i = 0; i < choices; ++i) {
    reply << knob.choices[i];
  }
}

void describe(const pqbatch_operation& operation, Message& reply);
void describe(const pqbatch_implementation& implementation, Message& reply);

template <class Descriptor>
void describe_all(const Descriptor* first, std::size_t count, Message& reply) {
  reply << count;
  for (const Descriptor& descriptor : copy_all(first, count)) {
    describe(descriptor, reply);
  }
}

void describe(const pqbatch_operation& operation, Message& reply) {
  if (operation.run == nullptr || (operation.load == nullptr) != (operation.store == nullptr)) {
    throw NotAPlugin("an operation has no run, or only one of load and store");
  }
  reply << operation.name << operation.flags << operation.max_batch;
  describe_all(operation.inputs, operation.input_count, reply);
  describe_all(operation.outputs, operation.output_count, reply);
}

void describe(const pqbatch_implementation& implementation, Message& reply) {
  reply << implementation.primitive << implementation.name << implementation.kind
        << implementation.lanes << implementation.flags << implementation.cpu_features
        << implementation.baseline << implementation.kat_sha256 << implementation.kat_generator
        << implementation.form << implementation.library;
  describe_all(implementation.operations, implementation.operation_count, reply);
  describe_all(implementation.knobs, implementation.knob_count, reply);
}

}  // namespace

void describe(const std::string& path, Message& reply) {
  const pqbatch_plugin plugin = open_plugin(path);
  reply << plugin.compiler << plugin.flags << plugin.source;
  describe_all(plugin.implementations, plugin.implementation_count, reply);
}

Selection::Selection(Message& request) {
  const pqbatch_plugin plugin = open_plugin(request.take_bytes());
  implementation =
      copy_all(plugin.implementations, plugin.implementation_count).at(request.take_size());
  const std::size_t index = request.take_size();
  operation = copy_all(implementation.operations, implementation.operation_count).at(index);
  original = element_of(implementation.operations, index);
  knobs = request.take_array<std::int64_t>();
}

Instance::Instance(const Selection& selection, std::size_t max_count) : selection_(selection) {
  if (selection.implementation.create == nullptr) {
    return;
  }
  std::array<char, 256> reason{};
  const pqbatch_setup setup{sizeof setup,           selection.original, max_count,
                            selection.knobs.data(), reason.data(),      reason.size() - 1};
  const int result = selection.implementation.create(&setup, &state_);
  if (result == PQBATCH_UNAVAILABLE) {
    throw Unavailable(reason.data());
  }
  if (result != PQBATCH_OK) {
    throw std::runtime_error("create returned " + std::to_string(result) + ": " + reason.data());
  }
  setup_ = reason.data();
}

void Instance::fail(int result, const char* name) {
  throw std::runtime_error(std::string(name) + " returned " + std::to_string(result));
}

std::uint64_t Instance::count(pqbatch_call& call, const InstructionCounter& counter) const {
  const auto counted = counter.count(selection_.operation.run, state_, &call);
  require_ok(counted.result, "run");
  return counted.instructions;
}

Instance::~Instance() {
  if (selection_.implementation.destroy != nullptr) {
    selection_.implementation.destroy(state_);
  }
}

}  // namespace pqbatch::runner
