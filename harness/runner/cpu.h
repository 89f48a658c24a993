// What the processor that runs this program can do. Under an emulator, that is the emulated one.
#pragma once

#include <vector>

namespace pqbatch::runner {

// Usable: the processor has it, and the kernel saves its registers.
enum class Support { kOtherArchitecture = -1, kAbsent = 0, kUsable = 1 };

struct CpuFeature {
  const char* name;  // as /proc/cpuinfo spells it
  Support support;
};

// Every feature that a plug-in may ask for. A name that both architectures use is there twice.
std::vector<CpuFeature> cpu_features();

}  // namespace pqbatch::runner
