// Converts the ops that make elements or move them without regard to data.

#include "Dialect/Pane/PaneOps.h"
#include "Dialect/StableHLO/Ops.h"
#include "Patterns.h"
#include "Utils/ScalarConvert.h"

namespace mlir::pane::stablehlo {

Value skipBroadcasts(Value tensor) {
  while (auto broadcast = tensor.getDefiningOp<BroadcastInDimOp>())
    tensor = broadcast.getInput();
  return tensor;
}

SplatElementsAttr findSplat(Value tensor) {
  auto constant = tensor.getDefiningOp<ConstantOp>();
  return constant ? dyn_cast<SplatElementsAttr>(constant.getValue()) : nullptr;
}

/// The result of `op`, with `sizes`.
static SizedType getResult(Operation *op, const Sizes &sizes) {
  return {sizes, getTensorType(op->getResult(0)).getElementType()};
}

/// The sizes that `op` states. Each `?` needs an entry in `derived`.
static SizedType getStatedResult(CoreBuilder &b, Operation *op,
                                 const DenseMap<int64_t, Size> &derived) {
  Sizes sizes;
  for (auto [d, size] : llvm::enumerate(getShape(op->getResult(0)))) {
    if (size < 0 && !derived.contains(d))
      b.require(b.constant(b.getI1Type(), 0),
                "the size of dimension " + Twine(d) +
                    " must follow from the shapes of the inputs");
    sizes.push_back(size < 0 ? derived.lookup_or(d, Size(1)) : size);
  }
  return getResult(op, sizes);
}

static Value lowerConstant(CoreBuilder &b, ConstantOp op) {
  auto elements = cast<DenseElementsAttr>(op.getValue());
  return b.constantTensor(op.getType().clone(elements.getType().getShape()),
                          elements);
}

static Value buildIota(CoreBuilder &b, const SizedType &type, int64_t dim) {
  Type element = type.element;
  bool isShort = llvm::isInt<32>(type.sizes[dim].getNumber());
  Type counter = b.getIntegerType(isShort ? 32 : 64);
  if (element.isInteger() && !element.isInteger(1))
    counter = getStorageType(element);
  return b.generate(type, [&](ValueRange position) {
    Value count = b.make<arith::IndexCastOp>(counter, position[dim]);
    return buildScalarConvert(b, b.getLoc(), count, counter, element,
                              {.indices = Values(position)});
  });
}

static Value lowerIota(CoreBuilder &b, IotaOp op) {
  return buildIota(b, getStatedResult(b, op, DenseMap<int64_t, Size>()),
                   op.getIotaDimension());
}

static Value lowerDynamicIota(CoreBuilder &b, DynamicIotaOp op) {
  return buildIota(b, getResult(op, readSizes(op.getSizes())),
                   op.getIotaDimension());
}

static Value lowerDimensionSize(CoreBuilder &b, GetDimensionSizeOp op) {
  Size size = getSizes(op.getInput())[op.getDimension()];
  b.requireAtMost(size, INT32_MAX, "the size does not fit an i32");
  return b.fill(op.getType(), b.createOrFold<arith::IndexCastOp>(
                                  b.getI32Type(), Value(Index(b, size))));
}

/// Dimension i of `input` becomes dimension `dims[i]` of the result. Only a
/// size that is known to be 1 is repeated.
static Value broadcast(CoreBuilder &b, Value input, ArrayRef<int64_t> dims,
                       SizedType type) {
  SmallVector<AffineExpr> position;
  SmallVector<int64_t> longDims;
  for (auto [d, size] : llvm::zip(dims, getSizes(input))) {
    if (size != 1) {
      longDims.push_back(d);
      b.requireEqual(size, std::exchange(type.sizes[d], size),
                     "the operand and the result differ in the result's "
                     "dimension " +
                         Twine(d));
    }
    position.push_back(size == type.sizes[d] ? b.getAffineDimExpr(d)
                                             : b.getAffineConstantExpr(0));
  }
  if (longDims.size() + llvm::count(type.sizes, Size(1)) == type.sizes.size() &&
      llvm::is_sorted(longDims))
    return b.reshape(input, type);
  return b.rearrange(type, input, position);
}

/// The same, to the sizes that `op` states.
static Value broadcast(CoreBuilder &b, Operation *op, ArrayRef<int64_t> dims) {
  DenseMap<int64_t, Size> kept;
  for (auto [d, size] : llvm::zip(dims, getSizes(op->getOperand(0))))
    kept.try_emplace(d, size);
  return broadcast(b, op->getOperand(0), dims, getStatedResult(b, op, kept));
}

static Value lowerBroadcastInDim(CoreBuilder &b, BroadcastInDimOp op) {
  return broadcast(b, op, op.getBroadcastDimensions());
}

static Value lowerDynamicBroadcast(CoreBuilder &b, DynamicBroadcastInDimOp op) {
  return broadcast(b, op.getInput(), op.getBroadcastDimensions(),
                   getResult(op, readSizes(op.getSizes())));
}

static Value lowerBroadcast(CoreBuilder &b, BroadcastOp op) {
  Sizes sizes = op.getBroadcastSizes();
  auto dims =
      llvm::to_vector(llvm::seq<int64_t>(sizes.size(), op.getType().getRank()));
  sizes.append(getSizes(op.getInput()));
  return broadcast(b, op.getInput(), dims, getResult(op, sizes));
}

static Value lowerTranspose(CoreBuilder &b, TransposeOp op) {
  SmallVector<int64_t> dims(op.getPermutation().size());
  for (auto [to, from] : llvm::enumerate(op.getPermutation()))
    dims[from] = to;
  return broadcast(b, op, dims);
}

static Value lowerReshape(CoreBuilder &b, ReshapeOp op) {
  SmallVector<int64_t> others(op.getType().getShape());
  DenseMap<int64_t, Size> derived;
  if (op.getType().getNumDynamicDims() == 1 && !llvm::is_contained(others, 0)) {
    auto *unknown = llvm::find(others, ShapedType::kDynamic);
    *unknown = 1;
    Index count(b, countElements(b, getSizes(op.getInput())));
    derived.try_emplace(unknown - others.begin(),
                        (count / ShapedType::getNumElements(others)).toSize());
  }
  return b.reshape(op.getInput(), getStatedResult(b, op, derived));
}

static Value lowerDynamicReshape(CoreBuilder &b, DynamicReshapeOp op) {
  return b.reshape(op.getInput(), getResult(op, readSizes(op.getSizes())));
}

static Value lowerReverse(CoreBuilder &b, ReverseOp op) {
  SizedType type = getResult(op, getSizes(op.getInput()));
  ArrayRef<int64_t> flipped = op.getDimensions();
  // An indexing map cannot name a size that is known only at run time.
  if (llvm::any_of(flipped,
                   [&](int64_t d) { return !type.sizes[d].isStatic(); }))
    return b.generate(type, [&](ValueRange position) {
      Values at = position;
      for (int64_t d : flipped)
        at[d] = Index(b, type.sizes[d]) - 1 - at[d];
      return b.read(op.getInput(), at);
    });
  SmallVector<AffineExpr> position;
  for (auto [d, size] : llvm::enumerate(type.sizes)) {
    AffineExpr at = b.getAffineDimExpr(d);
    position.push_back(
        llvm::is_contained(flipped, d) ? size.getNumber() - 1 - at : at);
  }
  return b.rearrange(type, op.getInput(), position);
}

static Value lowerSlice(CoreBuilder &b, SliceOp op) {
  Sizes sizes;
  for (auto [d, start, limit, stride, whole] :
       llvm::enumerate(op.getStartIndices(), op.getLimitIndices(),
                       op.getStrides(), getSizes(op.getInput()))) {
    b.requireAtMost(limit, whole,
                    "the range exceeds the operand in dimension " + Twine(d));
    sizes.push_back(llvm::divideCeilSigned(limit - start, stride));
  }
  return b.slice(getResult(op, sizes), op.getInput(),
                 buildIndices(b, op.getStartIndices()), op.getStrides());
}

Size dilate(CoreBuilder &b, Size size, Size stride, size_t dim) {
  if (stride.isStatic()) {
    b.requireDilatable(size, stride.getNumber(), dim);
  } else {
    Index step(b, stride);
    b.require(b.both(step.isAtLeast(1),
                     (Index(b, WindowAxis::maxLength) / step).isAtLeast(size)),
              "the gaps in dimension " + Twine(dim) +
                  " are negative, or pass the limit of 2^60");
  }
  return b.getSpan(size, stride);
}

Value buildPad(CoreBuilder &b, Value input, Value padding, const Sizes &lows,
               const Sizes &highs, const Sizes &strides) {
  SizedType type = SizedType::of(input);
  Values starts;
  bool changes = false;
  for (auto [d, size, low, high, stride] :
       llvm::enumerate(type.sizes, lows, highs, strides)) {
    changes |= low != 0 || high != 0 || stride != 1;
    starts.push_back(Index(b, low));
    Size span = dilate(b, size, stride, d);
    Index padded = Index(b, span) + low + high;
    size = span.isStatic() && low.isStatic() && high.isStatic()
               ? padded.toSize()
               : Size(Value(padded));
  }
  if (!changes)
    return input;
  return b.spread(type, input, starts, strides,
                  [&](ValueRange) { return padding; });
}

static Sizes toStrides(CoreBuilder &b, Sizes gaps) {
  for (Size &gap : gaps)
    gap = gap.isStatic() ? Size(gap.getNumber() + 1)
                         : Size(Value(Index(b, gap) + 1));
  return gaps;
}

static Value lowerPad(CoreBuilder &b, PadOp op) {
  return buildPad(b, op.getInput(), b.read(op.getPaddingValue()),
                  op.getEdgePaddingLow(), op.getEdgePaddingHigh(),
                  toStrides(b, op.getInteriorPadding()));
}

static Value lowerDynamicPad(CoreBuilder &b, DynamicPadOp op) {
  return buildPad(b, op.getInput(), b.read(op.getPaddingValue()),
                  readSizes(op.getLow()), readSizes(op.getHigh()),
                  toStrides(b, readSizes(op.getInterior())));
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
  addLowering(patterns, lowerDynamicIota);
  addLowering(patterns, lowerDimensionSize);
  addLowering(patterns, lowerBroadcastInDim);
  addLowering(patterns, lowerDynamicBroadcast);
  addLowering(patterns, lowerBroadcast);
  addLowering(patterns, lowerTranspose);
  addLowering(patterns, lowerReshape);
  addLowering(patterns, lowerDynamicReshape);
  addLowering(patterns, lowerReverse);
  addLowering(patterns, lowerSlice);
  addLowering(patterns, lowerPad);
  addLowering(patterns, lowerDynamicPad);
  addLowering(patterns, lowerConcatenate);
  addLowering(patterns, lowerDynamicSlice);
  addLowering(patterns, lowerDynamicUpdate);
}

} // namespace mlir::pane::stablehlo
