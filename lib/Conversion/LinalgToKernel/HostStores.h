// Host code never stores to a buffer, so its stores become kernels.

#ifndef PANE_LIB_CONVERSION_LINALGTOKERNEL_HOSTSTORES_H
#define PANE_LIB_CONVERSION_LINALGTOKERNEL_HOSTSTORES_H

#include "mlir/IR/Operation.h"

namespace mlir::pane {

/// Wraps the stores that host code in `root` makes into kernels, with as much
/// of the loops around them as possible.
void wrapHostStores(Operation *root);

} // namespace mlir::pane

#endif // PANE_LIB_CONVERSION_LINALGTOKERNEL_HOSTSTORES_H
