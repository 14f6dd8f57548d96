// Converts the tensor and quant ops that the core form lacks.

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "Dialect/Pane/PaneOps.h"
#include "Patterns.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Quant/IR/Quant.h"

using namespace mlir;
using namespace mlir::pane;

static Values materialize(CoreBuilder &b, ArrayRef<OpFoldResult> numbers) {
  return getValueOrCreateConstantIndexOp(b, b.getLoc(), numbers);
}

static Value lowerCast(CoreBuilder &, tensor::CastOp op) {
  return op.getSource();
}

static Value lowerRank(CoreBuilder &b, tensor::RankOp op) {
  return Index(b, getTensorType(op.getTensor()).getRank());
}

static Value lowerDim(CoreBuilder &b, tensor::DimOp op) {
  Value size = Index(b, 0);
  for (auto [d, n] : llvm::enumerate(getTensorType(op.getSource()).getShape()))
    size =
        b.select(b.test(CoreBuilder::IntTest::eq, op.getIndex(), Index(b, d)),
                 Index(b, n), size);
  return size;
}

static Value lowerSplat(CoreBuilder &b, tensor::SplatOp op) {
  return b.fill(op.getType(), op.getInput());
}

static Value lowerGenerate(CoreBuilder &b, tensor::GenerateOp op) {
  return b.generate(op.getType(), [&](ValueRange position) {
    return inlineCopy(b, op.getBody().front(), position)[0];
  });
}

static Value lowerReshape(CoreBuilder &b, tensor::ReshapeOp op) {
  return b.reshape(op.getSource(), getTensorType(op));
}

static Value lowerConcat(CoreBuilder &b, tensor::ConcatOp op) {
  return b.concatenate(op.getType(), op.getInputs(), op.getDim());
}

static Value lowerPad(CoreBuilder &b, tensor::PadOp op) {
  return b.spread(op.getType(), op.getSource(),
                  materialize(b, op.getMixedLowPad()),
                  SmallVector<int64_t>(op.getType().getRank(), 1),
                  [&](ValueRange position) {
                    return inlineCopy(b, op.getRegion().front(), position)[0];
                  });
}

/// The strides of a slice, if they are positive constants and the block that
/// they span fits into `whole`.
static std::optional<SmallVector<int64_t>>
getStrides(OffsetSizeAndStrideOpInterface op, RankedTensorType whole) {
  auto strides = getConstantIntValues(op.getMixedStrides());
  if (!strides || !op.getSizes().empty())
    return std::nullopt;
  for (auto [size, stride, room] :
       llvm::zip(op.getStaticSizes(), *strides, whole.getShape()))
    if (stride < 1 || (size && (!room || size - 1 > (room - 1) / stride)))
      return std::nullopt;
  return strides;
}

static LogicalResult lowerExtractSlice(tensor::ExtractSliceOp op,
                                       PatternRewriter &rewriter) {
  auto strides = getStrides(op, op.getSourceType());
  if (!strides)
    return failure();
  replaceByCoreForm(rewriter, op, [&](CoreBuilder &b) {
    Value block =
        b.slice(op.getType().clone(op.getStaticSizes()), op.getSource(),
                materialize(b, op.getMixedOffsets()), *strides);
    return Values{b.reshape(block, op.getType())};
  });
  return success();
}

static LogicalResult lowerInsertSlice(tensor::InsertSliceOp op,
                                      PatternRewriter &rewriter) {
  auto strides = getStrides(op, op.getType());
  if (!strides)
    return failure();
  replaceByCoreForm(rewriter, op, [&](CoreBuilder &b) -> Values {
    if (op.getSourceType().getNumElements() == 0)
      return {op.getDest()};
    Values starts = materialize(b, op.getMixedOffsets());
    Value block =
        b.reshape(op.getSource(), op.getType().clone(op.getStaticSizes()));
    if (llvm::count(*strides, 1) == std::ssize(*strides))
      return {b.update(op.getDest(), block, starts)};
    for (auto [start, size, stride, room] : llvm::zip_equal(
             starts, op.getStaticSizes(), *strides, op.getType().getShape()))
      start = Index(b, start).max(0).min(room - 1 - (size - 1) * stride);
    return {b.spread(op.getType(), block, starts, *strides,
                     [&](ValueRange at) { return b.read(op.getDest(), at); })};
  });
  return success();
}

static LogicalResult lowerFromElements(tensor::FromElementsOp op,
                                       PatternRewriter &rewriter) {
  RankedTensorType type = op.getType();
  if (type.getRank() == 0)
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
  addLowering(patterns, lowerCast);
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
