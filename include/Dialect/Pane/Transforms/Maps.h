// The two ways to write a map: with operands and indexing maps, or with reads.

#ifndef PANE_DIALECT_PANE_TRANSFORMS_MAPS_H
#define PANE_DIALECT_PANE_TRANSFORMS_MAPS_H

#include "mlir/IR/Operation.h"

namespace mlir::pane {

/// Turns all structured ops under `root` into maps that read by
/// `tensor.extract` alone, so that fusion and the emitters meet one kind of
/// access. Short reductions are unrolled, and reads go through pads and slices.
LogicalResult lowerToMaps(Operation *root);

/// Whether `op` is a map that has only operands of its own shape, and reads
/// those at its own position.
bool isElementwiseMap(Operation *op);

/// Whether only branches and loops lie between `op` and its function.
bool isInHostCode(Operation *op);

} // namespace mlir::pane

#endif // PANE_DIALECT_PANE_TRANSFORMS_MAPS_H
