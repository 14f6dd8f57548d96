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

/// A list of `count` entries must have one for each of `rank` dimensions.
LogicalResult verifyCount(Operation *op, StringRef name, size_t count,
                          int64_t rank);

/// `tensor` must be `expected`, once each `?` is known.
LogicalResult verifyType(Operation *op, const Twine &name, Value tensor,
                         Type expected);

/// A block of `sizes`, which may have a `?`, must fit into `whole`.
LogicalResult verifyFits(Operation *op, StringRef block,
                         ArrayRef<int64_t> sizes, RankedTensorType whole);

/// The sizes that an attribute gives must not be negative.
LogicalResult verifySliceSizes(Operation *op, ArrayRef<int64_t> sizes);

/// The elements of an operand of `shape`, with a `?` for each that is unknown.
FailureOr<SmallVector<int64_t>> readKnown(Operation *op, StringRef name,
                                          Value list, ArrayRef<int64_t> shape);

/// The same for `rank` sizes, none of which may be negative.
FailureOr<SmallVector<int64_t>> readKnownSizes(Operation *op, Value list,
                                               int64_t rank);

/// The rules that an op shares with its dynamic form. Numbers may be `?`.
LogicalResult inferPad(Operation *op, ArrayRef<int64_t> lows,
                       ArrayRef<int64_t> highs, ArrayRef<int64_t> interiors,
                       SmallVectorImpl<Type> &types);
LogicalResult inferReshape(Operation *op, RankedTensorType result,
                           SmallVectorImpl<Type> &types);

/// `region` must combine two values for each of `inputs` into one, in their
/// element types or wider ones. Gives tensors of those types and `shape`.
LogicalResult inferCombined(Operation *op, Region &region, ValueRange inputs,
                            ArrayRef<int64_t> shape,
                            SmallVectorImpl<Type> &types);

} // namespace mlir::pane::stablehlo

#endif // PANE_LIB_DIALECT_STABLEHLO_RULES_H
