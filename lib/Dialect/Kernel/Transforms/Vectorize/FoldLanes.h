// Vector code for the fold loops of scans and long windows.

#ifndef PANE_LIB_DIALECT_KERNEL_TRANSFORMS_VECTORIZE_FOLDLANES_H
#define PANE_LIB_DIALECT_KERNEL_TRANSFORMS_VECTORIZE_FOLDLANES_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::pane {

/// Runs all whole vectors of `loop` ahead of it, and leaves it the rest.
void vectorizeFold(scf::ForOp loop, int64_t vectorBytes);

} // namespace mlir::pane

#endif // PANE_LIB_DIALECT_KERNEL_TRANSFORMS_VECTORIZE_FOLDLANES_H
