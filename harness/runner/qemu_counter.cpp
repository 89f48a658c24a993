// A plug-in for qemu-user, loaded with -plugin, that counts the guest's instructions between two
// marks. It is built for the host, and serves every guest architecture.
#include <dlfcn.h>

#include <atomic>
#include <cinttypes>
#include <cstddef>
#include <cstdint>
#include <cstdio>

#include "count_marks.h"

// Distributions ship no qemu-plugin.h. Version 7 of the interface, from qemu 11.1 on, takes the
// plug-in's id out of the callbacks, and adds a word of data to them that is not needed here.
extern "C" {
struct qemu_plugin_tb;
using PluginId = std::uint64_t;
using Word = std::uint64_t;
#ifdef PQBATCH_QEMU_INTERFACE_7
using OnTranslation = void(qemu_plugin_tb*, void*);
using OnSystemCall = void(unsigned, std::int64_t, Word, Word, Word, Word, Word, Word, Word, Word,
                          void*);
void qemu_plugin_register_vcpu_tb_trans_cb(PluginId, OnTranslation*, void* data = nullptr);
void qemu_plugin_register_vcpu_syscall_cb(PluginId, OnSystemCall*, void* data = nullptr);
#else
using OnTranslation = void(PluginId, qemu_plugin_tb*);
using OnSystemCall = void(PluginId, unsigned, std::int64_t, Word, Word, Word, Word, Word, Word,
                          Word, Word);
void qemu_plugin_register_vcpu_tb_trans_cb(PluginId, OnTranslation*);
void qemu_plugin_register_vcpu_syscall_cb(PluginId, OnSystemCall*);
#endif
void qemu_plugin_register_vcpu_tb_exec_cb(qemu_plugin_tb*, void (*)(unsigned, void*), int flags,
                                          void* data);
std::size_t qemu_plugin_tb_n_insns(const qemu_plugin_tb*);
}

namespace {

constexpr int kReadsNoRegisters = 0;

std::atomic<std::uint64_t> executed{0};  // by all of the guest's threads

void on_block_run(unsigned /*cpu*/, void* length) {
  executed.fetch_add(reinterpret_cast<std::uintptr_t>(length), std::memory_order_relaxed);
}

// A block is entered at its start, and left only at its end or by a fault.
void watch_block(qemu_plugin_tb* block) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the callback's one word of data
  void* length = reinterpret_cast<void*>(qemu_plugin_tb_n_insns(block));
  qemu_plugin_register_vcpu_tb_exec_cb(block, on_block_run, kReadsNoRegisters, length);
}

void heed_mark(Word mark, Word tally) {
  if (mark == kCountStart) {
    executed = 0;
  } else if (mark == kCountFinish) {
    dprintf(static_cast<int>(tally), "totals: %" PRIu64 "\n", executed.load());
  }
}

#ifdef PQBATCH_QEMU_INTERFACE_7
void on_block_translated(qemu_plugin_tb* block, void* /*data*/) { watch_block(block); }

void on_system_call(unsigned /*cpu*/, std::int64_t /*number*/, Word mark, Word tally, Word, Word,
                    Word, Word, Word, Word, void* /*data*/) {
  heed_mark(mark, tally);
}

int interface_version() noexcept { return 7; }
#else
void on_block_translated(PluginId /*id*/, qemu_plugin_tb* block) { watch_block(block); }

void on_system_call(PluginId /*id*/, unsigned /*cpu*/, std::int64_t /*number*/, Word mark,
                    Word tally, Word, Word, Word, Word, Word, Word) {
  heed_mark(mark, tally);
}

// qemu before 9.0 refuses versions above 1, and from 9.0 on, which added scoreboards, those
// below 2.
int interface_version() noexcept {
  return dlsym(RTLD_DEFAULT, "qemu_plugin_scoreboard_new") != nullptr ? 2 : 1;
}
#endif

}  // namespace

#pragma GCC visibility push(default)
extern "C" {
int qemu_plugin_version = interface_version();

int qemu_plugin_install(PluginId id, const void* /*info*/, int /*argc*/, char** /*argv*/) {
  qemu_plugin_register_vcpu_tb_trans_cb(id, on_block_translated);
  qemu_plugin_register_vcpu_syscall_cb(id, on_system_call);
  return 0;
}
}
#pragma GCC visibility pop
