// What the passes on kernels need, beyond what the ops verify.

#ifndef PANE_DIALECT_KERNEL_UTILS_FORM_H
#define PANE_DIALECT_KERNEL_UTILS_FORM_H

#include "mlir/IR/Operation.h"

namespace mlir::pane {

/// Checks that each buffer is flat, and that each region is one block.
LogicalResult requireFlatBuffers(Operation *root);

/// Checks that too, and that kernels without `lanes` compute only on integers
/// and floats.
LogicalResult requireLegalScalars(Operation *root);

} // namespace mlir::pane

#endif // PANE_DIALECT_KERNEL_UTILS_FORM_H
