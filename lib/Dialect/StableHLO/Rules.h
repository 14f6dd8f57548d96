// The checks that several shape rules share.

#ifndef PANE_LIB_DIALECT_STABLEHLO_RULES_H
#define PANE_LIB_DIALECT_STABLEHLO_RULES_H

#include "Dialect/StableHLO/Ops.h"

namespace mlir::pane::stablehlo {

inline RankedTensorType typeOf(Value tensor) {
  return cast<RankedTensorType>(tensor.getType());
}

/// Whether the types could be equal once each `?` is known.
bool areCompatible(TypeRange a, TypeRange b);

/// `dims` must be distinct and below `rank`.
LogicalResult verifyDims(Operation *op, StringRef name, ArrayRef<int64_t> dims,
                         int64_t rank);

/// `values` must have an entry for each of `rank` dimensions.
LogicalResult verifyCount(Operation *op, StringRef name, size_t count,
                          int64_t rank);

/// `tensor` must be `expected`.
LogicalResult verifyType(Operation *op, const Twine &name, Value tensor,
                         Type expected);

/// A block of `sizes` must fit into `whole`.
LogicalResult verifyFits(Operation *op, StringRef block,
                         ArrayRef<int64_t> sizes, RankedTensorType whole);

/// `region` must combine two values for each of `inputs` into one, in their
/// element types or wider ones. Gives tensors of those types and `shape`.
LogicalResult inferCombined(Operation *op, Region &region, ValueRange inputs,
                            ArrayRef<int64_t> shape,
                            SmallVectorImpl<Type> &types);

} // namespace mlir::pane::stablehlo

#endif // PANE_LIB_DIALECT_STABLEHLO_RULES_H
