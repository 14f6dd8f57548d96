// Converts the tensor and quant ops that the core form lacks.

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "Dialect/Pane/PaneOps.h"
#include "Patterns.h"
#include "Support/Limits.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Quant/IR/Quant.h"

using namespace mlir;
using namespace mlir::pane;

static Values materialize(CoreBuilder &b, ArrayRef<OpFoldResult> numbers) {
  return getValueOrCreateConstantIndexOp(b, b.getLoc(), numbers);
}

static Value lowerRank(CoreBuilder &b, tensor::RankOp op) {
  return Index(b, getTensorType(op.getTensor()).getRank());
}

static Value lowerDim(CoreBuilder &b, tensor::DimOp op) {
  std::optional<int64_t> known = op.getConstantIndex();
  Value size = Index(b, 0);
  for (auto [d, n] : llvm::enumerate(getSizes(op.getSource()))) {
    if (known == static_cast<int64_t>(d))
      return Index(b, n);
    if (!known)
      size = b.select(Index(b, op.getIndex()).equals(d), Index(b, n), size);
  }
  return size;
}

/// The type of `tensor`, whose `?` are `values`.
static SizedType getSizedType(Value tensor, ValueRange values) {
  return {{getShape(tensor), values}, getTensorType(tensor).getElementType()};
}

static Value lowerSplat(CoreBuilder &b, tensor::SplatOp op) {
  return b.fill(getSizedType(op, op.getDynamicSizes()), op.getInput());
}

static Value lowerGenerate(CoreBuilder &b, tensor::GenerateOp op) {
  return b.generate(getSizedType(op, op.getDynamicExtents()),
                    [&](ValueRange position) {
                      return inlineCopy(b, op.getBody().front(), position)[0];
                    });
}

static Value lowerReshape(CoreBuilder &b, tensor::ReshapeOp op) {
  Values sizes;
  for (auto [d, declared] : llvm::enumerate(getShape(op))) {
    if (ShapedType::isStatic(declared))
      continue;
    Value size =
        b.createOrFold<tensor::ExtractOp>(op.getShape(), Value(Index(b, d)));
    sizes.push_back(
        getValueOrCreateCastToIndexLike(b, b.getLoc(), b.getIndexType(), size));
  }
  return b.reshape(op.getSource(), getSizedType(op, sizes));
}

static Value lowerConcat(CoreBuilder &b, tensor::ConcatOp op) {
  return b.concatenate(op.getType(), op.getInputs(), op.getDim());
}

static Value lowerPad(CoreBuilder &b, tensor::PadOp op) {
  Values lows = materialize(b, op.getMixedLowPad());
  Sizes sizes = getSizes(op.getSource());
  for (auto [size, low, high] :
       llvm::zip(sizes, lows, materialize(b, op.getMixedHighPad())))
    size = (Index(b, size) + low + high).toSize();
  return b.spread(op.getType().hasStaticShape()
                      ? SizedType(op.getType())
                      : b.conform(sizes, op.getType()),
                  op.getSource(), lows, SmallVector<int64_t>(sizes.size(), 1),
                  [&](ValueRange position) {
                    return inlineCopy(b, op.getRegion().front(), position)[0];
                  });
}

/// The strides of a slice, if they are positive constants and the block that
/// they span fits into `whole`.
static std::optional<SmallVector<int64_t>>
getStrides(OffsetSizeAndStrideOpInterface op, RankedTensorType whole) {
  auto strides = getConstantIntValues(op.getMixedStrides());
  if (!strides)
    return std::nullopt;
  for (auto [size, stride, length] :
       llvm::zip(op.getStaticSizes(), *strides, whole.getShape())) {
    int64_t room = ShapedType::isStatic(length) ? length : maxExtent;
    if (stride < 1 || (size > 0 && (!room || size - 1 > (room - 1) / stride)))
      return std::nullopt;
  }
  return strides;
}

static LogicalResult lowerExtractSlice(tensor::ExtractSliceOp op,
                                       PatternRewriter &rewriter) {
  auto strides = getStrides(op, op.getSourceType());
  if (!strides)
    return failure();
  replaceByCoreForm(rewriter, op, [&](CoreBuilder &b) {
    Value block =
        b.slice({Sizes(op.getStaticSizes(), op.getSizes()),
                 op.getType().getElementType()},
                op.getSource(), materialize(b, op.getMixedOffsets()), *strides);
    return Values{b.reshape(block, getSizedType(op, op.getSizes()))};
  });
  return success();
}

static LogicalResult lowerInsertSlice(tensor::InsertSliceOp op,
                                      PatternRewriter &rewriter) {
  auto strides = getStrides(op, op.getType());
  if (!strides)
    return failure();
  replaceByCoreForm(rewriter, op, [&](CoreBuilder &b) -> Values {
    if (llvm::is_contained(op.getSourceType().getShape(), 0))
      return {op.getDest()};
    Values starts = materialize(b, op.getMixedOffsets());
    b.requireSameSizes(getSizes(op.getSource()),
                       {op.getSourceType().getShape(), op.getSizes()},
                       "its source and its sizes");
    Sizes sizes(op.getStaticSizes(), op.getSizes());
    Value block =
        b.reshape(op.getSource(), {sizes, op.getType().getElementType()});
    if (llvm::count(*strides, 1) == std::ssize(*strides))
      return {b.update(op.getDest(), block, starts)};
    SizedType type = SizedType::of(op.getDest());
    for (auto [d, start, size, stride, room] :
         llvm::enumerate(starts, sizes, *strides, type.sizes)) {
      b.requireDilatable(size, stride, d);
      Size span = b.getSpan(size, stride);
      b.requireAtMost(span, room,
                      "the slice exceeds the operand in dimension " + Twine(d));
      start = Index(b, start).max(0).min(Index(b, room) - span);
    }
    return {b.spread(type, block, starts, *strides,
                     [&](ValueRange at) { return b.read(op.getDest(), at); })};
  });
  return success();
}

static LogicalResult lowerFromElements(tensor::FromElementsOp op,
                                       PatternRewriter &rewriter) {
  RankedTensorType type = op.getType();
  // A reshape takes the scalars, and leaves no use of their list.
  bool isShape = llvm::all_of(op->getUses(), [](OpOperand &use) {
    return isa<tensor::ReshapeOp>(use.getOwner()) && use.getOperandNumber();
  });
  if (type.getRank() == 0 || isShape)
    return failure();
  replaceByCoreForm(rewriter, op, [&](CoreBuilder &b) {
    Values parts = llvm::map_to_vector(op.getElements(), [&](Value element) {
      return b.fill(type.clone({1}), element);
    });
    return Values{b.reshape(
        b.concatenate(type.clone({type.getNumElements()}), parts, 0), type)};
  });
  return success();
}

static LogicalResult lowerBitcast(tensor::BitcastOp op,
                                  PatternRewriter &rewriter) {
  if (isStorageCast(op))
    return failure();
  replaceByCoreForm(rewriter, op, [&](CoreBuilder &b) {
    RankedTensorType type = getTensorType(op);
    return Values{b.map(type, op.getSource(), [&](ValueRange x) {
      return b.bitcast(getStorageType(type.getElementType()), x[0]);
    })};
  });
  return success();
}

template <typename Op>
static LogicalResult lowerQuantCast(Op op, PatternRewriter &rewriter) {
  if (!isa<RankedTensorType>(op.getType()))
    return failure();
  rewriter.replaceOpWithNewOp<ConvertOp>(op, op.getType(), op.getInput());
  return success();
}

void pane::addTensorPatterns(RewritePatternSet &patterns) {
  addLowering(patterns, lowerRank);
  addLowering(patterns, lowerDim);
  addLowering(patterns, lowerSplat);
  addLowering(patterns, lowerGenerate);
  addLowering(patterns, lowerReshape);
  addLowering(patterns, lowerConcat);
  addLowering(patterns, lowerPad);
  patterns.add(lowerExtractSlice);
  patterns.add(lowerInsertSlice);
  patterns.add(lowerFromElements);
  patterns.add(lowerBitcast);
  patterns.add(lowerQuantCast<quant::QuantizeCastOp>);
  patterns.add(lowerQuantCast<quant::DequantizeCastOp>);
}
