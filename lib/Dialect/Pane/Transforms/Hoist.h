// Moves computations up in their block, so that two ops can meet.

#ifndef PANE_LIB_DIALECT_PANE_TRANSFORMS_HOIST_H
#define PANE_LIB_DIALECT_PANE_TRANSFORMS_HOIST_H

#include "mlir/IR/Operation.h"

namespace mlir::pane {

/// Moves what computes `values` before `point`. Fails and changes nothing if
/// that needs a result of `point`, has an effect, or is far too much.
LogicalResult hoistAbove(ValueRange values, Operation *point);

} // namespace mlir::pane

#endif // PANE_LIB_DIALECT_PANE_TRANSFORMS_HOIST_H
