// The scalar ops whose last bits depend on the target.

#ifndef PANE_UTILS_MATHLIBRARY_H
#define PANE_UTILS_MATHLIBRARY_H

#include "mlir/IR/Operation.h"

namespace mlir::pane {

bool comesFromMathLibrary(Operation *op);
/// Whether `region` has such an op, or as much work as one. Its latency then
/// outweighs that of shuffles and of memory.
bool isCostly(Region &region);

} // namespace mlir::pane

#endif // PANE_UTILS_MATHLIBRARY_H
