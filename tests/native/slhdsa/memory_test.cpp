// Each operation fits in 1 MiB of stack and keeps no state, whatever the batch size.
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <pqbatch/plugin.h>
#include <pthread.h>

#include <cstring>
#include <string>
#include <vector>

namespace {

constexpr std::size_t kLimit = 1 << 20;

// One call on all-zero inputs, which every operation accepts or rejects only at its end.
class Call {
 public:
  Call(const pqbatch_operation& operation, std::size_t count)
      : operation_(operation), statuses_(count) {
    add_columns(operation.inputs, operation.input_count);
    add_columns(operation.outputs, operation.output_count);
  }

  // Overflowing the stack ends the test at the guard pages.
  void run_on_small_stack() {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, kLimit);
    pthread_attr_setguardsize(&attributes, 64 * kLimit);
    pthread_t thread{};
    ASSERT_EQ(pthread_create(&thread, &attributes, run, this), 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
  }

 private:
  void add_columns(const pqbatch_field* fields, std::size_t count) {
    for (const pqbatch_field* field = fields; field != fields + count; ++field) {
      auto& bytes = bytes_.emplace_back(field->size * statuses_.size() + 1);
      auto& lengths = lengths_.emplace_back(statuses_.size(), field->size);
      columns_.push_back({bytes.data(), field->size, field->size, lengths.data()});
    }
  }

  static void* run(void* pointer) {
    auto& self = *static_cast<Call*>(pointer);
    const std::int64_t hedged = 1;
    pqbatch_call call{};
    call.struct_size = sizeof call;
    call.count = self.statuses_.size();
    call.inputs = self.columns_.data();
    call.outputs = call.inputs + self.operation_.input_count;
    call.status = self.statuses_.data();
    call.knobs = &hedged;
    call.random = [](void*, std::size_t, std::uint8_t* out, std::size_t n) {
      std::memset(out, 7, n);
    };
    EXPECT_EQ(self.operation_.run(nullptr, &call), PQBATCH_OK);
    return nullptr;
  }

  const pqbatch_operation& operation_;
  std::vector<std::int32_t> statuses_;
  std::vector<std::vector<std::uint8_t>> bytes_;
  std::vector<std::vector<std::size_t>> lengths_;
  std::vector<pqbatch_column> columns_;
};

// The widest lanes have the largest frames, and the 256 sets the largest nodes and trees.
TEST(SlhDsa, MemoryIsBounded) {
  std::string name = "portable";
#ifdef __x86_64__
  name = __builtin_cpu_supports("avx512bw") ? "avx512"
         : __builtin_cpu_supports("bmi2")   ? "avx2"
                                            : name;
#endif
  void* library = dlopen((PLUGIN_FOLDER "/slhdsa-" + name + ".so").c_str(), RTLD_NOW);
  ASSERT_NE(library, nullptr) << dlerror();
  const pqbatch_plugin& plugin =
      *reinterpret_cast<decltype(&pqbatch_plugin_entry)>(dlsym(library, "pqbatch_plugin_entry"))();

  int sets = 0;
  for (std::size_t i = 0; i < plugin.implementation_count; ++i) {
    const pqbatch_implementation& each = plugin.implementations[i];
    const std::string primitive = each.primitive;
    if (primitive.rfind("sphincs", 0) != 0 || primitive.find("-256") == std::string::npos) {
      continue;
    }
    ++sets;
    ASSERT_EQ(each.create, nullptr);
    for (std::size_t j = 0; j < each.operation_count; ++j) {
      const pqbatch_operation& operation = each.operations[j];
      const bool signs = std::string(operation.name).rfind("sign", 0) == 0;
      Call(operation, signs ? 2 : 2 * each.lanes + 1).run_on_small_stack();
    }
  }
  EXPECT_EQ(sets, 4);
}

}  // namespace
