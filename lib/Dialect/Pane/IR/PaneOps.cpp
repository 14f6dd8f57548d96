// Shape rules and verifiers. Labels such as (S1) are those of
// docs/semantics.md.

#include "Dialect/Pane/PaneOps.h"
#include "Utils/Builders.h"
#include "Utils/TypeLimits.h"
#include "Utils/WindowAttributes.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::pane;

/// The rules that a slice and an update share; `block` says which this is.
static LogicalResult verifyBlock(Operation *op, RankedTensorType whole,
                                 size_t startCount, ArrayRef<int64_t> sizes,
                                 StringRef block) {
  size_t rank = whole.getRank();
  if (startCount != rank) // (S1)
    return op->emitOpError() << "has " << startCount
                             << " starts, but the operand has rank " << rank;
  if (sizes.size() != rank) // (S2)
    return op->emitOpError() << block << " has rank " << sizes.size()
                             << ", but the operand has rank " << rank;
  for (auto [d, size, limit] : llvm::enumerate(sizes, whole.getShape()))
    if (ShapedType::isStatic(limit) && size > limit) // (S3)
      return op->emitOpError() << block << " size " << size << " in dimension "
                               << d << " exceeds the operand's size " << limit;
  // (S4): a block would need other scales at each start.
  if (auto perAxis = dyn_cast<quant::UniformQuantizedPerAxisType>(
          whole.getElementType())) {
    size_t axis = perAxis.getQuantizedDimension();
    if (axis < rank &&
        failed(verifyCompatibleDims({sizes[axis], whole.getDimSize(axis)})))
      return op->emitOpError()
             << block << " size " << sizes[axis] << " in dimension " << axis
             << " must cover all of that quantized axis";
  }
  return success();
}

LogicalResult DynamicSliceOp::inferReturnTypes(MLIRContext *,
                                               std::optional<Location> loc,
                                               Adaptor adaptor,
                                               SmallVectorImpl<Type> &types) {
  for (auto [d, size] : llvm::enumerate(adaptor.getSizes()))
    if (size < 0) // (S3)
      return emitOptionalError(loc, "slice size ", size, " in dimension ", d,
                               " is negative");
  types.push_back(RankedTensorType::get(
      adaptor.getSizes(), getElementTypeOrSelf(adaptor.getSource())));
  return success();
}

LogicalResult DynamicSliceOp::verify() {
  return verifyBlock(*this, getSource().getType(), getStarts().size(),
                     getSizes(), "slice");
}

LogicalResult DynamicUpdateSliceOp::verify() {
  RankedTensorType update = getUpdate().getType();
  if (update.getElementType() != getType().getElementType()) // (S5)
    return emitOpError() << "update has elements of type "
                         << update.getElementType() << ", but the operand has "
                         << getType().getElementType();
  return verifyBlock(*this, getType(), getStarts().size(), update.getShape(),
                     "update");
}

LogicalResult ConvertOp::verify() {
  auto fail = [&] { return emitOpError(); };
  return failure(failed(checkQuantizedAxis(fail, getSource().getType())) ||
                 failed(checkQuantizedAxis(fail, getType())));
}

void ReduceWindowOp::build(OpBuilder &builder, OperationState &state,
                           TypeRange resultElementTypes, ValueRange inputs,
                           ValueRange inits, ArrayRef<WindowAxis> axes,
                           bool associative) {
  auto window = WindowAttributes::get(builder, axes);
  SmallVector<int64_t> shape =
      *window.countWindows(getShape(inputs.front()), state.location);
  SmallVector<Type> types;
  for (Type element : resultElementTypes)
    types.push_back(RankedTensorType::get(shape, element));
  build(builder, state, types, inputs, inits, window.sizes, window.strides,
        window.baseDilations, window.windowDilations, window.padding,
        associative ? builder.getUnitAttr() : nullptr);
}

SmallVector<WindowAxis> ReduceWindowOp::getAxes() {
  return *WindowAttributes::of(*this).readAxes(getInputShape().size(),
                                               std::nullopt);
}

ArrayRef<int64_t> ReduceWindowOp::getInputShape() {
  return getShape(getInputs().front());
}

ArrayRef<int64_t> ReduceWindowOp::getResultShape() {
  return getShape(getResult(0));
}

LogicalResult ReduceWindowOp::inferReturnTypes(MLIRContext *context,
                                               std::optional<Location> loc,
                                               Adaptor adaptor,
                                               SmallVectorImpl<Type> &types) {
  if (adaptor.getInputs().empty()) // (W1)
    return emitOptionalError(loc, "a window needs at least one input");
  auto shape = WindowAttributes::of(adaptor).countWindows(
      getShape(adaptor.getInputs().front()), loc);
  if (failed(shape))
    return failure();
  for (auto [input, init] :
       llvm::zip(adaptor.getInputs(), adaptor.getInits())) {
    Type element = getElementTypeOrSelf(input);
    Type accumulator = init.getType();
    if (getStorageType(element) == accumulator)
      accumulator = element;
    else if (element.isUnsignedInteger() && accumulator.isInteger())
      accumulator = IntegerType::get(
          context, accumulator.getIntOrFloatBitWidth(), IntegerType::Unsigned);
    types.push_back(RankedTensorType::get(*shape, accumulator));
  }
  return success();
}

/// The region is signless, so a result may have either signedness. (W7)
bool ReduceWindowOp::isCompatibleReturnTypes(TypeRange inferred,
                                             TypeRange actual) {
  return llvm::equal(inferred, actual, [](Type a, Type b) {
    return succeeded(verifyCompatibleShape(a, b)) &&
           getStorageType(getElementTypeOrSelf(a)) ==
               getStorageType(getElementTypeOrSelf(b));
  });
}

/// Whether a reducer on `to` may take elements of `from`.
static bool widens(Type from, Type to) {
  if (getStorageType(from) == to)
    return true;
  bool sameKind = (isa<IntegerType>(from) && to.isSignlessInteger()) ||
                  (isa<FloatType>(from) && isa<FloatType>(to)) ||
                  (isa<ComplexType>(from) && isa<ComplexType>(to));
  auto countBits = [](Type type) -> int64_t {
    return type.isIntOrFloat() ? type.getIntOrFloatBitWidth()
                               : 8 * getElementBytes(type);
  };
  return sameKind && !to.isInteger(1) && countBits(from) <= countBits(to);
}

LogicalResult ReduceWindowOp::verify() {
  if (getInputs().size() + getInits().size() != getNumOperands()) // (W1)
    return emitOpError() << "needs one init for each input, but has "
                         << getNumOperands() << " operands";
  for (auto [i, input, init] : llvm::enumerate(getInputs(), getInits())) {
    Type first = getInputs().front().getType();
    if (failed(verifyCompatibleShape(input.getType(), first))) // (W2)
      return emitOpError() << "input " << i << " is a " << input.getType()
                           << ", which differs in shape from " << first;
    Type element = getElementTypeOrSelf(input);
    if (!widens(element, init.getType())) // (W8)
      return emitOpError() << "init " << i << " has type " << init.getType()
                           << ", which is not the signless type of " << element
                           << " or a wider one of its kind";
  }
  return success();
}

LogicalResult ReduceWindowOp::verifyRegions() {
  return verifyReducer(*this, getInits().getTypes(),
                       YieldOp::getOperationName());
}
