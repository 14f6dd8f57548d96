// Expands complex arithmetic and functions into ops on their parts.

#ifndef PANE_UTILS_EXPANDCOMPLEX_H
#define PANE_UTILS_EXPANDCOMPLEX_H

#include "mlir/IR/Operation.h"

namespace mlir::pane {

/// Leaves, of the complex dialect, only `constant`, `create`, `re` and `im`,
/// and the sums and products that `keeps` chooses.
LogicalResult expandComplexOps(Operation *root,
                               function_ref<bool(Operation *)> keeps = nullptr);

} // namespace mlir::pane

#endif // PANE_UTILS_EXPANDCOMPLEX_H
