// What bufferization takes.

#ifndef PANE_LIB_CONVERSION_LINALGTOKERNEL_FORM_H
#define PANE_LIB_CONVERSION_LINALGTOKERNEL_FORM_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::pane {

/// Checks that only maps, updates, views, reads and control flow have tensors.
LogicalResult requireMaps(ModuleOp module);

} // namespace mlir::pane

#endif // PANE_LIB_CONVERSION_LINALGTOKERNEL_FORM_H
