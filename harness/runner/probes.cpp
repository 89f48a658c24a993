#include "probes.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstring>
#include <ctime>

#include "fenced_buffer.h"

namespace pqbatch::runner {
namespace {

#ifdef __aarch64__
using Opcode = std::uint32_t;
constexpr Opcode kBreakpoint = 0xd4200000;  // brk #0
constexpr std::size_t kTrapAdvance = 0;
auto& program_counter(void* context) { return static_cast<ucontext_t*>(context)->uc_mcontext.pc; }
#else
using Opcode = std::uint8_t;
constexpr Opcode kBreakpoint = 0xcc;  // int3
constexpr std::size_t kTrapAdvance = 1;
auto& program_counter(void* context) {
  return static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
}
#endif

constexpr std::uint64_t kPaint = 0xa5c3'5a3c'96e1'69b7;
constexpr long kSamplePeriodNs = 97'003;  // a prime, so as not to fall in step with a loop
// Over 100 s of one call. Samples beyond are dropped.
constexpr std::size_t kMostSamples = std::size_t{1} << 20;

// Neither a signal handler nor makecontext takes a closure.
const TimedCase::Call* pending_call = nullptr;
struct Trap {
  std::uintptr_t address;
  Opcode original;
  bool sprung;
};
std::vector<Trap> traps;
std::vector<std::uint64_t> samples;
std::atomic<bool> sampling{false};

void require(bool done, const char* what) {
  if (!done) {
    throw Unavailable(std::string("cannot ") + what + ": " + std::strerror(errno));
  }
}

std::uintptr_t load_address(const std::string& path) {
  link_map* map = nullptr;
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD);
  require(library != nullptr && dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0,
          "find the plug-in in memory");
  return map->l_addr;
}

void handle(int signal, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action{};
  action.sa_sigaction = handler;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(signal, &action, nullptr);
}

void call_on(const FencedBuffer& stack, const TimedCase::Call& call) {
  ucontext_t caller{};
  ucontext_t callee{};
  getcontext(&callee);
  callee.uc_stack = {stack.data(), 0, stack.size()};
  callee.uc_link = &caller;
  pending_call = &call;
  makecontext(&callee, [] { (*pending_call)(); }, 0);
  swapcontext(&caller, &callee);
  pending_call = nullptr;
}

// NOLINTNEXTLINE(performance-no-int-to-ptr): the addresses come from a symbol table.
char* code_at(std::uintptr_t address) { return reinterpret_cast<char*>(address); }

void write_code(std::uintptr_t address, Opcode opcode) {
  std::memcpy(code_at(address), &opcode, sizeof opcode);
  __builtin___clear_cache(code_at(address), code_at(address + sizeof opcode));
}

void spring_trap(int signal, siginfo_t* /*info*/, void* context) {
  auto& counter = program_counter(context);
  counter -= kTrapAdvance;
  const auto trap = std::partition_point(traps.begin(), traps.end(), [&](const Trap& each) {
    return each.address < static_cast<std::uintptr_t>(counter);
  });
  if (trap == traps.end() || trap->address != static_cast<std::uintptr_t>(counter)) {
    std::signal(signal, SIG_DFL);  // the plug-in's own, which now ends the process
    return;
  }
  trap->sprung = true;
  write_code(trap->address, trap->original);
}

void take_sample(int /*signal*/, siginfo_t* /*info*/, void* context) {
  if (sampling && samples.size() < samples.capacity()) {
    samples.push_back(program_counter(context));
  }
}

}  // namespace

void probe_stack(TimedCase& watched, Message& request, Message& reply) {
  constexpr std::size_t kWords = kPluginStackBytes / sizeof kPaint;
  const FencedBuffer stack(kPluginStackBytes);
  auto* const bottom = reinterpret_cast<std::uint64_t*>(stack.data());
  auto* const top = std::fill_n(bottom, kWords, kPaint);

  // The first call may go through the dynamic linker, whose frames are deep.
  watched.watch([](const auto& call) { call(); });
  for (std::size_t calls = request.take_size(); calls > 0; --calls) {
    watched.watch([&](const auto& call) { call_on(stack, call); });
  }
  const auto* deepest = std::find_if(bottom, top, [](auto word) { return word != kPaint; });
  reply << (top - deepest) * sizeof kPaint;
}

void probe_functions(TimedCase& watched, Message& request, Message& reply) {
  const std::size_t calls = request.take_size();
  const std::uintptr_t base = load_address(request.take_bytes());
  const auto addresses = request.take_array<std::uint64_t>();
  const auto page = static_cast<std::uintptr_t>(getpagesize());
  traps.clear();
  for (const std::uint64_t address : addresses) {
    Trap& trap = traps.emplace_back(Trap{base + address, 0, false});
    // NOLINTNEXTLINE(clang-analyzer-security.MmapWriteExec): the code runs while traps are lifted.
    require(mprotect(code_at(trap.address / page * page), page,
                     PROT_READ | PROT_WRITE | PROT_EXEC) == 0,
            "set a breakpoint");
    std::memcpy(&trap.original, code_at(trap.address), sizeof trap.original);
    write_code(trap.address, kBreakpoint);
  }
  handle(SIGTRAP, spring_trap);
  for (std::size_t done = 0; done < calls; ++done) {
    watched.watch([](const auto& call) { call(); });
  }

  std::vector<std::uint64_t> entered;
  for (const Trap& trap : traps) {
    write_code(trap.address, trap.original);
    if (trap.sprung) {
      entered.push_back(trap.address - base);
    }
  }
  reply << entered;
}

void probe_time(TimedCase& watched, Message& request, Message& reply) {
  const std::size_t wanted = std::min(request.take_size(), kMostSamples);
  const std::uintptr_t base = load_address(request.take_bytes());
  samples.clear();
  samples.reserve(kMostSamples);
  handle(SIGPROF, take_sample);

  // Clocks of CPU time fire only at the scheduler's tick. This one also runs while the thread
  // waits for a core, but all that it fires meanwhile is one signal.
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGPROF;
  event._sigev_un._tid = gettid();
  timer_t timer{};
  require(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0, "make a timer");
  const itimerspec period{{0, kSamplePeriodNs}, {0, kSamplePeriodNs}};
  timer_settime(timer, 0, &period, nullptr);
  while (samples.size() < wanted) {
    watched.watch([](const auto& call) {
      sampling = true;
      call();
      sampling = false;
    });
  }
  timer_delete(timer);

  for (std::uint64_t& address : samples) {
    address -= base;
  }
  reply << samples;
}

}  // namespace pqbatch::runner
