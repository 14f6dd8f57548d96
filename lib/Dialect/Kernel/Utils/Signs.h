// Proves that an index in a kernel is not negative.

#ifndef PANE_LIB_DIALECT_KERNEL_UTILS_SIGNS_H
#define PANE_LIB_DIALECT_KERNEL_UTILS_SIGNS_H

#include "mlir/IR/Operation.h"

namespace mlir::pane {

/// Whether `index` is at least 0 whenever `user` runs.
bool cannotBeNegative(Value index, Operation *user);

} // namespace mlir::pane

#endif // PANE_LIB_DIALECT_KERNEL_UTILS_SIGNS_H
