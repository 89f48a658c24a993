// The runner does not define malloc, which would slow every timed call. For this probe alone, it
// points the loaded libraries' references to malloc at functions that keep count.
#include "heap.h"

#include <link.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string_view>
#include <unordered_map>

namespace pqbatch::runner {
namespace {

class Ledger {
 public:
  // Either pointer may be null.
  void replace(void* freed, void* block, std::size_t size) {
    static thread_local bool is_own_allocation = false;
    if (!is_own_allocation) {
      is_own_allocation = true;
      record(freed, block, size);
      is_own_allocation = false;
    }
  }

  void open() {
    const std::scoped_lock lock(mutex_);
    is_open_ = true;
  }

  // Returns the peak of all the times that it was open.
  std::size_t close() {
    decltype(sizes_) kept;  // freed outside the lock
    const std::scoped_lock lock(mutex_);
    is_open_ = false;
    held_ = 0;
    kept.swap(sizes_);
    return peak_;
  }

 private:
  void record(void* freed, void* block, std::size_t size) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = sizes_.find(freed); found != sizes_.end()) {
      held_ -= found->second;
      sizes_.erase(found);
    }
    if (is_open_ && block != nullptr) {
      sizes_[block] = size;
      held_ += size;
      peak_ = std::max(peak_, held_);
    }
  }

  std::mutex mutex_;
  std::unordered_map<void*, std::size_t> sizes_;
  std::size_t held_ = 0;
  std::size_t peak_ = 0;
  bool is_open_ = false;
};

// Never destroyed, since libraries free memory while the process ends.
Ledger& ledger() {
  static auto* const only = new Ledger;
  return *only;
}

void* counted(void* block, std::size_t size) {
  ledger().replace(nullptr, block, size);
  return block;
}

void* counted_malloc(std::size_t size) { return counted(std::malloc(size), size); }

void* counted_calloc(std::size_t count, std::size_t size) {
  return counted(std::calloc(count, size), count * size);
}

void* counted_memalign(std::size_t alignment, std::size_t size) {
  return counted(memalign(alignment, size), size);
}

int counted_posix_memalign(void** block, std::size_t alignment, std::size_t size) {
  const int error = posix_memalign(block, alignment, size);
  counted(error == 0 ? *block : nullptr, size);
  return error;
}

void* counted_realloc(void* block, std::size_t size) {
  ledger().replace(block, nullptr, 0);
  return counted(std::realloc(block, size), size);
}

void counted_free(void* block) {
  ledger().replace(block, nullptr, 0);
  std::free(block);
}

void* counting_twin(std::string_view name) {
  static const std::map<std::string_view, void*> twins = {
      {"malloc", reinterpret_cast<void*>(counted_malloc)},
      {"calloc", reinterpret_cast<void*>(counted_calloc)},
      {"realloc", reinterpret_cast<void*>(counted_realloc)},
      {"memalign", reinterpret_cast<void*>(counted_memalign)},
      {"aligned_alloc", reinterpret_cast<void*>(counted_memalign)},
      {"posix_memalign", reinterpret_cast<void*>(counted_posix_memalign)},
      {"free", reinterpret_cast<void*>(counted_free)}};
  const auto found = twins.find(name);
  return found != twins.end() ? found->second : nullptr;
}

template <class T>
T* at(std::uintptr_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr): as ELF gives it
}

int redirect(dl_phdr_info* object, std::size_t /*size*/, void* /*data*/) {
  const std::uintptr_t base = object->dlpi_addr;
  const auto* const headers_end = object->dlpi_phdr + object->dlpi_phnum;
  const auto* const dynamic = std::find_if(object->dlpi_phdr, headers_end,
                                           [](auto& each) { return each.p_type == PT_DYNAMIC; });
  // The program has no name, and keeps the real functions for the twins to call.
  if (*object->dlpi_name == '\0' || dynamic == headers_end) {
    return 0;
  }
  std::map<std::int64_t, std::uintptr_t> values;
  for (const auto* each = at<ElfW(Dyn)>(base + dynamic->p_vaddr); each->d_tag != DT_NULL; ++each) {
    values[each->d_tag] = each->d_un.d_val;
  }
  // The loader has added the base to some objects' addresses, and not to others'.
  const auto table = [&](int tag) { return values[tag] + (values[tag] < base ? base : 0); };
  const auto page = static_cast<std::uintptr_t>(getpagesize());
  for (const auto& [start, bytes] : {std::pair{DT_RELA, DT_RELASZ}, {DT_JMPREL, DT_PLTRELSZ}}) {
    for (std::size_t i = 0; i < values[bytes] / sizeof(ElfW(Rela)); ++i) {
      const auto& reference = at<ElfW(Rela)>(table(start))[i];
      const auto& symbol = at<ElfW(Sym)>(table(DT_SYMTAB))[ELF64_R_SYM(reference.r_info)];
      if (void* twin = counting_twin(at<char>(table(DT_STRTAB)) + symbol.st_name)) {
        const std::uintptr_t slot = base + reference.r_offset;
        if (mprotect(at<void>(slot / page * page), page, PROT_READ | PROT_WRITE) != 0) {
          return 1;
        }
        *at<void*>(slot) = twin;
      }
    }
  }
  return 0;
}

}  // namespace

void probe_heap(TimedCase& watched, Message& request, Message& reply) {
  // What a library sets up once, at its first call, is no part of an operation.
  watched.watch([](const auto& call) { call(); });
  std::size_t peak = ledger().close();
  if (dl_iterate_phdr(redirect, nullptr) != 0) {
    throw Unavailable("cannot watch its calls of malloc");
  }
  for (std::size_t calls = request.take_size(); calls > 0; --calls) {
    watched.watch([&](const auto& call) {
      ledger().open();
      call();
      peak = ledger().close();
    });
  }
  reply << peak;
}

}  // namespace pqbatch::runner
