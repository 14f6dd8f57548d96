// Replaces the custom calls that stand for ops by those ops.

#ifndef PANE_LIB_IMPORT_CUSTOMCALLS_H
#define PANE_LIB_IMPORT_CUSTOMCALLS_H

#include "mlir/IR/Operation.h"

namespace mlir::pane {

LogicalResult expandCustomCalls(Operation *module);

} // namespace mlir::pane

#endif // PANE_LIB_IMPORT_CUSTOMCALLS_H
