// Builds plug-in descriptors at compile time, and reads the columns of a call.
// Arrays passed to the builders must have static storage: the descriptors point to them.
#pragma once

#include <pqbatch/plugin.h>

#include <cstddef>
#include <cstdint>

#include "batching/base/rows.h"

namespace pqbatch::plugin {

using Run = int (*)(void* state, pqbatch_call* call);

// An array of descriptors, or {} for none.
template <class T>
struct List {
  const T* data = nullptr;
  std::size_t size = 0;

  constexpr List() = default;
  template <std::size_t Size>
  constexpr List(const T (&array)[Size]) : data(array), size(Size) {}
};

constexpr pqbatch_field field(const char* name, std::size_t size, std::uint32_t flags = 0) {
  return {sizeof(pqbatch_field), flags, name, size};
}

constexpr pqbatch_operation operation(const char* name, List<pqbatch_field> inputs,
                                      List<pqbatch_field> outputs, Run run,
                                      std::uint32_t flags = 0) {
  pqbatch_operation result{};
  result.struct_size = sizeof result;
  result.flags = flags;
  result.name = name;
  result.inputs = inputs.data;
  result.input_count = inputs.size;
  result.outputs = outputs.data;
  result.output_count = outputs.size;
  result.run = run;
  return result;
}

// A knob with named values, of which the first is the default.
constexpr pqbatch_knob choice_knob(const char* name, const char* help, List<const char*> choices,
                                   std::uint32_t flags = 0) {
  pqbatch_knob result{};
  result.struct_size = sizeof result;
  result.flags = flags;
  result.name = name;
  result.help = help;
  result.choices = choices.data;
  result.maximum = static_cast<std::int64_t>(choices.size) - 1;
  return result;
}

constexpr pqbatch_knob integer_knob(const char* name, const char* help, std::int64_t minimum,
                                    std::int64_t maximum, std::int64_t default_value,
                                    std::uint32_t flags = 0) {
  return {sizeof(pqbatch_knob), flags, name, help, nullptr, minimum, maximum, default_value};
}

// What an implementation has in common across the primitives that it serves.
struct Traits {
  const char* name;
  std::uint32_t kind;
  std::uint32_t lanes;
  const char* cpu_features;
  const char* baseline;
  std::uint32_t flags;
};

constexpr pqbatch_implementation implementation(const char* primitive, const Traits& traits,
                                                List<pqbatch_operation> operations,
                                                List<pqbatch_knob> knobs = {}) {
  pqbatch_implementation result{};
  result.struct_size = sizeof result;
  result.flags = traits.flags;
  result.primitive = primitive;
  result.name = traits.name;
  result.kind = traits.kind;
  result.lanes = traits.lanes;
  result.cpu_features = traits.cpu_features;
  result.baseline = traits.baseline;
  result.operations = operations.data;
  result.operation_count = operations.size;
  result.knobs = knobs.data;
  result.knob_count = knobs.size;
  return result;
}

// Pass PQBATCH_COMPILER and PQBATCH_FLAGS, which pqbatch_add_plugins defines.
constexpr pqbatch_plugin describe(const char* compiler, const char* flags,
                                  List<pqbatch_implementation> implementations) {
  pqbatch_plugin result{};
  result.abi_major = PQBATCH_ABI_MAJOR;
  result.struct_size = sizeof result;
  result.compiler = compiler;
  result.flags = flags;
  result.implementations = implementations.data;
  result.implementation_count = implementations.size;
  return result;
}

PQBATCH_INLINE InRows input(const pqbatch_call& call, std::size_t index) {
  return {call.inputs[index].data, call.inputs[index].stride};
}

PQBATCH_INLINE OutRows output(const pqbatch_call& call, std::size_t index) {
  return {call.outputs[index].data, call.outputs[index].stride};
}

// Marks every item as done, and returns what `run` then should.
PQBATCH_INLINE int all_ok(const pqbatch_call& call) {
  for (std::size_t item = 0; item < call.count; ++item) {
    call.status[item] = PQBATCH_OK;
  }
  return PQBATCH_OK;
}

}  // namespace pqbatch::plugin
