// The way from the core form to GPU binaries.

#ifndef PANE_TARGET_GPU_PIPELINES_H
#define PANE_TARGET_GPU_PIPELINES_H

#include "mlir/IR/DialectRegistry.h"

namespace mlir::pane {

void registerGpu(DialectRegistry &registry);
void registerGpuPasses();

} // namespace mlir::pane

#endif // PANE_TARGET_GPU_PIPELINES_H
