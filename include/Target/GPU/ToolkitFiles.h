// The parts of the CUDA Toolkit and of ROCm that a GPU's code depends on.

#ifndef PANE_TARGET_GPU_TOOLKITFILES_H
#define PANE_TARGET_GPU_TOOLKITFILES_H

#include "Target/Common/Chip.h"

namespace mlir::pane {

/// The paths of those that are installed.
llvm::SmallVector<std::string> findToolkitFiles(Vendor vendor);

} // namespace mlir::pane

#endif // PANE_TARGET_GPU_TOOLKITFILES_H
