// The checks that several shape rules share.

#include "Rules.h"
#include "Utils/Types.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::stablehlo;

/// An op that moves axes also moves a quantized axis, and so changes the type.
static bool areCompatibleElements(Type a, Type b) {
  return a == b || (isa<quant::UniformQuantizedPerAxisType>(a) &&
                    isa<quant::UniformQuantizedPerAxisType>(b) &&
                    getStorageType(a) == getStorageType(b));
}

bool stablehlo::areCompatible(TypeRange a, TypeRange b) {
  return llvm::equal(a, b, [](Type x, Type y) {
    if (isa<TupleType>(x) && isa<TupleType>(y))
      return areCompatible(cast<TupleType>(x).getTypes(),
                           cast<TupleType>(y).getTypes());
    return succeeded(verifyCompatibleShape(x, y)) &&
           areCompatibleElements(getElementTypeOrSelf(x),
                                 getElementTypeOrSelf(y));
  });
}

LogicalResult stablehlo::verifyShapeRule(Operation *op) {
  SmallVector<Type> types;
  if (failed(cast<ShapeRule>(op).inferTypes(types)))
    return failure();
  if (!areCompatible(types, op->getResultTypes()))
    return op->emitOpError() << "gives (" << types << "), but is declared to "
                             << "give (" << op->getResultTypes() << ")";
  return success();
}

LogicalResult stablehlo::verifyDims(Operation *op, StringRef name,
                                    ArrayRef<int64_t> dims, int64_t rank) {
  for (auto [i, dim] : llvm::enumerate(dims)) {
    if (dim < 0 || dim >= rank)
      return op->emitOpError() << name << " names dimension " << dim
                               << ", but the rank is " << rank;
    if (llvm::is_contained(dims.take_front(i), dim))
      return op->emitOpError()
             << name << " names dimension " << dim << " twice";
  }
  return success();
}

LogicalResult stablehlo::verifyCount(Operation *op, StringRef name,
                                     size_t count, int64_t rank) {
  if (static_cast<int64_t>(count) == rank)
    return success();
  return op->emitOpError() << "has " << count << " " << name
                           << ", but the operand has rank " << rank;
}

LogicalResult stablehlo::verifyType(Operation *op, const Twine &name,
                                    Value tensor, Type expected) {
  if (succeeded(verifyCompatibleShape(tensor.getType(), expected)) &&
      getElementTypeOrSelf(tensor) == getElementTypeOrSelf(expected))
    return success();
  return op->emitOpError() << name << " is a " << tensor.getType()
                           << ", but must be a " << expected;
}

LogicalResult stablehlo::verifyFits(Operation *op, StringRef block,
                                    ArrayRef<int64_t> sizes,
                                    RankedTensorType whole) {
  if (failed(verifyCount(op, (block + " sizes").str(), sizes.size(),
                         whole.getRank())))
    return failure();
  for (auto [d, size, limit] : llvm::enumerate(sizes, whole.getShape()))
    if (ShapedType::isStatic(limit) && size > limit)
      return op->emitOpError() << block << " size " << size << " in dimension "
                               << d << " exceeds the operand's size " << limit;
  return success();
}

LogicalResult stablehlo::verifySliceSizes(Operation *op,
                                          ArrayRef<int64_t> sizes) {
  for (auto [d, size] : llvm::enumerate(sizes))
    if (size < 0)
      return op->emitOpError() << "slice size " << size << " in dimension " << d
                               << " is negative";
  return success();
}

SmallVector<int64_t> stablehlo::getOtherDims(int64_t rank,
                                             ArrayRef<int64_t> dims) {
  return llvm::filter_to_vector(
      llvm::seq(rank), [&](int64_t d) { return !llvm::is_contained(dims, d); });
}
