// What the steps of the import that deal with `?` sizes share.

#ifndef PANE_IMPORT_SHAPES_H
#define PANE_IMPORT_SHAPES_H

#include "Utils/Types.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

namespace mlir::pane {

/// Whether the condition of `check` follows from the arguments' shapes, and is
/// no constant.
bool checksExtents(cf::AssertOp check);
/// Gives `check` the `shapeCheckAttribute`.
void markShapeCheck(cf::AssertOp check);

} // namespace mlir::pane

#endif // PANE_IMPORT_SHAPES_H
