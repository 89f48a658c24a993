// pqbatch-runner CHANNEL NOTICE [EVENTS]: describes, executes, times and counts plug-ins.
//
// The first two are open descriptors. Requests arrive on CHANNEL, and each gets "ok" and its
// results. Any other reply is the process's last. NOTICE is a file whose first word names the timed
// case whose code is running, so that Python can place a crash or hang without being woken by
// every slice. EVENTS are the three numbers of clocks.h's Events.
#include <benchmark/benchmark.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <exception>

#include "channel.h"
#include "clocks.h"
#include "cpu.h"
#include "divisions.h"
#include "execute.h"
#include "follow.h"
#include "heap.h"
#include "interruptions.h"
#include "plugins.h"
#include "probes.h"
#include "round.h"
#include "threads.h"

namespace pqbatch::runner {
namespace {

const Channel* python = nullptr;

// Nothing is caught on the way up, on any thread: C frames need not unwind, and no destructor of a
// plug-in that has just failed is run.
[[noreturn]] void report_exception() {
  try {
    if (const std::exception_ptr thrown = std::current_exception()) {
      std::rethrow_exception(thrown);
    }
  } catch (const WrongOutput& wrong) {
    python->abandon(wrong.report);
  } catch (const NotAPlugin& error) {
    python->abandon(Message() << "not-a-plugin" << error.what());
  } catch (const NoCounter& error) {
    python->abandon(Message() << "no-counter" << error.what());
  } catch (const Unavailable& error) {
    python->abandon(Message() << "unavailable" << error.what());
  } catch (const std::exception& error) {
    python->abandon(Message() << "error" << error.what());
  } catch (...) {
    python->abandon(Message() << "error" << "it threw an exception");
  }
  std::abort();
}

class Server {
 public:
  Server(int notice, const Events& events) : notice_(notice), events_(events), clocks_(events) {}

  [[noreturn]] void serve() {
    for (;;) {
      Message request = python->receive();
      std::optional<Roaming> roaming;  // a plug-in's threads inherit where it may run
      if (!cpus_.empty()) {
        roaming.emplace(cpus_);
      }
      Message reply;
      answer(request.take_bytes(), request, reply << "ok");
      roaming.reset();
      python->send(reply);
    }
  }

 private:
  void answer(const std::string& command, Message& request, Message& reply) {
    if (command == "machine") {
      reply << Clocks::ns_source() << clocks_.tick_source() << clocks_.cycle_source()
            << clocks_.instruction_source() << PQBATCH_BENCHMARK_VERSION;
      for (const CpuFeature& feature : cpu_features()) {
        reply << feature.name << static_cast<int>(feature.support);
      }
    } else if (command == "describe") {
      describe(request.take_bytes(), reply);
    } else if (command == "create") {
      const Selection selection(request);
      const Instance for_one_item(selection, 1);
    } else if (command == "execute") {
      execute(*python, request, reply);
      std::fflush(stdout);  // so that Python can warn of a plug-in that prints
    } else if (command == "execute-each") {
      execute_each(*python, request, reply);
    } else if (command == "execute-first") {
      series_.execute(Series::Step::kFirst, *python, request, reply);
    } else if (command == "execute-in-place") {
      series_.execute(Series::Step::kInPlace, *python, request, reply);
    } else if (command == "execute-moved") {
      series_.execute(Series::Step::kMoved, *python, request, reply);
    } else if (command == "follow") {
      follow(*python, request, reply);
    } else if (command == "watch-divisions") {
      watch_divisions(*python, request, reply);
    } else if (command == "cpus") {
      cpus_ = request.take_array<std::size_t>();
    } else if (command == "clock-step") {
      const ClockStep step = Clocks::steps().elapsed;
      reply << static_cast<std::int64_t>(step.is_coarse ? step.ns : 0);
    } else if (command == "workload") {
      workloads_.emplace_back(request);
    } else if (command == "case") {
      announce(cases_.size());
      Workload& workload = workloads_.at(request.take_size());
      reply << cases_.emplace_back(request, workload).setup();
    } else if (command == "unload") {
      cases_.clear();
      workloads_.clear();
    } else if (command == "round") {
      run_round(cases_, clocks_, [this](std::size_t index) { announce(index); }, request, reply);
    } else if (command == "counter") {
      counter_.emplace(std::stoi(request.take_bytes()), events_);
    } else if (command == "count" && counter_) {
      count(*counter_, request, reply);
    } else if (command == "probe-stack") {
      probe_stack(announced_case(request), request, reply);
    } else if (command == "probe-heap") {
      probe_heap(announced_case(request), request, reply);
    } else if (command == "probe-functions") {
      probe_functions(announced_case(request), request, reply);
    } else if (command == "probe-time") {
      probe_time(announced_case(request), request, reply);
    } else {
      throw std::runtime_error("unknown request " + command);
    }
  }

  // Request: a case, then workload positions. Reply: the instructions of one call at each.
  void count(const InstructionCounter& counter, Message& request, Message& reply) {
    TimedCase& counted = announced_case(request);
    while (!request.exhausted()) {
      counted.seek(request.take_size());
      reply << counted.count(counter);
    }
  }

  TimedCase& announced_case(Message& request) {
    const std::size_t index = request.take_size();
    announce(index);
    return cases_.at(index);
  }

  void announce(std::uint64_t index) const {
    if (pwrite(notice_, &index, sizeof index, 0) != sizeof index) {
      throw std::runtime_error("cannot announce a slice");
    }
  }

  int notice_;
  Events events_;
  Clocks clocks_;
  Series series_;
  std::optional<InstructionCounter> counter_;
  std::deque<Workload> workloads_;
  std::deque<TimedCase> cases_;
  std::vector<std::size_t> cpus_;  // those that plug-ins may use; see base/cores.py
};

}  // namespace
}  // namespace pqbatch::runner

// NOLINTNEXTLINE(bugprone-exception-escape): report_exception is the handler.
int main(int argc, char** argv) {
  using namespace pqbatch::runner;
  if (argc != 3 && argc != 6) {
    std::fputs("This program is started by pqbatch; try `pqbatch --help`.\n", stderr);
    return 2;
  }
  // A plug-in that hangs must not outlive a killed pqbatch, nor one that crashes leave a core file.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);

  static const Channel channel(std::stoi(argv[1]));
  const int notice = std::stoi(argv[2]);
  Events events;
  if (argc == 6) {
    events = {static_cast<std::uint32_t>(std::stoul(argv[3])), std::stoull(argv[4]),
              std::stoull(argv[5])};
  }
  python = &channel;
  std::set_terminate(report_exception);

  watch_for_stops();
  int benchmark_argc = 1;
  benchmark::Initialize(&benchmark_argc, argv);
  const LargeStackThread server([notice, events] { Server(notice, events).serve(); });
}
