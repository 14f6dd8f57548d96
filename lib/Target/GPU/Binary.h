// Compiles NVVM and ROCDL modules with LLVM.

#ifndef PANE_TARGET_GPU_BINARY_H
#define PANE_TARGET_GPU_BINARY_H

#include "Target/GPU/Pipelines.h"

namespace mlir::pane {

/// Replaces each `gpu.module` by a `gpu.binary` that holds what `stage` names.
std::unique_ptr<Pass> createGpuBinaryPass(const Chip &chip, GpuStage stage);

} // namespace mlir::pane

#endif // PANE_TARGET_GPU_BINARY_H
