// Expansions of ops that some back end lacks or computes differently.

#ifndef PANE_LIB_DIALECT_KERNEL_TRANSFORMS_LEGALIZE_EXPANDREAL_H
#define PANE_LIB_DIALECT_KERNEL_TRANSFORMS_LEGALIZE_EXPANDREAL_H

#include "mlir/IR/Operation.h"

namespace mlir::pane {

/// Expands the rarer arith and math ops into common ones.
void expandRealOps(Operation *root);

} // namespace mlir::pane

#endif // PANE_LIB_DIALECT_KERNEL_TRANSFORMS_LEGALIZE_EXPANDREAL_H
