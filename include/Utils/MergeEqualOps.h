// Merges equal ops, in time that is linear in their number.

#ifndef PANE_UTILS_MERGEEQUALOPS_H
#define PANE_UTILS_MERGEEQUALOPS_H

#include "mlir/IR/Operation.h"

namespace mlir::pane {

/// Eliminates the common subexpressions in `root`, and says if it found any.
bool mergeEqualOps(Operation *root);

/// Whether equal ops without effects compute both lists from the same values.
/// It gives up, with false, on long chains.
bool areSameValues(ValueRange first, ValueRange second);

} // namespace mlir::pane

#endif // PANE_UTILS_MERGEEQUALOPS_H
