// What the processor that runs this program can do. Under an emulator, that is the emulated one.
#pragma once

#include <vector>

namespace pqbatch::runner {

struct CpuFeature {
  const char* name;  // as /proc/cpuinfo spells it
  bool usable;       // the processor has it, and the kernel saves its registers
};

// Every feature that a plug-in may ask for on this architecture.
std::vector<CpuFeature> cpu_features();

}  // namespace pqbatch::runner
