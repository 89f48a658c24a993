#include "divisions.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "execute.h"

namespace pqbatch::runner {

#ifdef __x86_64__
namespace {

constexpr std::uint8_t kBreakpoint = 0xcc;

// A breakpoint in its place sends the thread to a copy, and one after the copy sends it back. So
// the first stays set while other threads pass.
struct Division {
  std::array<std::uint8_t, 16> copy;
  std::uint8_t* code;
  std::size_t length;
  std::size_t operand_bytes;
  std::uint64_t digest;
};

std::vector<Division> divisions;  // a signal handler takes no closure

void make_patchable(std::uint8_t* first, std::size_t size) {
  const std::size_t before = reinterpret_cast<std::uintptr_t>(first) % getpagesize();
  // NOLINTNEXTLINE(clang-analyzer-security.MmapWriteExec): the code runs while traps are lifted.
  if (mprotect(first - before, before + size, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
    throw Unavailable(std::string("cannot set a breakpoint: ") + std::strerror(errno));
  }
}

// The dividend is in these registers before a division, and the quotient and remainder after it.
void take_note(Division& division, const greg_t* registers) {
  const std::size_t bits = 8 * std::max<std::size_t>(division.operand_bytes, 2);
  const std::uint64_t low = static_cast<std::uint64_t>(registers[REG_RAX]) << (64 - bits);
  const std::uint64_t high = static_cast<std::uint64_t>(registers[REG_RDX]) << (64 - bits);
  std::uint64_t hash = low;
  for (const std::uint64_t word : {std::uint64_t{0}, division.operand_bytes > 1 ? high : 0}) {
    SeededStream(hash ^ word).fill(reinterpret_cast<std::uint8_t*>(&hash), sizeof hash);
  }
  __atomic_fetch_add(&division.digest, hash, __ATOMIC_RELAXED);
}

void on_breakpoint(int signal, siginfo_t* /*info*/, void* context) {
  greg_t* const registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  const auto is_at = [trap = registers[REG_RIP] - 1](const std::uint8_t* code) {
    return reinterpret_cast<greg_t>(code) == trap;
  };
  for (Division& each : divisions) {
    const std::uint8_t* next = nullptr;
    if (is_at(each.code) && each.operand_bytes == 0) {
      __atomic_store_n(&each.digest, 1, __ATOMIC_RELAXED);
      *each.code = each.copy[0];
      next = each.code;
    } else if (is_at(each.code) || is_at(&each.copy[each.length])) {
      take_note(each, registers);
      next = is_at(each.code) ? each.copy.data() : each.code + each.length;
    }
    if (next != nullptr) {
      registers[REG_RIP] = reinterpret_cast<greg_t>(next);
      return;
    }
  }
  --registers[REG_RIP];
  std::signal(signal, SIG_DFL);  // the plug-in's own, which now ends the process
}

void set_breakpoints(std::uint8_t* base, const std::vector<std::uint64_t>& triples) {
  divisions.assign(triples.size() / 3, {});
  for (std::size_t i = 0; i < divisions.size(); ++i) {
    Division& each = divisions[i];
    each = {{}, base + triples[3 * i], triples[3 * i + 1], triples[3 * i + 2], 0};
    each.copy.at(each.length) = kBreakpoint;
    std::copy_n(each.code, each.length, each.copy.begin());
    make_patchable(each.copy.data(), each.copy.size());
    make_patchable(each.code, 1);
    *each.code = kBreakpoint;
  }
  struct sigaction action{};
  action.sa_sigaction = on_breakpoint;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(SIGTRAP, &action, nullptr);
}

}  // namespace

void watch_divisions(const Channel& channel, Message& request, Message& reply) {
  const auto triples = request.take_array<std::uint64_t>();
  LaidOutCall laid_out(channel, request);
  Dl_info file{};
  if (dladdr(reinterpret_cast<void*>(laid_out.selection.operation.run), &file) == 0) {
    throw Unavailable("cannot find the plug-in in memory");
  }
  const Instance instance(laid_out.selection, laid_out.call.count);
  set_breakpoints(static_cast<std::uint8_t*>(file.dli_fbase), triples);
  instance.load(laid_out.call);
  instance.run(laid_out.call);
  instance.store(laid_out.call);

  std::vector<std::uint64_t> digests;
  for (const Division& each : divisions) {
    *each.code = each.copy[0];
    digests.push_back(each.digest);
  }
  laid_out.report(reply << digests);
}
#else
void watch_divisions(const Channel& /*channel*/, Message& /*request*/, Message& /*reply*/) {
  throw Unavailable("divisions are watched on x86-64 only");
}
#endif

}  // namespace pqbatch::runner
