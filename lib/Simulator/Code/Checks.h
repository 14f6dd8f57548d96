// Makes a kernel's loads and stores go through the simulator.

#ifndef PANE_SIMULATOR_CODE_CHECKS_H
#define PANE_SIMULATOR_CODE_CHECKS_H

#include "Simulator/Device/Kernel.h"

#include <deque>

namespace llvm {
class Function;
} // namespace llvm

namespace pane::sim {

/// Also fills in the parameters and shared arrays of `kernel`. The code points
/// to what this adds to `accesses`.
void addChecks(llvm::Function &function, Kernel &kernel,
               std::deque<Access> &accesses);

} // namespace pane::sim

#endif // PANE_SIMULATOR_CODE_CHECKS_H
