// Element types, and the signless types that store them.

#include "Utils/Types.h"
#include "Support/Formats.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

using pane::ElementFormat;

static bool isStoredInteger(Type type) {
  auto integer = dyn_cast<IntegerType>(type);
  return integer && llvm::any_of(ElementFormat::getAll(), [&](auto &format) {
           return format.kind == ElementFormat::Signed &&
                  format.bits == integer.getWidth();
         });
}

static bool isStoredFloat(Type type) {
  auto real = dyn_cast<FloatType>(type);
  return real && llvm::any_of(ElementFormat::getAll(), [&](auto &format) {
           return format.semantics == &real.getFloatSemantics();
         });
}

bool pane::isElementType(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return isa<Float32Type, Float64Type>(complex.getElementType());
  if (auto any = dyn_cast<quant::AnyQuantizedType>(type))
    return isStoredInteger(any.getStorageType());
  if (isa<quant::UniformQuantizedType, quant::UniformQuantizedPerAxisType>(
          type)) {
    auto uniform = cast<quant::QuantizedType>(type);
    return isStoredInteger(uniform.getStorageType()) &&
           isStoredFloat(uniform.getExpressedType()) &&
           !isIrregularFloat(uniform.getExpressedType());
  }
  return type.isSignlessInteger(1) || isStoredInteger(type) ||
         isStoredFloat(type);
}

bool pane::lacksNaNOrZero(Type type) {
  auto real = dyn_cast<FloatType>(type);
  return real && lacksNaNOrZero(real.getFloatSemantics());
}

bool pane::isIrregularFloat(Type type) {
  auto real = dyn_cast<FloatType>(type);
  return real &&
         (lacksNaNOrZero(type) || !hasNegativeZero(real.getFloatSemantics()));
}

bool pane::isStartType(Type type) {
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    return tensor.getRank() == 0 && isStoredInteger(tensor.getElementType());
  return type.isIndex() || isStoredInteger(type);
}

bool pane::isUnsigned(Type type) {
  type = getElementTypeOrSelf(type);
  if (auto quantized = dyn_cast<quant::QuantizedType>(type))
    return !quantized.isSigned();
  return type.isUnsignedInteger() || type.isInteger(1);
}

Type pane::getStorageType(Type type) {
  if (auto tensor = dyn_cast<TensorType>(type))
    return tensor.clone(getStorageType(tensor.getElementType()));
  if (auto quantized = dyn_cast<quant::QuantizedType>(type))
    type = quantized.getStorageType();
  if (auto integer = dyn_cast<IntegerType>(type))
    return IntegerType::get(type.getContext(), integer.getWidth());
  return type;
}

int64_t pane::getElementBytes(Type element) {
  if (auto complex = dyn_cast<ComplexType>(element))
    return 2 * getElementBytes(complex.getElementType());
  if (element.isIndex())
    return sizeof(int64_t);
  return llvm::divideCeil(getStorageType(element).getIntOrFloatBitWidth(), 8);
}

static Value castBetween(OpBuilder &builder, Location loc, Value tensor,
                         Type type) {
  if (tensor.getType() == type)
    return tensor;
  Operation *producer = tensor.getDefiningOp();
  if (pane::isStorageCast(producer) &&
      producer->getOperand(0).getType() == type)
    return producer->getOperand(0);
  if (isa<quant::QuantizedType>(getElementTypeOrSelf(tensor)) ||
      isa<quant::QuantizedType>(getElementTypeOrSelf(type)))
    return quant::StorageCastOp::create(builder, loc, type, tensor);
  return tensor::BitcastOp::create(builder, loc, type, tensor);
}

int64_t pane::getStaticBytes(ShapedType type) {
  return type.getNumElements() * getElementBytes(type.getElementType());
}

bool pane::isDynamicTensor(Type type) {
  auto tensor = dyn_cast<TensorType>(type);
  return tensor && !tensor.hasStaticShape();
}

Value pane::castToStorage(OpBuilder &builder, Location loc, Value tensor) {
  return castBetween(builder, loc, tensor, getStorageType(tensor.getType()));
}

Value pane::castFromStorage(OpBuilder &builder, Location loc, Value tensor,
                            Type type) {
  return castBetween(builder, loc, tensor, type);
}

bool pane::isStorageCast(Operation *op) {
  return isa_and_nonnull<tensor::BitcastOp, quant::StorageCastOp>(op) &&
         getStorageType(op->getOperand(0).getType()) ==
             getStorageType(op->getResult(0).getType());
}

Value pane::skipStorageCasts(Value tensor) {
  while (isStorageCast(tensor.getDefiningOp()))
    tensor = tensor.getDefiningOp()->getOperand(0);
  return tensor;
}
