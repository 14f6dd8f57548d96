// Gives each vector a power of two of lanes.

#ifndef PANE_LIB_DIALECT_KERNEL_TRANSFORMS_VECTORIZE_PADVECTORS_H
#define PANE_LIB_DIALECT_KERNEL_TRANSFORMS_VECTORIZE_PADVECTORS_H

#include "Dialect/Kernel/IR/KernelOps.h"

namespace mlir::pane {

/// LLVM carries a vector of another length from block to block as scalars. So
/// `loop`, which LaneEmitter has made, gets idle lanes that are never stored.
void padVectors(kernel::ParallelOp loop);

} // namespace mlir::pane

#endif // PANE_LIB_DIALECT_KERNEL_TRANSFORMS_VECTORIZE_PADVECTORS_H
