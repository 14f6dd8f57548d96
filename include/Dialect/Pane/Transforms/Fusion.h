// The rules of fusion that other lowerings plan with.

#ifndef PANE_DIALECT_PANE_TRANSFORMS_FUSION_H
#define PANE_DIALECT_PANE_TRANSFORMS_FUSION_H

#include "Utils/Builders.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::pane {

/// Each `?` counts the same, so that only its repeats tell.
double estimateElements(Value tensor);

/// The reads in `op` that are not of a single scalar.
SmallVector<tensor::ExtractOp> getLoads(Operation *op);

/// Whether `map` is fused even where that computes its elements several times.
bool isCheap(linalg::GenericOp map);

/// Whether neighbours in a vector may take different ways through `map`.
bool branchesAlongLanes(linalg::GenericOp map);

/// The maps that read the results of `window`, if all its readers are maps that
/// do so at their own positions.
SmallVector<linalg::GenericOp> findEpilogues(Operation *window);
/// Makes one map of those, which the window's kernel can then compute.
void mergeEpilogues(Operation *window);

} // namespace mlir::pane

#endif // PANE_DIALECT_PANE_TRANSFORMS_FUSION_H
