// Shape rules of the ops that take their sizes as operands.

#include "Rules.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::stablehlo;

MutableArrayRef<OpOperand> stablehlo::getSizeOperands(Operation *op) {
  return op->getOpOperands().take_back(
      TypeSwitch<Operation *, unsigned>(op)
          .Case<DynamicIotaOp, DynamicBroadcastInDimOp, DynamicReshapeOp,
                DynamicGatherOp>([](auto) { return 1; })
          .Case<RealDynamicSliceOp, DynamicPadOp>([](auto) { return 3; })
          .Case([](DynamicReduceWindowOp) { return 5; })
          .Default([](auto) { return 0; }));
}

FailureOr<SmallVector<int64_t>> stablehlo::readKnown(Operation *op,
                                                     StringRef name, Value list,
                                                     ArrayRef<int64_t> shape) {
  if (failed(verifyType(op, "the list of " + name, list,
                        typeOf(list).clone(shape))))
    return failure();
  auto scalars = list.getDefiningOp<tensor::FromElementsOp>();
  if (!scalars || !typeOf(list).getElementType().isIndex())
    return SmallVector<int64_t>(typeOf(list).getNumElements(),
                                ShapedType::kDynamic);
  return llvm::map_to_vector(scalars.getElements(), [](Value scalar) {
    return getConstantIntValue(scalar).value_or(ShapedType::kDynamic);
  });
}

FailureOr<SmallVector<int64_t>>
stablehlo::readKnownSizes(Operation *op, Value list, int64_t rank) {
  auto sizes = readKnown(op, "sizes", list, rank);
  for (int64_t size : sizes.value_or(SmallVector<int64_t>()))
    if (size < 0 && ShapedType::isStatic(size))
      return op->emitOpError() << "size " << size << " is negative";
  return sizes;
}

LogicalResult DynamicIotaOp::inferTypes(SmallVectorImpl<Type> &types) {
  auto sizes = readKnownSizes(*this, getSizes(), getType().getRank());
  if (failed(sizes))
    return failure();
  types.push_back(getType().clone(*sizes));
  return verifyDims(*this, "dim", getIotaDimension(), getType().getRank());
}

LogicalResult
DynamicBroadcastInDimOp::inferTypes(SmallVectorImpl<Type> &types) {
  RankedTensorType input = getInput().getType();
  ArrayRef<int64_t> dims = getBroadcastDimensions();
  auto sizes = readKnownSizes(*this, getSizes(), getType().getRank());
  if (failed(sizes) ||
      failed(verifyCount(*this, "dims", dims.size(), input.getRank())) ||
      failed(verifyDims(*this, "dims", dims, getType().getRank())))
    return failure();
  for (auto [size, d] : llvm::zip(input.getShape(), dims))
    if (size != 1 && size != (*sizes)[d] &&
        ShapedType::isStaticShape({size, (*sizes)[d]}))
      return emitOpError() << "cannot broadcast " << size << " elements to the "
                           << (*sizes)[d] << " of dimension " << d;
  types.push_back(input.clone(*sizes));
  return success();
}

LogicalResult DynamicReshapeOp::inferTypes(SmallVectorImpl<Type> &types) {
  auto sizes = readKnownSizes(*this, getSizes(), getType().getRank());
  return failed(sizes) ? failure()
                       : inferReshape(*this, getType().clone(*sizes), types);
}

LogicalResult RealDynamicSliceOp::inferTypes(SmallVectorImpl<Type> &types) {
  RankedTensorType input = getInput().getType();
  for (auto [name, list] : {std::pair{"starts", getStarts()},
                            {"limits", getLimits()},
                            {"strides", getStrides()}})
    if (failed(verifyType(*this, "the list of " + Twine(name), list,
                          typeOf(getStarts()).clone({input.getRank()}))))
      return failure();
  if (getType().getElementType() != input.getElementType())
    return emitOpError() << "cannot change the type of its elements";
  types.push_back(
      input.clone(SmallVector<int64_t>(input.getRank(), ShapedType::kDynamic)));
  return success();
}

LogicalResult DynamicPadOp::inferTypes(SmallVectorImpl<Type> &types) {
  SmallVector<SmallVector<int64_t>, 3> paddings;
  for (OpOperand &list : getSizeOperands(*this)) {
    auto known =
        readKnown(*this, "paddings", list.get(), typeOf(getInput()).getRank());
    if (failed(known))
      return failure();
    paddings.push_back(*known);
  }
  return inferPad(*this, paddings[0], paddings[1], paddings[2], types);
}
