// One known element of any type, and what pane.convert makes of it.

#ifndef PANE_UTILS_ELEMENT_H
#define PANE_UTILS_ELEMENT_H

#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APSInt.h"

namespace mlir::pane {

/// The bits of an element, zero-extended. Its type is kept elsewhere.
struct Element {
  uint64_t bits = 0;
  uint64_t imaginaryBits = 0;

  static Element of(bool value) { return {value}; }
  static Element of(const APInt &value) { return {value.getZExtValue()}; }
  static Element of(const APFloat &value) { return of(value.bitcastToAPInt()); }
  static Element of(const APFloat &real, const APFloat &imaginary) {
    return {of(real).bits, of(imaginary).bits};
  }
  /// The value of a scalar constant.
  static std::optional<Element> of(Attribute constant);

  APInt asInteger(unsigned width) const { return {width, bits}; }
  APFloat asFloat(const llvm::fltSemantics &semantics) const {
    return {semantics, asInteger(APFloat::getSizeInBits(semantics))};
  }
  Element getImaginary() const { return {imaginaryBits}; }
};

/// How the elements of one type lie in a buffer.
class ElementLayout {
public:
  explicit ElementLayout(Type element);

  Element load(const char *buffer, int64_t index) const;
  void store(char *buffer, int64_t index, Element element) const;

  int64_t bytes;

private:
  int64_t partBytes;
  bool isBoolean;
  /// The bits that count, if there are fewer than a byte has.
  uint64_t mask = ~uint64_t{0};
};

/// Writes the elements of `constant` to `buffer`, in row-major order.
void storeConstant(DenseElementsAttr constant, char *buffer);

struct IntegerRange {
  llvm::APSInt min, max;
};

/// The values that an integer or quantized type stores.
IntegerRange getIntegerRange(Type type);

/// `type` if it is quantized with scales and zero points, or else null.
quant::QuantizedType asUniform(Type type);

struct Quantization {
  APFloat scale; ///< In the expressed type.
  int64_t zeroPoint;

  APFloat getFloatZeroPoint() const;
};

/// The parameters of a uniform type at index `channel` of its quantized axis.
Quantization getQuantization(quant::QuantizedType uniform, int64_t channel);

/// One kind of pane.convert.
struct ElementConversion {
  Type from, to;
  bool truncate = false;
  bool saturate = false;

  /// Converts the element at row-major `index` of a tensor of `shape`. Only a
  /// type quantized per axis needs those two.
  Element apply(Element element, ArrayRef<int64_t> shape = {},
                int64_t index = 0) const;
  void applyToAll(const char *source, char *result,
                  ArrayRef<int64_t> shape) const;
};

/// Clamps a start of type `type`, a scalar or rank-0 tensor, to 0 .. limit.
int64_t clampStart(Element start, Type type, int64_t limit);

/// Calls `visit(offset in the whole, offset in the block, length)`, in
/// elements, for each contiguous row of the block at `starts` in a tensor.
void forEachBlockRow(ArrayRef<int64_t> wholeShape, ArrayRef<int64_t> blockShape,
                     ArrayRef<int64_t> starts,
                     function_ref<void(int64_t, int64_t, int64_t)> visit);

/// Steps `position` through `shape` in row-major order. At the end, returns
/// false and leaves zeros.
inline bool advance(MutableArrayRef<int64_t> position,
                    ArrayRef<int64_t> shape) {
  for (size_t d = shape.size(); d-- > 0;) {
    if (++position[d] < shape[d])
      return true;
    position[d] = 0;
  }
  return false;
}

} // namespace mlir::pane

#endif // PANE_UTILS_ELEMENT_H
