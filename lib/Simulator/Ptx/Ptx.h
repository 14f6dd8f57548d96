// Loads PTX text.

#ifndef PANE_SIMULATOR_PTX_PTX_H
#define PANE_SIMULATOR_PTX_PTX_H

#include "Simulator/Code/Module.h"

namespace pane::sim {

/// The newest code that a driver and its device take.
struct PtxSupport {
  /// Such as 90 for sm_90, and 81 for PTX 8.1.
  int target, version;
};

/// Throws an Error that names the line, for a form that is not modelled.
std::unique_ptr<Module> loadPtx(llvm::StringRef text, PtxSupport support);

} // namespace pane::sim

#endif // PANE_SIMULATOR_PTX_PTX_H
