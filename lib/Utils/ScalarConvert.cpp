// pane.convert on one element, as scalar code of the core form.

#include "Utils/ScalarConvert.h"
#include "Support/Formats.h"
#include "Utils/Element.h"
#include "Utils/ExactFolds.h"
#include "Utils/ScalarBuilder.h"
#include "Utils/Types.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::pane;
using llvm::APSInt;

static APFloat getLargest(FloatType type) {
  return APFloat::getLargest(type.getFloatSemantics());
}

static bool isSigned(FloatType type) {
  return APFloat::semanticsHasSignedRepr(type.getFloatSemantics());
}

static APFloat getLowest(FloatType type) {
  return isSigned(type) ? -getLargest(type)
                        : APFloat::getSmallest(type.getFloatSemantics());
}

namespace {
class Converter : ScalarBuilder {
public:
  Converter(OpBuilder &builder, Location loc, ConvertOptions options)
      : ScalarBuilder(builder, loc), options(options) {}

  Value convert(Value value, Type from, Type to);

private:
  Value convertReal(Value value, Type from, Type to);
  Value isNonzero(Value value);
  Value clampInteger(Value value, Type type, const IntegerRange &range);
  Value integerToFloat(Value value, Type from, FloatType to);
  Value floatToInteger(Value value, const IntegerRange &range, unsigned width);
  Value floatToFloat(Value value, FloatType to);
  Value clearSurplusBits(Value value, FloatType to);
  Value resizeFloat(Value value, Type to);
  Value quantize(Value value, quant::QuantizedType type);
  Value dequantize(Value value, quant::QuantizedType type);
  Value getParameter(quant::QuantizedType type, Type parameterType,
                     function_ref<Attribute(const Quantization &)> get);
  Value getScale(quant::QuantizedType type);

  ConvertOptions options;
};
} // namespace

Value Converter::convert(Value value, Type from, Type to) {
  if (from == to && (!options.saturate || isa<quant::QuantizedType>(to)))
    return value;
  if (!isa<FloatType>(from) || !isa<FloatType>(to))
    options.truncate = false;
  if (quant::QuantizedType uniform = asUniform(from)) {
    value = dequantize(value, uniform);
    from = uniform.getExpressedType();
  }
  if (quant::QuantizedType uniform = asUniform(to)) {
    options.saturate = false;
    return quantize(convert(value, from, uniform.getExpressedType()), uniform);
  }

  Value imaginary;
  if (auto type = dyn_cast<ComplexType>(from)) {
    from = type.getElementType();
    imaginary = make<complex::ImOp>(from, value);
    value = make<complex::ReOp>(from, value);
  }
  if (to.isInteger(1))
    return imaginary
               ? make<arith::OrIOp>(isNonzero(value), isNonzero(imaginary))
               : isNonzero(value);
  auto type = dyn_cast<ComplexType>(to);
  if (!type)
    return convertReal(value, from, to);
  Type part = type.getElementType();
  value = convertReal(value, from, part);
  imaginary =
      imaginary ? convertReal(imaginary, from, part) : constant(part, 0.0);
  return make<complex::CreateOp>(to, value, imaginary);
}

Value Converter::convertReal(Value value, Type from, Type to) {
  if (auto type = dyn_cast<FloatType>(to))
    return isa<FloatType>(from) ? floatToFloat(value, type)
                                : integerToFloat(value, from, type);
  unsigned width = getStorageType(to).getIntOrFloatBitWidth();
  if (isa<FloatType>(from))
    return floatToInteger(value, getIntegerRange(to), width);
  if (options.saturate)
    value = clampInteger(value, from, getIntegerRange(to));
  return resize(value, width, isUnsigned(from));
}

Value Converter::isNonzero(Value value) {
  if (lacksNaNOrZero(value.getType()))
    value = resizeFloat(value, getF32Type());
  return isa<FloatType>(value.getType()) ? test(FloatTest::UNE, value, 0.0)
                                         : test(IntTest::ne, value, 0);
}

Value Converter::clampInteger(Value value, Type type,
                              const IntegerRange &range) {
  IntegerRange own = getIntegerRange(type);
  if (APSInt::compareValues(own.min, range.min) < 0)
    value = with<arith::MaxSIOp, APInt>(value, range.min.extOrTrunc(64));
  if (APSInt::compareValues(own.max, range.max) <= 0)
    return value;
  APInt max = range.max.extOrTrunc(64);
  return isUnsigned(type) ? with<arith::MinUIOp>(value, max)
                          : with<arith::MinSIOp>(value, max);
}

Value Converter::integerToFloat(Value value, Type from, FloatType to) {
  double largest = getLargest(to).convertToDouble();
  auto toFloat = [&](Type type) {
    return isUnsigned(from) ? make<arith::UIToFPOp>(type, value)
                            : make<arith::SIToFPOp>(type, value);
  };
  if (options.saturate && !isSigned(to))
    return select(test(isUnsigned(from) ? IntTest::ne : IntTest::sgt, value, 0),
                  toFloat(to), constant(to, getLowest(to)));
  if (options.saturate && largest != std::floor(largest))
    return floatToFloat(keepRounding(*this, getLoc(), toFloat(getF32Type())),
                        to);
  if (options.saturate && largest < 0x1p63) {
    auto limit = static_cast<int64_t>(largest);
    value =
        clampInteger(value, from, {APSInt::get(-limit), APSInt::get(limit)});
  }
  Value result = toFloat(to);
  bool isExact = getWidth(value) <= to.getFPMantissaWidth();
  return isExact ? result : keepRounding(*this, getLoc(), result);
}

/// Each compare and select is one min or max instruction on x86, where LLVM
/// scalarises its own saturating conversion.
Value Converter::floatToInteger(Value value, const IntegerRange &range,
                                unsigned width) {
  if (getWidth(value) < 32)
    value = resizeFloat(value, getF32Type());
  auto type = cast<FloatType>(value.getType());
  APFloat low(type.getFloatSemantics()), high = low;
  bool lowIsExact =
      low.convertFromAPInt(range.min, range.min.isSigned(),
                           APFloat::rmTowardPositive) == APFloat::opOK;
  bool highIsExact =
      high.convertFromAPInt(range.max, range.max.isSigned(),
                            APFloat::rmTowardNegative) == APFloat::opOK;
  Value lowest = constant(type, low), highest = constant(type, high);

  // The lower clamp turns NaN into its bound, which is right if that is 0.
  if (range.min.isNegative())
    value =
        select(test(FloatTest::ORD, value, value), value, constant(type, 0.0));
  Value inside = select(test(FloatTest::OGT, value, lowest), value, lowest);
  inside = select(test(FloatTest::OLT, inside, highest), inside, highest);

  Type wide = getIntegerType(std::max(width, 32u));
  Value result = range.max.isUnsigned() && width >= 32
                     ? make<arith::FPToUIOp>(wide, inside)
                     : make<arith::FPToSIOp>(wide, inside);
  if (!lowIsExact)
    result = select(test(FloatTest::ULT, value, lowest),
                    constant<APInt>(wide, range.min), result);
  if (!highIsExact)
    result = select(test(FloatTest::OGT, value, highest),
                    constant<APInt>(wide, range.max), result);
  return resize(result, width);
}

Value Converter::clearSurplusBits(Value value, FloatType to) {
  auto from = cast<FloatType>(value.getType());
  if (from.getFPMantissaWidth() <= to.getFPMantissaWidth())
    return value;
  unsigned surplus = from.getFPMantissaWidth() - to.getFPMantissaWidth();
  Value cleared = with<arith::AndIOp>(toBits(value), ~uint64_t{0} << surplus);
  if (!hasNegativeZero(from.getFloatSemantics()))
    cleared = select(test(IntTest::eq, cleared, llvm::minIntN(from.getWidth())),
                     constant(cleared.getType(), 0), cleared);
  return select(isNaN(value), value, bitcast(from, cleared));
}

Value Converter::resizeFloat(Value value, Type to) {
  if (value.getType() == to)
    return value;
  return getWidth(value) < to.getIntOrFloatBitWidth()
             ? make<arith::ExtFOp>(to, value)
             : make<arith::TruncFOp>(to, value);
}

Value Converter::floatToFloat(Value value, FloatType to) {
  if (options.truncate)
    value = clearSurplusBits(value, to);
  // This type holds both others exactly, so only the last step rounds.
  Type wide =
      value.getType().isF64() || to.isF64() ? getF64Type() : getF32Type();
  value = resizeFloat(value, wide);
  if (options.saturate) {
    Value high = constant(wide, getLargest(to).convertToDouble());
    Value low = constant(wide, getLowest(to).convertToDouble());
    value = select(test(FloatTest::OLT, high, value), high, value);
    value = select(test(FloatTest::OGT, low, value), low, value);
  }
  return resizeFloat(value, to);
}

/// A constant, or for a type quantized per axis an entry of a constant table.
Value Converter::getParameter(
    quant::QuantizedType type, Type parameterType,
    function_ref<Attribute(const Quantization &)> get) {
  auto perAxis = dyn_cast<quant::UniformQuantizedPerAxisType>(type);
  if (!perAxis)
    return make<arith::ConstantOp>(
        cast<TypedAttr>(get(getQuantization(type, 0))));

  SmallVector<Attribute> entries;
  for (size_t channel : llvm::seq(perAxis.getScales().size()))
    entries.push_back(get(getQuantization(type, channel)));
  Value table = make<arith::ConstantOp>(DenseElementsAttr::get(
      RankedTensorType::get({std::ssize(entries)}, parameterType), entries));
  return make<tensor::ExtractOp>(
      table, options.indices[perAxis.getQuantizedDimension()]);
}

Value Converter::getScale(quant::QuantizedType type) {
  Type expressed = type.getExpressedType();
  return getParameter(type, expressed, [&](const Quantization &channel) {
    return getFloatAttr(expressed, channel.scale);
  });
}

Value Converter::quantize(Value value, quant::QuantizedType type) {
  Type expressed = type.getExpressedType();
  Value zeroPoint =
      getParameter(type, expressed, [&](const Quantization &channel) {
        return getFloatAttr(expressed, channel.getFloatZeroPoint());
      });
  value = make<arith::DivFOp>(value, getScale(type));
  value = make<arith::AddFOp>(value, zeroPoint);
  // A narrow float may lack the whole number above its largest.
  if (!expressed.isF64())
    value = resizeFloat(value, getF32Type());
  unsigned width = type.getStorageTypeIntegralWidth();
  if (width <= 16 && !expressed.isF64()) {
    // Baseline x86-64 has no rounding instruction. This rounds every value that
    // is not about to be clamped.
    constexpr double unitSpacing = 0x1.8p23;
    value = with<arith::SubFOp>(with<arith::AddFOp>(value, unitSpacing),
                                unitSpacing);
  } else {
    value = make<math::RoundEvenOp>(value);
  }
  return floatToInteger(value, getIntegerRange(type), width);
}

Value Converter::dequantize(Value value, quant::QuantizedType type) {
  bool fitsI32 = getWidth(value) < 32;
  auto perAxis = dyn_cast<quant::UniformQuantizedPerAxisType>(type);
  for (size_t channel : llvm::seq(perAxis ? perAxis.getScales().size() : 1))
    fitsI32 &= llvm::isInt<31>(getQuantization(type, channel).zeroPoint);
  IntegerType wide = getIntegerType(fitsI32 ? 32 : 64);
  Value zeroPoint = getParameter(type, wide, [&](const Quantization &channel) {
    return getIntegerAttr(wide, channel.zeroPoint);
  });
  value = make<arith::SubIOp>(resize(value, wide.getWidth(), isUnsigned(type)),
                              zeroPoint);
  value = make<arith::SIToFPOp>(type.getExpressedType(), value);
  return make<arith::MulFOp>(keepRounding(*this, getLoc(), value),
                             getScale(type));
}

Value pane::buildScalarConvert(OpBuilder &builder, Location loc, Value value,
                               Type from, Type to, ConvertOptions options) {
  return Converter(builder, loc, options).convert(value, from, to);
}
