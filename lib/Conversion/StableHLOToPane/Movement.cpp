// Converts the ops that make elements or move them by a static rule.

#include "Dialect/Pane/PaneOps.h"
#include "Dialect/StableHLO/Ops.h"
#include "Patterns.h"
#include "Utils/ScalarConvert.h"

namespace mlir::pane::stablehlo {

static Value lowerConstant(CoreBuilder &b, ConstantOp op) {
  return b.constantTensor(op.getType(), cast<DenseElementsAttr>(op.getValue()));
}

static Value lowerIota(CoreBuilder &b, IotaOp op) {
  RankedTensorType type = op.getType();
  Type element = type.getElementType();
  bool isShort = llvm::isInt<32>(type.getDimSize(op.getIotaDimension()));
  Type counter = b.getIntegerType(isShort ? 32 : 64);
  if (element.isInteger() && !element.isInteger(1))
    counter = getStorageType(element);
  return b.generate(type, [&](ValueRange position) {
    Value count =
        b.make<arith::IndexCastOp>(counter, position[op.getIotaDimension()]);
    return buildScalarConvert(b, b.getLoc(), count, counter, element,
                              {.indices = Values(position)});
  });
}

static Value lowerDimensionSize(CoreBuilder &b, GetDimensionSizeOp op) {
  int64_t size = op.getInput().getType().getDimSize(op.getDimension());
  return b.fill(op.getType(), b.constant(b.getI32Type(), size));
}

/// Dimension i of `input` becomes dimension `dims[i]` of the result.
static Value broadcast(CoreBuilder &b, Value input, ArrayRef<int64_t> dims,
                       RankedTensorType type) {
  RankedTensorType from = getTensorType(input);
  SmallVector<AffineExpr> position;
  SmallVector<int64_t> longDims;
  for (auto [d, size] : llvm::zip(dims, from.getShape())) {
    if (size != 1)
      longDims.push_back(d);
    position.push_back(size == type.getDimSize(d) ? b.getAffineDimExpr(d)
                                                  : b.getAffineConstantExpr(0));
  }
  if (from.getNumElements() == type.getNumElements() &&
      llvm::is_sorted(longDims))
    return b.reshape(input, type);
  return b.rearrange(type, input, position);
}

static Value lowerBroadcastInDim(CoreBuilder &b, BroadcastInDimOp op) {
  return broadcast(b, op.getInput(), op.getBroadcastDimensions(), op.getType());
}

static Value lowerBroadcast(CoreBuilder &b, BroadcastOp op) {
  auto dims = llvm::to_vector(llvm::seq<int64_t>(op.getBroadcastSizes().size(),
                                                 op.getType().getRank()));
  return broadcast(b, op.getInput(), dims, op.getType());
}

static Value lowerTranspose(CoreBuilder &b, TransposeOp op) {
  SmallVector<int64_t> dims(op.getPermutation().size());
  for (auto [to, from] : llvm::enumerate(op.getPermutation()))
    dims[from] = to;
  return broadcast(b, op.getInput(), dims, op.getType());
}

static Value lowerReshape(CoreBuilder &b, ReshapeOp op) {
  return b.reshape(op.getInput(), op.getType());
}

static Value lowerReverse(CoreBuilder &b, ReverseOp op) {
  SmallVector<AffineExpr> position;
  for (auto [d, size] : llvm::enumerate(op.getType().getShape())) {
    AffineExpr at = b.getAffineDimExpr(d);
    bool flips = llvm::is_contained(op.getDimensions(), d);
    position.push_back(flips ? size - 1 - at : at);
  }
  return b.rearrange(op.getType(), op.getInput(), position);
}

static Value lowerSlice(CoreBuilder &b, SliceOp op) {
  return b.slice(op.getType(), op.getInput(),
                 buildIndices(b, op.getStartIndices()), op.getStrides());
}

static Value lowerPad(CoreBuilder &b, PadOp op) {
  auto strides = llvm::map_to_vector(op.getInteriorPadding(),
                                     [](int64_t gap) { return gap + 1; });
  Value input = op.getInput();
  Values starts = buildIndices(b, op.getEdgePaddingLow());
  if (input.getType() == op.getType() &&
      llvm::all_of(op.getEdgePaddingLow(), std::logical_not()) &&
      llvm::all_of(op.getInteriorPadding(), std::logical_not()))
    return input;
  Value padding = b.read(op.getPaddingValue());
  return b.spread(op.getType(), input, starts, ArrayRef(strides),
                  [&](ValueRange) { return padding; });
}

static Value lowerConcatenate(CoreBuilder &b, ConcatenateOp op) {
  return b.concatenate(op.getType(), op.getInputs(), op.getDimension());
}

static Values readStarts(CoreBuilder &b, ValueRange starts) {
  return llvm::map_to_vector(starts, [&](Value start) {
    Value scalar = b.read(start);
    return isUnsigned(start.getType()) ? b.unsignedStart(scalar) : scalar;
  });
}

static Value lowerDynamicSlice(CoreBuilder &b, DynamicSliceOp op) {
  return b.make<pane::DynamicSliceOp>(
      op.getInput(), readStarts(b, op.getStarts()), op.getSliceSizes());
}

static Value lowerDynamicUpdate(CoreBuilder &b, DynamicUpdateSliceOp op) {
  return b.update(op.getInput(), op.getUpdate(), readStarts(b, op.getStarts()));
}

void addMovementPatterns(RewritePatternSet &patterns) {
  addLowering(patterns, lowerConstant);
  addLowering(patterns, lowerIota);
  addLowering(patterns, lowerDimensionSize);
  addLowering(patterns, lowerBroadcastInDim);
  addLowering(patterns, lowerBroadcast);
  addLowering(patterns, lowerTranspose);
  addLowering(patterns, lowerReshape);
  addLowering(patterns, lowerReverse);
  addLowering(patterns, lowerSlice);
  addLowering(patterns, lowerPad);
  addLowering(patterns, lowerConcatenate);
  addLowering(patterns, lowerDynamicSlice);
  addLowering(patterns, lowerDynamicUpdate);
}

} // namespace mlir::pane::stablehlo
