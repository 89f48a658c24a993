#include "follow.h"

#include <algorithm>

#include "execute.h"

// They are there only in a runner that was linked with MemorySanitizer's runtime.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
__attribute__((weak)) void __msan_poison(const volatile void* bytes, std::size_t size);
__attribute__((weak)) void __msan_unpoison(const volatile void* bytes, std::size_t size);
__attribute__((weak)) std::intptr_t __msan_test_shadow(const volatile void* bytes,
                                                       std::size_t size);
__attribute__((weak)) void __msan_unpoison_param(std::size_t count);
__attribute__((weak)) void __msan_scoped_disable_interceptor_checks();
__attribute__((weak)) void __msan_scoped_enable_interceptor_checks();
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace pqbatch::runner {
namespace {

// The numbers that <valgrind/memcheck.h> gives these client requests.
enum class Memcheck : std::uint32_t {
  kMakeUndefined = 0x4d430001,
  kMakeDefined = 0x4d430002,
  kGetValidityBits = 0x4d430008,
};

// Valgrind knows the sequence. On a processor the rotations add up to none.
void ask_memcheck([[maybe_unused]] Memcheck what, [[maybe_unused]] const void* bytes,
                  [[maybe_unused]] std::uint64_t second, [[maybe_unused]] std::uint64_t third = 0) {
#ifdef __x86_64__
  const std::uint64_t request[6] = {static_cast<std::uint64_t>(what),
                                    reinterpret_cast<std::uintptr_t>(bytes), second, third};
  std::uint64_t answer = 0;
  __asm__ volatile(
      "rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi\n\t"
      "xchgq %%rbx, %%rbx"
      : "+d"(answer)
      : "a"(request)
      : "cc", "memory");
#endif
}

bool under_msan() { return __msan_poison != nullptr; }

void mark(const void* bytes, std::size_t size) {
  if (under_msan()) {
    __msan_poison(bytes, size);
  } else {
    ask_memcheck(Memcheck::kMakeUndefined, bytes, size);
  }
}

void unmark(const void* bytes, std::size_t size) {
  if (under_msan()) {
    __msan_unpoison(bytes, size);
  } else {
    ask_memcheck(Memcheck::kMakeDefined, bytes, size);
  }
}

bool holds_mark(const void* bytes, std::size_t size) {
  if (under_msan()) {
    return size > 0 && __msan_test_shadow(bytes, size) >= 0;
  }
  std::vector<std::uint8_t> bits(size);
  ask_memcheck(Memcheck::kGetValidityBits, bytes, reinterpret_cast<std::uintptr_t>(bits.data()),
               size);
  return std::any_of(bits.begin(), bits.end(), [](std::uint8_t each) { return each != 0; });
}

// The marks of a call's arguments travel beside them, and only instrumented callers clear those.
void unmark_arguments() {
  if (under_msan()) {
    __msan_unpoison_param(2);
  }
}

void watch_library_calls(bool watch) {
  if (under_msan()) {
    (watch ? __msan_scoped_enable_interceptor_checks : __msan_scoped_disable_interceptor_checks)();
  }
}

__attribute__((noinline)) void planted_branch() {
  static volatile bool taken = false;
  std::uint8_t secret = 1;
  mark(&secret, sizeof secret);
  if (secret != 0) {
    taken = !taken;
  }
  unmark(&secret, sizeof secret);
}

// The source is a call that has the real one.
void draw_marked(void* source, std::size_t item, std::uint8_t* out, std::size_t length) {
  const auto& call = *static_cast<const pqbatch_call*>(source);
  watch_library_calls(false);
  call.random(call.random_source, item, out, length);
  watch_library_calls(true);
  mark(out, length);
}

}  // namespace

void follow(const Channel& channel, Message& request, Message& reply) {
  const std::string is_secret = request.take_bytes();
  LaidOutCall laid_out(channel, request);
  pqbatch_call call = laid_out.call;
  call.random = draw_marked;
  call.random_source = &laid_out.call;

  planted_branch();
  for (std::size_t field = 0; field < is_secret.size(); ++field) {
    const pqbatch_column& column = call.inputs[field];
    for (std::size_t item = 0; item < call.count && is_secret[field] != 0; ++item) {
      mark(column.data + item * column.stride, column.capacity);
    }
  }
  {
    const Instance instance(laid_out.selection, call.count);
    for (const auto step : {&Instance::load, &Instance::run, &Instance::store}) {
      unmark_arguments();
      (instance.*step)(call);
    }
    unmark_arguments();
  }
  watch_library_calls(false);

  std::string marked;
  for (const pqbatch_column& column : laid_out.columns) {
    for (std::size_t item = 0; item < call.count; ++item) {
      marked += static_cast<char>(holds_mark(column.data + item * column.stride, column.capacity));
    }
  }
  unmark(laid_out.statuses.data(), laid_out.statuses.size() * sizeof(std::int32_t));
  for (const auto& column : laid_out.memory) {
    unmark(column.image.data(), column.image.size());
    unmark(column.lengths.data(), column.lengths.size() * sizeof(std::size_t));
  }
  laid_out.report(reply << marked);
}

}  // namespace pqbatch::runner

// For plug-ins that were built again to be followed (constant_time/declassify.h).
extern "C" __attribute__((visibility("default"))) void pqbatch_declassify(const void* bytes,
                                                                          std::size_t size) {
  pqbatch::runner::unmark(bytes, size);
}
