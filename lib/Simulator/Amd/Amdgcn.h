// Loads a module for an AMD GPU, as LLVM's optimiser leaves it.

#ifndef PANE_SIMULATOR_AMD_AMDGCN_H
#define PANE_SIMULATOR_AMD_AMDGCN_H

#include "Simulator/Code/Module.h"

namespace pane::sim {

/// `text` is LLVM IR. Throws an Error for what is not modelled.
std::unique_ptr<Module> loadAmdgcn(llvm::StringRef text);

} // namespace pane::sim

#endif // PANE_SIMULATOR_AMD_AMDGCN_H
