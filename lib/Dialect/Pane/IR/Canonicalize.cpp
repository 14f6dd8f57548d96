// Rewrites that simplify slices, updates and converts, and keep every clamp and
// every rounding.

#include "Constants.h"
#include "Dialect/Pane/PaneOps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::pane;

namespace {
/// What a slice reads or an update writes.
struct Placement {
  explicit Placement(DynamicSliceOp op)
      : whole(op.getSource().getType()), block(op.getType()),
        starts(op.getStarts()) {}
  explicit Placement(DynamicUpdateSliceOp op)
      : whole(op.getType()), block(op.getUpdate().getType()),
        starts(op.getStarts()) {}

  /// The clamped start in dimension `d`, if it is known.
  std::optional<int64_t> getStart(size_t d) const;
  std::optional<SmallVector<int64_t>> getStarts() const;
  /// Both must be placed in tensors of one shape.
  bool operator==(const Placement &other) const {
    return block.hasStaticShape() && block == other.block &&
           llvm::equal(starts, other.starts);
  }

  RankedTensorType whole, block;
  ValueRange starts;
};
} // namespace

std::optional<int64_t> Placement::getStart(size_t d) const {
  if (whole.isDynamicDim(d) || block.isDynamicDim(d))
    return std::nullopt;
  int64_t limit = whole.getDimSize(d) - block.getDimSize(d);
  if (limit == 0)
    return 0;
  APInt start;
  if (!matchPattern(skipStorageCasts(starts[d]), m_ConstantInt(&start)))
    return std::nullopt;
  return clampStart(Element::of(start), starts[d].getType(), limit);
}

std::optional<SmallVector<int64_t>> Placement::getStarts() const {
  SmallVector<int64_t> known;
  for (size_t d : llvm::seq(starts.size())) {
    std::optional<int64_t> start = getStart(d);
    if (!start)
      return std::nullopt;
    known.push_back(*start);
  }
  return known;
}

/// A known start -> its clamped value, as an index.
template <typename Op>
static LogicalResult clampKnownStarts(Op op, PatternRewriter &rewriter) {
  Placement placement(op);
  bool changed = false;
  for (auto [d, operand] : llvm::enumerate(op.getStartsMutable())) {
    std::optional<int64_t> start = placement.getStart(d);
    if (!start || (operand.get().getType().isIndex() &&
                   getConstantIntValue(operand.get()) == start))
      continue;
    Value index = arith::ConstantIndexOp::create(rewriter, op.getLoc(), *start);
    rewriter.modifyOpInPlace(op, [&] { operand.set(index); });
    changed = true;
  }
  return success(changed);
}

/// slice(x, starts) -> x, when the slice is as large as x.
static LogicalResult foldWholeSlice(DynamicSliceOp op,
                                    PatternRewriter &rewriter) {
  if (op.getType() != op.getSource().getType())
    return failure();
  rewriter.replaceOp(op, op.getSource());
  return success();
}

/// slice(constant, known starts) -> constant. A splat needs no starts.
static LogicalResult foldConstantSlice(DynamicSliceOp op,
                                       PatternRewriter &rewriter) {
  DenseElementsAttr source = getConstant(op.getSource());
  if (!source || op.getType().getNumElements() == 0)
    return failure();
  std::vector<char> block;
  if (source.isSplat()) {
    block = readSplat(source);
  } else {
    auto starts = Placement(op).getStarts();
    if (!starts || !isSmall(op.getType()))
      return failure();
    std::vector<char> whole = readElements(source);
    int64_t bytes = getElementBytes(source.getElementType());
    forEachBlockRow(source.getType().getShape(), op.getSizes(), *starts,
                    [&](int64_t inWhole, int64_t, int64_t length) {
                      llvm::append_range(block,
                                         ArrayRef(whole).slice(inWhole * bytes,
                                                               length * bytes));
                    });
  }
  rewriter.replaceOp(op,
                     buildConstant(rewriter, op.getLoc(), op.getType(), block));
  return success();
}

/// slice(update(x, u)) -> slice(u), when the slice lies inside the update.
static LogicalResult foldSliceOfUpdate(DynamicSliceOp op,
                                       PatternRewriter &rewriter) {
  auto update = op.getSource().getDefiningOp<DynamicUpdateSliceOp>();
  if (!update || !update.getUpdate().getType().hasStaticShape())
    return failure();
  Placement read(op), written(update);
  SmallVector<int64_t> offsets;
  for (auto [d, size] : llvm::enumerate(op.getSizes())) {
    int64_t slack = written.block.getDimSize(d) - size;
    // Equal starts clamp alike only if the sizes are equal too.
    if (slack == 0 && read.starts[d] == written.starts[d]) {
      offsets.push_back(0);
      continue;
    }
    std::optional<int64_t> from = read.getStart(d), to = written.getStart(d);
    if (!from || !to || *from < *to || *from - *to > slack)
      return failure();
    offsets.push_back(*from - *to);
  }
  SmallVector<Value> starts;
  for (int64_t offset : offsets)
    starts.push_back(
        arith::ConstantIndexOp::create(rewriter, op.getLoc(), offset));
  rewriter.replaceOpWithNewOp<DynamicSliceOp>(op, update.getUpdate(), starts,
                                              op.getSizes());
  return success();
}

/// update(x, u) -> u, when u is as large as x.
static LogicalResult foldWholeUpdate(DynamicUpdateSliceOp op,
                                     PatternRewriter &rewriter) {
  if (op.getUpdate().getType() != op.getType() ||
      !op.getType().hasStaticShape())
    return failure();
  rewriter.replaceOp(op, op.getUpdate());
  return success();
}

/// update(x, u) -> x, when u is empty or was sliced from that very place.
static LogicalResult foldIdleUpdate(DynamicUpdateSliceOp op,
                                    PatternRewriter &rewriter) {
  auto slice = op.getUpdate().getDefiningOp<DynamicSliceOp>();
  bool writesBack = slice && slice.getSource() == op.getDest() &&
                    Placement(slice) == Placement(op);
  if (!writesBack &&
      !llvm::is_contained(op.getUpdate().getType().getShape(), 0))
    return failure();
  rewriter.replaceOp(op, op.getDest());
  return success();
}

/// update(update(x, u), v) -> update(x, v), when v covers u. If the inner
/// update had other uses, x would live longer and need a copy.
static LogicalResult skipOverwrittenUpdate(DynamicUpdateSliceOp op,
                                           PatternRewriter &rewriter) {
  auto inner = op.getDest().getDefiningOp<DynamicUpdateSliceOp>();
  if (!inner || !inner->hasOneUse() || Placement(inner) != Placement(op))
    return failure();
  rewriter.modifyOpInPlace(
      op, [&] { op.getDestMutable().assign(inner.getDest()); });
  return success();
}

/// update(constant, constant, known starts) -> constant.
static LogicalResult foldConstantUpdate(DynamicUpdateSliceOp op,
                                        PatternRewriter &rewriter) {
  DenseElementsAttr dest = getConstant(op.getDest());
  DenseElementsAttr update = getConstant(op.getUpdate());
  auto starts = Placement(op).getStarts();
  if (!dest || !update || update.empty() || !starts || !isSmall(op.getType()))
    return failure();
  std::vector<char> whole = readElements(dest), block = readElements(update);
  int64_t bytes = getElementBytes(dest.getElementType());
  forEachBlockRow(op.getType().getShape(), update.getType().getShape(), *starts,
                  [&](int64_t inWhole, int64_t inBlock, int64_t length) {
                    std::copy_n(&block[inBlock * bytes], length * bytes,
                                &whole[inWhole * bytes]);
                  });
  rewriter.replaceOp(op,
                     buildConstant(rewriter, op.getLoc(), op.getType(), whole));
  return success();
}

static ElementConversion getConversion(ConvertOp op) {
  return {op.getSource().getType().getElementType(),
          op.getType().getElementType(), op.getTruncate(), op.getSaturate()};
}

/// Whether elements of `type` are the integers that it stores.
static bool isPlainInteger(Type type) {
  return isa<IntegerType, quant::AnyQuantizedType>(type);
}

/// Whether every element keeps its value.
static bool isLossless(const ElementConversion &conversion) {
  auto [from, to, truncate, saturate] = conversion;
  auto toFloat = dyn_cast<FloatType>(to);
  // The other floats also lack some of the numbers within their exponents.
  if (toFloat && from != to &&
      !APFloat::semanticsHasInf(toFloat.getFloatSemantics()))
    return false;
  if (auto fromFloat = dyn_cast<FloatType>(from))
    return toFloat && !saturate &&
           APFloat::isRepresentableBy(fromFloat.getFloatSemantics(),
                                      toFloat.getFloatSemantics());
  if (!isPlainInteger(from))
    return false;
  IntegerRange source = getIntegerRange(from);
  if (toFloat)
    return source.max.getActiveBits() <= toFloat.getFPMantissaWidth();
  if (!isPlainInteger(to))
    return false;
  IntegerRange result = getIntegerRange(to);
  return llvm::APSInt::compareValues(result.min, source.min) <= 0 &&
         llvm::APSInt::compareValues(result.max, source.max) >= 0;
}

/// convert(x) -> a view of x, when it changes no bit.
static LogicalResult foldBitPreservingConvert(ConvertOp op,
                                              PatternRewriter &rewriter) {
  ElementConversion conversion = getConversion(op);
  auto [from, to, truncate, saturate] = conversion;
  bool keepsBits = from == to || (isPlainInteger(from) && isPlainInteger(to));
  if (!keepsBits || (saturate && !isLossless(conversion)) ||
      getStorageType(op.getSource().getType()) != getStorageType(op.getType()))
    return failure();
  Value result = op.getSource();
  if (from != to)
    result = castFromStorage(rewriter, op.getLoc(),
                             castToStorage(rewriter, op.getLoc(), result),
                             op.getType());
  rewriter.replaceOp(op, result);
  return success();
}

/// convert(convert(x)) -> convert(x), when the inner one loses nothing.
static LogicalResult skipLosslessConvert(ConvertOp op,
                                         PatternRewriter &rewriter) {
  auto inner = op.getSource().getDefiningOp<ConvertOp>();
  // What `truncate` clears depends on the type that it reads.
  if (!inner || op.getTruncate() || !isLossless(getConversion(inner)))
    return failure();
  ElementConversion outer = getConversion(op);
  // A float saturates on its way to an integer, where an integer would wrap.
  bool saturate = outer.saturate ||
                  (isPlainInteger(getConversion(inner).from) &&
                   isa<FloatType>(outer.from) && isPlainInteger(outer.to));
  rewriter.replaceOpWithNewOp<ConvertOp>(op, op.getType(), inner.getSource(),
                                         /*truncate=*/false, saturate);
  return success();
}

/// convert(constant) -> constant.
static LogicalResult foldConstantConvert(ConvertOp op,
                                         PatternRewriter &rewriter) {
  DenseElementsAttr source = getConstant(op.getSource());
  if (!source || source.empty() || !op.getType().hasStaticShape())
    return failure();
  ElementConversion conversion = getConversion(op);
  bool staysSplat = source.isSplat() &&
                    !isa<quant::UniformQuantizedPerAxisType>(conversion.from) &&
                    !isa<quant::UniformQuantizedPerAxisType>(conversion.to);
  if (!staysSplat && !isSmall(op.getType()))
    return failure();
  ShapedType computed = staysSplat ? op.getType().clone({1}) : op.getType();
  std::vector<char> result = makeBuffer(computed);
  conversion.applyToAll(
      (staysSplat ? readSplat(source) : readElements(source)).data(),
      result.data(), computed.getShape());
  rewriter.replaceOp(
      op, buildConstant(rewriter, op.getLoc(), op.getType(), result));
  return success();
}

void DynamicSliceOp::getCanonicalizationPatterns(RewritePatternSet &patterns,
                                                 MLIRContext *) {
  for (auto rewrite : {foldWholeSlice, foldConstantSlice, foldSliceOfUpdate,
                       clampKnownStarts<DynamicSliceOp>})
    patterns.add(rewrite);
}

void DynamicUpdateSliceOp::getCanonicalizationPatterns(
    RewritePatternSet &patterns, MLIRContext *) {
  for (auto rewrite :
       {foldWholeUpdate, foldIdleUpdate, skipOverwrittenUpdate,
        foldConstantUpdate, clampKnownStarts<DynamicUpdateSliceOp>})
    patterns.add(rewrite);
}

void ConvertOp::getCanonicalizationPatterns(RewritePatternSet &patterns,
                                            MLIRContext *) {
  for (auto rewrite :
       {foldBitPreservingConvert, skipLosslessConvert, foldConstantConvert})
    patterns.add(rewrite);
}
