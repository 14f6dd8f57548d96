// Vector code for the folds of scans and long windows.

#ifndef PANE_LIB_DIALECT_KERNEL_TRANSFORMS_VECTORIZE_FOLDLANES_H
#define PANE_LIB_DIALECT_KERNEL_TRANSFORMS_VECTORIZE_FOLDLANES_H

#include "Dialect/Kernel/IR/KernelOps.h"

namespace mlir::pane {

/// Replaces `fold` by a loop over its whole vectors, and one over the rest.
void vectorizeFold(kernel::FoldOp fold, int64_t vectorBytes);

} // namespace mlir::pane

#endif // PANE_LIB_DIALECT_KERNEL_TRANSFORMS_VECTORIZE_FOLDLANES_H
