// Finds, measures and collapses the parallel loops of the kernel form.

#ifndef PANE_DIALECT_KERNEL_UTILS_LOOPS_H
#define PANE_DIALECT_KERNEL_UTILS_LOOPS_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::pane {

/// The outermost `scf.parallel` ops in `root`.
SmallVector<scf::ParallelOp> findKernels(Operation *root);

/// The largest trip counts of a kernel or stage.
SmallVector<int64_t> getExtents(scf::ParallelOp loop);

/// Drops dimensions that run once, but for a last one, and merges neighbours
/// that the body uses only as one row-major offset. Gives the new loop.
scf::ParallelOp collapseLoops(scf::ParallelOp loop);

} // namespace mlir::pane

#endif // PANE_DIALECT_KERNEL_UTILS_LOOPS_H
