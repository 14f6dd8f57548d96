// Finds, collapses and unfolds the loops of the kernel form.

#ifndef PANE_DIALECT_KERNEL_UTILS_LOOPS_H
#define PANE_DIALECT_KERNEL_UTILS_LOOPS_H

#include "Dialect/Kernel/IR/Builders.h"

namespace mlir::pane {

SmallVector<kernel::LaunchOp> findKernels(Operation *root);

/// Drops dimensions that run once, but for a last one, and merges neighbours
/// that the body uses only as one row-major offset. Gives the new loop.
kernel::ParallelOp collapseLoops(kernel::ParallelOp loop);

/// Whether `fold` may combine its elements in any order.
bool mayReorder(kernel::FoldOp fold);

/// A copy of the `combine` region of `fold`, on two states.
Values buildCombine(ImplicitLocOpBuilder &b, kernel::FoldOp fold,
                    ValueRange left, ValueRange right);

/// Replaces `fold` by an `scf.for` at the builder, which goes on from `state`
/// at the position `begin`.
void replaceByLoop(ImplicitLocOpBuilder &b, kernel::FoldOp fold, Value begin,
                   ValueRange state);
void replaceByLoop(kernel::FoldOp fold);
/// The same, with each rounding of the left fold.
void replaceByLeftFold(kernel::FoldOp fold);

} // namespace mlir::pane

#endif // PANE_DIALECT_KERNEL_UTILS_LOOPS_H
