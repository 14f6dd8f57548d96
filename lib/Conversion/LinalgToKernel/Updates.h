// Which maps can compute an update in the tensor that it changes.

#ifndef PANE_LIB_CONVERSION_LINALGTOKERNEL_UPDATES_H
#define PANE_LIB_CONVERSION_LINALGTOKERNEL_UPDATES_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::pane {

/// The reads that `map` makes of the tensor that `update` changes.
SmallVector<Operation *> getReadsOfDest(linalg::GenericOp map,
                                        tensor::InsertSliceOp update);

/// Whether `map` can be computed straight into the update that follows it.
bool feedsUpdate(linalg::GenericOp map);

} // namespace mlir::pane

#endif // PANE_LIB_CONVERSION_LINALGTOKERNEL_UPDATES_H
