// The scalar ops whose last bits depend on the target.

#ifndef PANE_UTILS_MATHLIBRARY_H
#define PANE_UTILS_MATHLIBRARY_H

#include "mlir/IR/Operation.h"

namespace mlir::pane {

bool comesFromMathLibrary(Operation *op);
/// Whether that holds for an op directly in `region`.
bool callsMathLibrary(Region &region);

} // namespace mlir::pane

#endif // PANE_UTILS_MATHLIBRARY_H
