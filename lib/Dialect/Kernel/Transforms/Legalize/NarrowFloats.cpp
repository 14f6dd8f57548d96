// Exact, branch-free conversions to and from the bits of a narrow float. A
// compare with its select is written so that x86 makes it one min or max.

#include "NarrowFloats.h"

#include <cmath>

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::arith;

static constexpr unsigned f32FractionBits = 23;
static constexpr int f32Bias = 127;

NarrowFloatCodec::NarrowFloatCodec(OpBuilder &builder, Location loc, Type type,
                                   const LegalizeScalarsOptions &options)
    : ScalarBuilder(builder, loc), type(cast<FloatType>(type)),
      options(options), width(this->type.getWidth()),
      fractionBits(this->type.getFPMantissaWidth() - 1),
      minExponent(
          APFloat::semanticsMinExponent(this->type.getFloatSemantics())),
      hasInfinity(APFloat::semanticsHasInf(this->type.getFloatSemantics())) {}

bool NarrowFloatCodec::isNative() const {
  if (width == 8)
    return options.nativeF8;
  return type.isF16() ? options.nativeF16 : options.nativeBF16;
}

Value NarrowFloatCodec::decode(Value bits) {
  Type f32 = getF32Type();
  if (type.isBF16())
    return bitcast(f32, with<ShLIOp>(resize(bits, 32), 16));
  if (isNative())
    return make<ExtFOp>(f32, make<BitcastOp>(type, bits));
  if (isa<Float8E5M2Type>(type) && options.nativeF16)
    return NarrowFloatCodec(*this, getLoc(), getF16Type(), options)
        .decode(with<ShLIOp>(resize(bits, 16), 8));
  return decodeInSoftware(bits);
}

/// No step meets an f32 subnormal, which some processors handle slowly.
Value NarrowFloatCodec::decodeInSoftware(Value bits) {
  Type f32 = getF32Type();
  unsigned shift = f32FractionBits - fractionBits;
  uint32_t magnitudeMask = llvm::maskTrailingOnes<uint32_t>(width - 1) << shift;
  Value aligned = with<ShLIOp>(resize(bits, 32, /*isUnsigned=*/false), shift);
  Value fields = with<AndIOp>(aligned, magnitudeMask);

  // Ones above the exponent make infinity and NaN come out as themselves.
  int exponents = 1 << (width - 1 - fractionBits);
  int offset = (hasInfinity ? 256 : 128) - exponents;
  Value normal =
      with<MulFOp>(bitcast(f32, with<OrIOp>(fields, offset << f32FractionBits)),
                   std::ldexp(1.0, f32Bias - offset + minExponent - 1));
  // This removes the leading 1, and is the smaller only for a subnormal.
  Value subnormal =
      with<SubFOp>(make<AddFOp>(normal, normal), std::ldexp(1.0, minExponent));
  Value magnitude = toBits(
      select(test(FloatTest::OLT, normal, subnormal), normal, subnormal));

  Value result = make<OrIOp>(magnitude, with<AndIOp>(aligned, 1U << 31));
  if (!hasInfinity)
    result = select(test(IntTest::eq, fields, magnitudeMask),
                    constant(result.getType(), -1), result);
  return bitcast(f32, result);
}

Value NarrowFloatCodec::encodeBF16(Value wide) {
  Value bits = toBits(wide);
  Value isOdd = with<AndIOp>(with<ShRUIOp>(bits, 16), 1);
  Value rounded = make<AddIOp>(with<AddIOp>(bits, 0x7fff), isOdd);
  rounded = select(isNaN(wide), constant(bits.getType(), -1), rounded);
  return resize(with<ShRUIOp>(rounded, 16), 16);
}

/// Adds a power of two so large that the sum's last place is the result's. The
/// hardware rounds that sum, and leaves the significand in its low bits.
Value NarrowFloatCodec::encodeInSoftware(Value wide) {
  auto wideType = cast<FloatType>(wide.getType());
  unsigned wideWidth = wideType.getWidth();
  uint64_t wideFractionBits = wideType.getFPMantissaWidth() - 1;
  uint64_t surplus = wideFractionBits - fractionBits;
  auto magnitudeMask = llvm::maskTrailingOnes<uint64_t>(wideWidth - 1);

  // The number that the code after the largest would stand for. NaN becomes it.
  APFloat largest = APFloat::getLargest(type.getFloatSemantics());
  Value overflow = constant(
      wideType,
      largest.convertToDouble() +
          std::ldexp(1.0, ilogb(largest) - static_cast<int>(fractionBits)));
  Value bits = toBits(wide);
  Value magnitude = bitcast(wideType, with<AndIOp>(bits, magnitudeMask));
  magnitude =
      select(test(FloatTest::OLT, magnitude, overflow), magnitude, overflow);

  Value smallestNormal = constant(wideType, std::ldexp(1.0, minExponent));
  Value binade = with<AndIOp>(
      toBits(select(test(FloatTest::OGT, magnitude, smallestNormal), magnitude,
                    smallestNormal)),
      ~uint64_t{0} << wideFractionBits);
  // The addend's low bits, an even number, change the exponent's bias too.
  uint64_t wideBias =
      APFloat::semanticsMaxExponent(wideType.getFloatSemantics());
  uint64_t rebias = (-(wideBias + minExponent) << fractionBits) &
                    llvm::maskTrailingOnes<uint64_t>(width);
  Value addend = with<AddIOp>(binade, (surplus << wideFractionBits) + rebias);
  Value sum = make<AddFOp>(magnitude, bitcast(wideType, addend));
  Value result = make<AddIOp>(toBits(sum), with<ShRUIOp>(binade, surplus));

  Value sign =
      with<AndIOp>(with<ShRUIOp>(bits, wideWidth - width), 1 << (width - 1));
  result = make<OrIOp>(result, sign);
  if (hasInfinity)
    result = select(isNaN(wide), constant(result.getType(), -1), result);
  return resize(result, width);
}

Value NarrowFloatCodec::encode(Value wide) {
  if (wide.getType().isF32() && isNative())
    return make<BitcastOp>(getIntegerType(width), make<TruncFOp>(type, wide));
  return wide.getType().isF32() && type.isBF16() ? encodeBF16(wide)
                                                 : encodeInSoftware(wide);
}

Value NarrowFloatCodec::encodeExact(Value wide) {
  return type.isBF16() ? resize(with<ShRUIOp>(toBits(wide), 16), 16)
                       : encode(wide);
}

/// Folds the low bits that `wide` could lack into one sticky bit. The result is
/// exact in `wide`, and rounds to a narrow float as the integer does.
Value NarrowFloatCodec::roundToOdd(Value integer, bool isUnsigned,
                                   FloatType wide) {
  unsigned precision = wide.getFPMantissaWidth();
  int64_t low = (int64_t{1} << (getWidth(integer) - precision)) - 1;
  Value sticky = with<AddIOp>(with<AndIOp>(integer, low), low);
  Value odd = with<AndIOp>(make<OrIOp>(integer, sticky), ~low);
  int64_t limit = int64_t{1} << precision;
  Value isExact =
      isUnsigned ? test(IntTest::ult, integer, limit)
                 : test(IntTest::ult, with<AddIOp>(integer, limit), 2 * limit);
  return select(isExact, integer, odd);
}

Value NarrowFloatCodec::encodeInteger(Value integer, bool isUnsigned) {
  FloatType wide = getF32Type();
  // Every other narrow float overflows before an f32 must round.
  if (type.isBF16() && getWidth(integer) > wide.getFPMantissaWidth()) {
    if (getWidth(integer) > 32)
      wide = getF64Type();
    if (getWidth(integer) > wide.getFPMantissaWidth())
      integer = roundToOdd(integer, isUnsigned, wide);
  }
  return encode(isUnsigned ? make<UIToFPOp>(wide, integer)
                           : make<SIToFPOp>(wide, integer));
}
