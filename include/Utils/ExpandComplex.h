// Expands complex arithmetic and functions into ops on their parts.

#ifndef PANE_UTILS_EXPANDCOMPLEX_H
#define PANE_UTILS_EXPANDCOMPLEX_H

#include "mlir/IR/Operation.h"

namespace mlir::pane {

/// Leaves, of the complex dialect, only `constant`, `create`, `re` and `im`.
LogicalResult expandComplexOps(Operation *root);

} // namespace mlir::pane

#endif // PANE_UTILS_EXPANDCOMPLEX_H
