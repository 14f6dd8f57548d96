// The lowerings that all chips share. Each starts from the core form.

#ifndef PANE_TARGET_COMMON_PIPELINES_H
#define PANE_TARGET_COMMON_PIPELINES_H

#include "Target/Common/Chip.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::pane {

/// To fused linalg on tensors, by the general path.
void buildLinalgPipeline(OpPassManager &pm);

/// To the kernel form with legal scalars, tiled for `chip`. A `windowMethod`
/// overrides the cost model wherever that method applies.
void buildKernelPipeline(OpPassManager &pm, const Chip &chip,
                         StringRef windowMethod = "");

/// Stands for a pipeline that cannot be built: it reports `message` and fails.
std::unique_ptr<Pass> createFailurePass(std::string message);

} // namespace mlir::pane

#endif // PANE_TARGET_COMMON_PIPELINES_H
