// The scalar ops whose last bits depend on the target.

#ifndef PANE_DIALECT_PANE_MATHLIBRARY_H
#define PANE_DIALECT_PANE_MATHLIBRARY_H

#include "mlir/IR/Operation.h"

namespace mlir::pane {

bool comesFromMathLibrary(Operation *op);

} // namespace mlir::pane

#endif // PANE_DIALECT_PANE_MATHLIBRARY_H
