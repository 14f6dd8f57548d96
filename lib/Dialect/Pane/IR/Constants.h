// Reads and makes the constant tensors that folds work on.

#ifndef PANE_LIB_DIALECT_PANE_IR_CONSTANTS_H
#define PANE_LIB_DIALECT_PANE_IR_CONSTANTS_H

#include "Utils/Element.h"
#include "Utils/Types.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

namespace mlir::pane {

/// A fold reads or makes no more elements than this, unless all are equal.
constexpr int64_t maxFoldedElements = 4096;

inline bool isSmall(Type type) {
  auto tensor = cast<RankedTensorType>(type);
  return tensor.hasStaticShape() &&
         llvm::all_of(tensor.getShape(),
                      [](int64_t size) { return size <= maxFoldedElements; }) &&
         tensor.getNumElements() <= maxFoldedElements;
}

/// The constant behind a tensor's storage casts, or null.
inline DenseElementsAttr getConstant(Value tensor) {
  DenseElementsAttr constant;
  matchPattern(skipStorageCasts(tensor), m_Constant(&constant));
  return constant;
}

/// Room for the elements of `type`, in row-major order.
inline std::vector<char> makeBuffer(ShapedType type) {
  return std::vector<char>(getStaticBytes(type));
}

inline std::vector<char> readElements(DenseElementsAttr constant) {
  std::vector<char> data = makeBuffer(constant.getType());
  storeConstant(constant, data.data());
  return data;
}

/// The one element of a splat.
inline std::vector<char> readSplat(DenseElementsAttr splat) {
  return readElements(splat.resizeSplat(splat.getType().clone({1})));
}

/// A tensor of `type` from all of its elements, or from one for a splat.
inline Value buildConstant(OpBuilder &builder, Location loc, Type type,
                           ArrayRef<char> data) {
  auto storage = cast<ShapedType>(getStorageType(type));
  DenseElementsAttr constant =
      storage.getElementType().isInteger(1)
          ? DenseElementsAttr::get(storage,
                                   ArrayRef<bool>(SmallVector<bool>(data)))
          : DenseElementsAttr::getFromRawBuffer(storage, data);
  return castFromStorage(
      builder, loc, arith::ConstantOp::create(builder, loc, constant), type);
}

} // namespace mlir::pane

#endif // PANE_LIB_DIALECT_PANE_IR_CONSTANTS_H
