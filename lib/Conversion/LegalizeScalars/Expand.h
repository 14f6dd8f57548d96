// Expansions of ops that some back end lacks or computes differently.

#ifndef PANE_LIB_CONVERSION_LEGALIZESCALARS_EXPAND_H
#define PANE_LIB_CONVERSION_LEGALIZESCALARS_EXPAND_H

#include "mlir/IR/Operation.h"

namespace mlir::pane {

/// Leaves, of the complex dialect, only `constant`, `create`, `re` and `im`.
LogicalResult expandComplexOps(Operation *root);

/// Expands the rarer arith and math ops into common ones.
void expandRealOps(Operation *root);

} // namespace mlir::pane

#endif // PANE_LIB_CONVERSION_LEGALIZESCALARS_EXPAND_H
