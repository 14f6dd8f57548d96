// Shape rules of the ops that make and move elements.

#include "Rules.h"
#include "Support/Limits.h"
#include "Utils/Types.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::stablehlo;

static int64_t getBitWidth(Type element) {
  if (auto complex = dyn_cast<ComplexType>(element))
    return 2 * getBitWidth(complex.getElementType());
  return getStorageType(element).getIntOrFloatBitWidth();
}

LogicalResult BitcastConvertOp::inferTypes(SmallVectorImpl<Type> &types) {
  Type from = getInput().getType().getElementType();
  Type to = getType().getElementType();
  int64_t fromBits = getBitWidth(from), toBits = getBitWidth(to);
  if (from != to && (isa<ComplexType>(from) || isa<ComplexType>(to)))
    return emitOpError() << "cannot reinterpret " << from << " as " << to;
  if (!fromBits || !toBits ||
      std::max(fromBits, toBits) % std::min(fromBits, toBits))
    return emitOpError() << "neither of " << from << " and " << to
                         << " has a multiple of the other's bits";
  SmallVector<int64_t> shape(getInput().getType().getShape());
  if (fromBits > toBits)
    shape.push_back(fromBits / toBits);
  if (fromBits < toBits &&
      (shape.empty() ||
       failed(verifyCompatibleDims({shape.pop_back_val(), toBits / fromBits}))))
    return emitOpError() << "needs a last dimension of " << toBits / fromBits
                         << ", but the operand is a " << getInput().getType();
  types.push_back(RankedTensorType::get(shape, to));
  return success();
}

LogicalResult ConstantOp::inferTypes(SmallVectorImpl<Type> &types) {
  Type stored = getValue().getType();
  bool isStorage = isa<quant::QuantizedType>(getType().getElementType()) &&
                   getStorageType(stored) == getStorageType(getType());
  types.push_back(isStorage ? getType() : stored);
  return success();
}

LogicalResult IotaOp::inferTypes(SmallVectorImpl<Type> &types) {
  types.push_back(getType());
  return verifyDims(*this, "dim", getIotaDimension(), getType().getRank());
}

LogicalResult GetDimensionSizeOp::inferTypes(SmallVectorImpl<Type> &types) {
  types.push_back(
      RankedTensorType::get({}, IntegerType::get(getContext(), 32)));
  RankedTensorType input = getInput().getType();
  if (failed(verifyDims(*this, "dim", getDimension(), input.getRank())))
    return failure();
  if (int64_t size = input.getDimSize(getDimension()); size > INT32_MAX)
    return emitOpError() << "cannot give the size " << size << " as an i32";
  return success();
}

LogicalResult BroadcastInDimOp::inferTypes(SmallVectorImpl<Type> &types) {
  RankedTensorType input = getInput().getType();
  ArrayRef<int64_t> dims = getBroadcastDimensions();
  if (failed(verifyCount(*this, "dims", dims.size(), input.getRank())) ||
      failed(verifyDims(*this, "dims", dims, getType().getRank())))
    return failure();
  SmallVector<int64_t> shape(getType().getShape());
  for (auto [size, d] : llvm::zip(input.getShape(), dims))
    if (size != 1 || ShapedType::isDynamic(shape[d]))
      shape[d] = size;
  types.push_back(input.clone(shape));
  return success();
}

LogicalResult BroadcastOp::inferTypes(SmallVectorImpl<Type> &types) {
  SmallVector<int64_t> shape(getBroadcastSizes());
  for (int64_t size : shape)
    if (size < 0)
      return emitOpError() << "size " << size << " is negative";
  llvm::append_range(shape, getInput().getType().getShape());
  types.push_back(getInput().getType().clone(shape));
  return success();
}

/// The product of the sizes that are not `?`, saturated.
static uint64_t countKnown(ArrayRef<int64_t> shape) {
  uint64_t count = 1;
  for (int64_t size : shape)
    if (ShapedType::isStatic(size))
      count = llvm::SaturatingMultiply<uint64_t>(count, size);
  return count;
}

LogicalResult stablehlo::inferReshape(Operation *op, RankedTensorType result,
                                      SmallVectorImpl<Type> &types) {
  RankedTensorType input = typeOf(op->getOperand(0));
  if (input.hasStaticShape() && result.hasStaticShape() &&
      countKnown(result.getShape()) != countKnown(input.getShape()))
    return op->emitOpError()
           << "cannot reshape the " << countKnown(input.getShape())
           << " elements of " << input << " to " << result;
  types.push_back(input.clone(result.getShape()));
  return success();
}

LogicalResult ReshapeOp::inferTypes(SmallVectorImpl<Type> &types) {
  RankedTensorType input = getInput().getType();
  SmallVector<int64_t> shape(getType().getShape());
  uint64_t count = countKnown(input.getShape()), known = countKnown(shape);
  if (input.hasStaticShape() && getType().getNumDynamicDims() == 1 && known)
    llvm::replace(
        shape, ShapedType::kDynamic,
        static_cast<int64_t>(std::min<uint64_t>(count, INT64_MAX) / known));
  return inferReshape(*this, getType().clone(shape), types);
}

LogicalResult TransposeOp::inferTypes(SmallVectorImpl<Type> &types) {
  RankedTensorType input = getInput().getType();
  ArrayRef<int64_t> dims = getPermutation();
  if (failed(verifyCount(*this, "dims", dims.size(), input.getRank())) ||
      failed(verifyDims(*this, "dims", dims, input.getRank())))
    return failure();
  types.push_back(input.clone(llvm::map_to_vector(
      dims, [&](int64_t d) { return input.getDimSize(d); })));
  return success();
}

LogicalResult ReverseOp::inferTypes(SmallVectorImpl<Type> &types) {
  types.push_back(getInput().getType());
  return verifyDims(*this, "dims", getDimensions(),
                    getInput().getType().getRank());
}

LogicalResult SliceOp::inferTypes(SmallVectorImpl<Type> &types) {
  RankedTensorType input = getInput().getType();
  for (size_t count : {getStartIndices().size(), getLimitIndices().size(),
                       getStrides().size()})
    if (failed(verifyCount(*this, "ranges", count, input.getRank())))
      return failure();
  SmallVector<int64_t> shape;
  for (auto [d, start, limit, stride, size] :
       llvm::enumerate(getStartIndices(), getLimitIndices(), getStrides(),
                       input.getShape())) {
    int64_t room = ShapedType::isStatic(size) ? size : maxExtent;
    if (start < 0 || start > limit || limit > room)
      return emitOpError() << "range " << start << ":" << limit
                           << " in dimension " << d
                           << " is not within 0:" << room;
    if (stride < 1)
      return emitOpError() << "stride " << stride << " in dimension " << d
                           << " is not positive";
    shape.push_back(llvm::divideCeilSigned(limit - start, stride));
  }
  types.push_back(input.clone(shape));
  return success();
}

LogicalResult stablehlo::inferPad(Operation *op, ArrayRef<int64_t> lows,
                                  ArrayRef<int64_t> highs,
                                  ArrayRef<int64_t> interiors,
                                  SmallVectorImpl<Type> &types) {
  RankedTensorType input = typeOf(op->getOperand(0));
  for (size_t count : {lows.size(), highs.size(), interiors.size()})
    if (failed(verifyCount(op, "paddings", count, input.getRank())))
      return failure();
  if (failed(verifyType(op, "padding value", op->getOperand(1),
                        RankedTensorType::get({}, input.getElementType()))))
    return failure();
  auto orZero = [&](int64_t number) {
    return isa<PadOp>(op) || ShapedType::isStatic(number) ? number : 0;
  };
  SmallVector<int64_t> shape;
  for (auto [d, low, high, interior, size] :
       llvm::enumerate(lows, highs, interiors, input.getShape())) {
    if (orZero(interior) < 0)
      return op->emitOpError() << "interior padding " << interior
                               << " in dimension " << d << " is negative";
    // Padding is a window of one element over a dilated input.
    WindowAxis axis{.baseDilation =
                        std::min(orZero(interior), INT64_MAX - 1) + 1,
                    .low = orZero(low),
                    .high = orZero(high)};
    if (!axis.getResultSize(std::max<int64_t>(size, 0)))
      return op->emitOpError()
             << "padding in dimension " << d << " passes the limit of 2^60";
    if (ShapedType::isDynamicShape({low, high, interior, size})) {
      shape.push_back(ShapedType::kDynamic);
      continue;
    }
    shape.push_back(low + high + size + (size ? (size - 1) * interior : 0));
    if (shape.back() < 0)
      return op->emitOpError() << "padding leaves " << shape.back()
                               << " elements in dimension " << d;
  }
  types.push_back(input.clone(shape));
  return success();
}

LogicalResult PadOp::inferTypes(SmallVectorImpl<Type> &types) {
  return inferPad(*this, getEdgePaddingLow(), getEdgePaddingHigh(),
                  getInteriorPadding(), types);
}

LogicalResult ConcatenateOp::inferTypes(SmallVectorImpl<Type> &types) {
  if (getInputs().empty())
    return emitOpError() << "needs at least one operand";
  RankedTensorType first = typeOf(getInputs().front());
  int64_t dim = getDimension();
  if (failed(verifyDims(*this, "dim", dim, first.getRank())))
    return failure();
  SmallVector<int64_t> shape(first.getShape());
  std::optional<int64_t> total = 0;
  for (auto [i, input] : llvm::enumerate(getInputs())) {
    if (typeOf(input).getRank() == first.getRank())
      shape[dim] = typeOf(input).getDimSize(dim);
    if (failed(verifyType(*this, "operand " + Twine(i), input,
                          first.clone(shape))))
      return failure();
    total = ShapedType::isDynamicShape({*total, shape[dim]})
                ? ShapedType::kDynamic
                : llvm::checkedAdd(*total, shape[dim]);
    if (!total)
      return emitOpError() << "result's size overflows in dimension " << dim;
  }
  shape[dim] = *total;
  types.push_back(first.clone(shape));
  return success();
}

LogicalResult DynamicSliceOp::inferTypes(SmallVectorImpl<Type> &types) {
  RankedTensorType input = getInput().getType();
  if (failed(
          verifyCount(*this, "starts", getStarts().size(), input.getRank())) ||
      failed(verifySliceSizes(*this, getSliceSizes())) ||
      failed(verifyFits(*this, "slice", getSliceSizes(), input)))
    return failure();
  types.push_back(input.clone(getSliceSizes()));
  return success();
}

LogicalResult DynamicUpdateSliceOp::inferTypes(SmallVectorImpl<Type> &types) {
  RankedTensorType input = getInput().getType();
  ArrayRef<int64_t> sizes = getUpdate().getType().getShape();
  types.push_back(input);
  return failure(
      failed(
          verifyCount(*this, "starts", getStarts().size(), input.getRank())) ||
      failed(verifyFits(*this, "update", sizes, input)) ||
      failed(verifyType(*this, "update", getUpdate(), input.clone(sizes))));
}
