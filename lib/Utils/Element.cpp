// One known element of any type, and what pane.convert makes of it.

#include "Utils/Element.h"
#include "Support/Formats.h"
#include "Utils/Types.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"

#include <cstring>

using namespace mlir;
using namespace mlir::pane;
using llvm::APSInt;

static constexpr auto toNearest = APFloat::rmNearestTiesToEven;

std::optional<Element> Element::of(Attribute constant) {
  if (auto integer = dyn_cast<IntegerAttr>(constant))
    return of(integer.getValue());
  if (auto real = dyn_cast<FloatAttr>(constant))
    return of(real.getValue());
  if (auto parts = dyn_cast<ArrayAttr>(constant))
    return Element{of(parts[0])->bits, of(parts[1])->bits};
  return std::nullopt;
}

ElementLayout::ElementLayout(Type element)
    : bytes(getElementBytes(element)),
      partBytes(isa<ComplexType>(element) ? bytes / 2 : bytes),
      isBoolean(element.isInteger(1)) {
  if (bytes == 1 && !isBoolean)
    mask = llvm::maskTrailingOnes<uint64_t>(
        getStorageType(element).getIntOrFloatBitWidth());
}

Element ElementLayout::load(const char *buffer, int64_t index) const {
  Element element;
  const char *address = buffer + index * bytes;
  std::memcpy(&element.bits, address, partBytes);
  element.bits &= mask;
  if (partBytes != bytes)
    std::memcpy(&element.imaginaryBits, address + partBytes, partBytes);
  return isBoolean ? Element::of(element.bits != 0) : element;
}

void ElementLayout::store(char *buffer, int64_t index, Element element) const {
  char *address = buffer + index * bytes;
  std::memcpy(address, &element.bits, partBytes);
  if (partBytes != bytes)
    std::memcpy(address + partBytes, &element.imaginaryBits, partBytes);
}

void pane::storeConstant(DenseElementsAttr constant, char *buffer) {
  ElementLayout layout(constant.getElementType());
  const char *data = constant.getRawData().data();
  if (constant.getElementType().isInteger(1)) {
    for (auto [index, bit] : llvm::enumerate(constant.getValues<bool>()))
      layout.store(buffer, index, Element::of(static_cast<bool>(bit)));
    return;
  }
  for (int64_t index : llvm::seq(constant.getNumElements()))
    layout.store(buffer, index,
                 layout.load(data, constant.isSplat() ? 0 : index));
}

quant::QuantizedType pane::asUniform(Type type) {
  return isa<quant::UniformQuantizedType, quant::UniformQuantizedPerAxisType>(
             type)
             ? cast<quant::QuantizedType>(type)
             : nullptr;
}

static unsigned getStorageWidth(Type type) {
  return type.isIndex() ? 64 : getStorageType(type).getIntOrFloatBitWidth();
}

static APSInt readInteger(Element element, Type type) {
  return APSInt(element.asInteger(getStorageWidth(type)), isUnsigned(type));
}

IntegerRange pane::getIntegerRange(Type type) {
  unsigned width = getStorageWidth(type);
  if (quant::QuantizedType uniform = asUniform(type)) {
    auto bound = [&](int64_t value) {
      return APSInt(APInt(64, value).trunc(width), isUnsigned(type));
    };
    return {bound(uniform.getStorageTypeMin()),
            bound(uniform.getStorageTypeMax())};
  }
  return {APSInt::getMinValue(width, isUnsigned(type)),
          APSInt::getMaxValue(width, isUnsigned(type))};
}

static const llvm::fltSemantics &getSemantics(Type type) {
  return cast<FloatType>(type).getFloatSemantics();
}

static APFloat roundInteger(const APSInt &value,
                            const llvm::fltSemantics &semantics) {
  APFloat result(lacksNaNOrZero(semantics) ? APFloat::IEEEquad() : semantics);
  result.convertFromAPInt(value, value.isSigned(), toNearest);
  return lacksNaNOrZero(semantics) ? roundTo(result, semantics) : result;
}

/// The end of the finite range on the side of a number that left it.
static APFloat getLimit(const llvm::fltSemantics &semantics, bool isBelow) {
  return isBelow && !APFloat::semanticsHasSignedRepr(semantics)
             ? APFloat::getSmallest(semantics)
             : APFloat::getLargest(semantics, isBelow);
}

APFloat Quantization::getFloatZeroPoint() const {
  return roundInteger(APSInt::get(zeroPoint), scale.getSemantics());
}

Quantization pane::getQuantization(quant::QuantizedType uniform,
                                   int64_t channel) {
  const llvm::fltSemantics &expressed =
      getSemantics(uniform.getExpressedType());
  if (auto perTensor = dyn_cast<quant::UniformQuantizedType>(uniform))
    return {roundTo(APFloat(perTensor.getScale()), expressed),
            perTensor.getZeroPoint()};
  auto perAxis = cast<quant::UniformQuantizedPerAxisType>(uniform);
  return {roundTo(APFloat(perAxis.getScales()[channel]), expressed),
          perAxis.getZeroPoints()[channel]};
}

static Quantization getQuantizationAt(quant::QuantizedType uniform,
                                      ArrayRef<int64_t> shape, int64_t index) {
  auto perAxis = dyn_cast<quant::UniformQuantizedPerAxisType>(uniform);
  if (!perAxis)
    return getQuantization(uniform, 0);
  int64_t axis = perAxis.getQuantizedDimension();
  int64_t stride = ShapedType::getNumElements(shape.drop_front(axis + 1));
  return getQuantization(uniform, index / stride % shape[axis]);
}

static APSInt clamp(const APSInt &value, const IntegerRange &range) {
  if (APSInt::compareValues(value, range.min) < 0)
    return range.min;
  return APSInt::compareValues(value, range.max) > 0 ? range.max : value;
}

/// APFloat rounds toward zero, saturates and gives 0 for NaN, as Pane does.
static APSInt floatToInteger(const APFloat &value, Type to) {
  APSInt result(getStorageWidth(to), isUnsigned(to));
  bool isExact = false;
  value.convertToInteger(result, APFloat::rmTowardZero, &isExact);
  return result;
}

static Element convertInteger(APSInt value, Type to, bool saturate) {
  if (!isa<FloatType>(to)) {
    if (saturate)
      value = clamp(value, getIntegerRange(to));
    return Element::of(value.extOrTrunc(getStorageWidth(to)));
  }
  APFloat result = roundInteger(value, getSemantics(to));
  if (saturate && !result.isFinite())
    result = getLimit(result.getSemantics(), !value.isStrictlyPositive());
  return Element::of(result);
}

static Element convertFloat(APFloat value, Type to, bool truncate,
                            bool saturate) {
  if (!isa<FloatType>(to))
    return Element::of(floatToInteger(value, to));
  const llvm::fltSemantics &semantics = getSemantics(to);
  unsigned precision = APFloat::semanticsPrecision(value.getSemantics());
  unsigned kept = APFloat::semanticsPrecision(semantics);
  if (truncate && kept < precision && !value.isNaN()) {
    APInt bits = value.bitcastToAPInt();
    bits.clearLowBits(precision - kept);
    if (bits.isSignMask() && !hasNegativeZero(value.getSemantics()))
      bits = 0;
    value = APFloat(value.getSemantics(), bits);
  }
  APFloat result = roundTo(value, semantics);
  if (saturate && !value.isNaN() && !result.isFinite())
    result = getLimit(semantics, value.isNegative() || value.isZero());
  return Element::of(result);
}

static bool isZero(Element element, Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return isZero(element, complex.getElementType()) &&
           isZero(element.getImaginary(), complex.getElementType());
  return isa<FloatType>(type) ? element.asFloat(getSemantics(type)).isZero()
                              : element.bits == 0;
}

static APFloat dequantize(const APSInt &stored,
                          const Quantization &parameters) {
  APSInt offset(stored.extOrTrunc(64), /*isUnsigned=*/false);
  offset -= APSInt::get(parameters.zeroPoint);
  return roundInteger(offset, parameters.scale.getSemantics()) *
         parameters.scale;
}

static APSInt quantize(Element expressed, const Quantization &parameters,
                       Type to) {
  APFloat value = expressed.asFloat(parameters.scale.getSemantics());
  value = value / parameters.scale + parameters.getFloatZeroPoint();
  // In a float of a small range, APFloat's rounding would overflow.
  APFloat whole(toDouble(value));
  whole.roundToIntegral(toNearest);
  return clamp(floatToInteger(whole, to), getIntegerRange(to));
}

Element ElementConversion::apply(Element element, ArrayRef<int64_t> shape,
                                 int64_t index) const {
  if (from == to && (!saturate || isa<quant::QuantizedType>(to)))
    return element;
  if (quant::QuantizedType uniform = asUniform(to)) {
    ElementConversion express{from, uniform.getExpressedType()};
    return Element::of(quantize(express.apply(element, shape, index),
                                getQuantizationAt(uniform, shape, index), to));
  }
  if (quant::QuantizedType uniform = asUniform(from)) {
    APFloat expressed = dequantize(readInteger(element, from),
                                   getQuantizationAt(uniform, shape, index));
    return ElementConversion{uniform.getExpressedType(), to, false, saturate}
        .apply(Element::of(expressed));
  }
  if (to.isInteger(1))
    return Element::of(!isZero(element, from));

  auto fromComplex = dyn_cast<ComplexType>(from);
  auto toComplex = dyn_cast<ComplexType>(to);
  if (fromComplex || toComplex) {
    ElementConversion part{fromComplex ? fromComplex.getElementType() : from,
                           toComplex ? toComplex.getElementType() : to, false,
                           saturate};
    return {part.apply({element.bits}).bits,
            fromComplex && toComplex ? part.apply(element.getImaginary()).bits
                                     : 0};
  }
  if (isa<FloatType>(from))
    return convertFloat(element.asFloat(getSemantics(from)), to, truncate,
                        saturate);
  return convertInteger(readInteger(element, from), to, saturate);
}

void ElementConversion::applyToAll(const char *source, char *result,
                                   ArrayRef<int64_t> shape) const {
  ElementLayout sourceLayout(from), resultLayout(to);
  for (int64_t index : llvm::seq(ShapedType::getNumElements(shape)))
    resultLayout.store(result, index,
                       apply(sourceLayout.load(source, index), shape, index));
}

int64_t pane::clampStart(Element start, Type type, int64_t limit) {
  return clamp(readInteger(start, getElementTypeOrSelf(type)),
               {APSInt::get(0), APSInt::get(limit)})
      .getExtValue();
}

void pane::forEachBlockRow(
    ArrayRef<int64_t> wholeShape, ArrayRef<int64_t> blockShape,
    ArrayRef<int64_t> starts,
    function_ref<void(int64_t, int64_t, int64_t)> visit) {
  if (llvm::is_contained(blockShape, 0))
    return;
  if (blockShape.empty())
    return visit(0, 0, 1);
  SmallVector<int64_t> strides = computeStrides(wholeShape);
  SmallVector<int64_t> row(blockShape.size(), 0);
  int64_t origin = linearize(starts, strides), inBlock = 0;
  do {
    visit(origin + linearize(row, strides), inBlock, blockShape.back());
    inBlock += blockShape.back();
  } while (advance(row, blockShape.drop_back()));
}
