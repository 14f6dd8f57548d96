// The rules of fusion that other lowerings plan with.

#ifndef PANE_DIALECT_PANE_TRANSFORMS_FUSION_H
#define PANE_DIALECT_PANE_TRANSFORMS_FUSION_H

#include "Utils/Builders.h"

namespace mlir::pane {

/// Whether `map` is fused even where that computes its elements several times.
bool isCheap(linalg::GenericOp map);

/// Whether neighbours in a vector may take different ways through `map`.
bool branchesAlongLanes(linalg::GenericOp map);

/// The maps that read the results of `window`, if all its readers are maps that
/// do so at their own positions.
SmallVector<linalg::GenericOp> findEpilogues(Operation *window);
/// Makes one map of those, which the window's kernel can then compute.
void mergeEpilogues(Operation *window);

/// The position in `to` of the element at `indices` in `from`, a reshape of it.
Values reshapeIndices(ImplicitLocOpBuilder &b, ValueRange indices,
                      ArrayRef<Size> from, ArrayRef<Size> to);

} // namespace mlir::pane

#endif // PANE_DIALECT_PANE_TRANSFORMS_FUSION_H
