// This file and a64_rewriter.cpp run between any two blocks of the counted code, with only the
// general registers saved. So they are compiled to use no others, and call no library there.
#include "block_counter.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <string_view>

#include "a64_rewriter.h"

extern "C" {
void pqbatch_enter_copies();
void pqbatch_missing_copy();
void pqbatch_indirect_branch();
void pqbatch_after_system_call();
}

namespace pqbatch::runner::block_counter {
namespace {

using a64::Address;
using a64::Instruction;
using a64::Link;

// The pages of these are touched only as they are needed.
constexpr std::size_t kCodeWords = (std::size_t{128} << 20) / sizeof(Instruction);
constexpr std::size_t kMostThreads = std::size_t{1} << 22;
// A link's place is the first free one from these bits of its address on. The table has room
// behind the last such place for every link, so a search never wraps.
constexpr int kPlaceBits = 22;
constexpr std::size_t kMostLinks = std::size_t{1} << 20;
constexpr std::size_t kPlaces = (std::size_t{1} << kPlaceBits) + kMostLinks + 1;

struct Memory {
  Link links[kPlaces];  // first, for pqbatch_indirect_branch
  Link* taken[kMostLinks];
  volatile std::uint64_t tallies[kMostThreads];
  // qemu traps writes to a page that it has run code from, so no data may share one.
  alignas(a64::kPageBytes) Instruction code[kCodeWords];
};

std::size_t used_links = 0;
std::size_t used_words = 0;
std::atomic<std::size_t> threads{0};
std::atomic_flag is_busy = ATOMIC_FLAG_INIT;
[[gnu::tls_model("local-exec")]] thread_local volatile std::uint64_t* tally = nullptr;

}  // namespace

[[gnu::used]] Memory* memory asm("pqbatch_block_memory") = nullptr;

namespace {

[[noreturn]] void give_up() {
  constexpr std::string_view kWhy = "the block counter has no room for more code or threads\n";
  [[maybe_unused]] const auto written = write(STDERR_FILENO, kWhy.data(), kWhy.size());
  _exit(1);
}

Address address_of(void (*code)()) { return reinterpret_cast<Address>(code); }

Link& link_to(Address original) {
  Link* link = &memory->links[(original >> 2) % (std::size_t{1} << kPlaceBits)];
  while (link->original != original && link->original != 0) {
    ++link;
  }
  if (link->original == 0) {
    if (used_links == kMostLinks) {
      give_up();
    }
    memory->taken[used_links++] = link;
    link->copy = address_of(pqbatch_missing_copy);
    __atomic_store_n(&link->original, original, __ATOMIC_RELEASE);
  }
  return *link;
}

Address copy_of(Address original) {
  Link& link = link_to(original);
  if (link.copy == address_of(pqbatch_missing_copy)) {
    if (used_words + a64::kLongestCopy > kCodeWords) {
      give_up();
    }
    const a64::Surroundings around{
        link_to,
        reinterpret_cast<Address>(&tally) - reinterpret_cast<Address>(__builtin_thread_pointer()),
        address_of(pqbatch_missing_copy), address_of(pqbatch_indirect_branch),
        address_of(pqbatch_after_system_call)};
    Instruction* const begin = memory->code + used_words;
    Instruction* const end = a64::rewrite_block(original, begin, around);
    used_words += end - begin;
    __builtin___clear_cache(reinterpret_cast<char*>(begin), reinterpret_cast<char*>(end));
    // Only now, since other threads follow links without the lock.
    __atomic_store_n(&link.copy, reinterpret_cast<Address>(begin), __ATOMIC_RELEASE);
  }
  return link.copy;
}

// Other code may now lie where some was copied from. Old copies stay, for threads that are in them.
void forget_copies() {
  for (std::size_t i = 0; i < used_links; ++i) {
    __atomic_store_n(&memory->taken[i]->copy, address_of(pqbatch_missing_copy), __ATOMIC_RELAXED);
  }
}

}  // namespace

// `call` is the number of the system call that has just returned, or -1.
[[gnu::used]] Address find_copy(Address original, long call,
                                Address third_argument) asm("pqbatch_find_copy");

Address find_copy(Address original, long call, Address third_argument) {
  while (is_busy.test_and_set(std::memory_order_acquire)) {
  }
  if (tally == nullptr) {  // a thread begins with the return from a system call
    if (threads == kMostThreads) {
      give_up();
    }
    tally = &memory->tallies[threads++];
  }
  if ((call == SYS_mmap || call == SYS_mprotect) && (third_argument & PROT_EXEC) != 0) {
    forget_copies();
  }
  const Address copy = copy_of(original);
  is_busy.clear(std::memory_order_release);
  return copy;
}

static_assert(a64::kSaveBytes == 496 && kPlaceBits == 22 && sizeof(Link) == 16, "as used below");

// Nothing before the saving of nzcv sets a flag. "hint 38" is "bti jc".
asm(R"(
  .pushsection .text
  .balign 16
  .macro pqbatch_entry name
    .globl \name
    .hidden \name
    .type \name, %function
  \name:
    hint 38
  .endm
  .macro pqbatch_registers op
    \op x0, x1, [sp]
    \op x2, x3, [sp, #16]
    \op x4, x5, [sp, #32]
    \op x6, x7, [sp, #48]
    \op x8, x9, [sp, #64]
    \op x10, x11, [sp, #80]
    \op x12, x13, [sp, #96]
    \op x14, x15, [sp, #112]
    \op x18, x30, [sp, #128]
  .endm

  pqbatch_entry pqbatch_indirect_branch
    str x0, [sp, #-16]!
    adrp x17, pqbatch_block_memory
    ldr x17, [x17, :lo12:pqbatch_block_memory]
    ubfx x0, x16, #2, #22
    add x17, x17, x0, lsl #4
  1:
    ldar x0, [x17]
    add x17, x17, #16
    cbz x0, 2f
    eor x0, x0, x16
    cbnz x0, 1b
    ldr x0, [sp], #16
    ldur x17, [x17, #-8]
    br x17
  2:
    ldr x0, [sp], #16
    b pqbatch_missing_copy

  pqbatch_entry pqbatch_after_system_call
    mov x17, x8
    b 3f

  pqbatch_entry pqbatch_enter_copies
    stp x16, x17, [sp, #-496]!
    mov x16, x30
  pqbatch_entry pqbatch_missing_copy
    mov x17, #-1
  3:
    sub sp, sp, #160
    pqbatch_registers stp
    mrs x0, nzcv
    str x0, [sp, #144]
    mov x0, x16
    mov x1, x17
    bl pqbatch_find_copy
    mov x17, x0
    ldr x0, [sp, #144]
    msr nzcv, x0
    pqbatch_registers ldp
    add sp, sp, #160
    br x17
  .popsection
)");

bool start() {
  // NOLINTNEXTLINE(clang-analyzer-security.MmapWriteExec): threads run copies while more are made
  void* const mapped = mmap(nullptr, sizeof(Memory), PROT_READ | PROT_WRITE | PROT_EXEC,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) {
    return false;
  }
  memory = static_cast<Memory*>(mapped);
  pqbatch_enter_copies();
  return true;
}

[[gnu::noinline]] std::uint64_t own() { return memory->tallies[0]; }

std::uint64_t others() {
  std::uint64_t sum = 0;
  for (std::size_t thread = 1; thread < threads; ++thread) {
    sum += memory->tallies[thread];
  }
  return sum;
}

bool is_counting() {
  const std::uint64_t before = own();
  return own() != before;
}

}  // namespace pqbatch::runner::block_counter
