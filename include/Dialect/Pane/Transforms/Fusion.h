// The rules of fusion that other lowerings plan with.

#ifndef PANE_DIALECT_PANE_TRANSFORMS_FUSION_H
#define PANE_DIALECT_PANE_TRANSFORMS_FUSION_H

#include "Utils/Builders.h"

namespace mlir::pane {

/// Whether `map` is fused even where that computes its elements several times.
bool isCheap(linalg::GenericOp map);

/// The position in `to` of the element at `indices` in `from`, a reshape of it.
Values reshapeIndices(ImplicitLocOpBuilder &b, ValueRange indices,
                      ArrayRef<Size> from, ArrayRef<Size> to);

} // namespace mlir::pane

#endif // PANE_DIALECT_PANE_TRANSFORMS_FUSION_H
