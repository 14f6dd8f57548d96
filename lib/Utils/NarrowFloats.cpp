// Exact, branch-free conversions to and from the bits of a narrow float. A
// compare with its select is written so that x86 makes it one min or max.

#include "Utils/NarrowFloats.h"
#include "Support/Formats.h"
#include "Utils/Types.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::arith;

static constexpr unsigned f32FractionBits = 23;
static constexpr int f32Bias = 127;

NarrowFloatCodec::NarrowFloatCodec(OpBuilder &builder, Location loc, Type type,
                                   ArrayRef<Type> native)
    : ScalarBuilder(builder, loc), type(cast<FloatType>(type)), native(native),
      width(this->type.getWidth()),
      fractionBits(this->type.getFPMantissaWidth() - 1),
      minExponent(
          APFloat::semanticsMinExponent(this->type.getFloatSemantics())),
      hasInfinity(APFloat::semanticsHasInf(this->type.getFloatSemantics())),
      hasNaN(APFloat::semanticsHasNaN(this->type.getFloatSemantics())),
      hasMinusZero(hasNegativeZero(this->type.getFloatSemantics())) {}

Value NarrowFloatCodec::decode(Value bits) {
  Type f32 = getF32Type();
  if (type.isBF16())
    return bitcast(f32, with<ShLIOp>(resize(bits, 32), 16));
  if (isNative(type))
    return make<ExtFOp>(f32, make<BitcastOp>(type, bits));
  if (isa<Float8E5M2Type>(type) && isNative(getF16Type()))
    return NarrowFloatCodec(*this, getLoc(), getF16Type(), native)
        .decode(with<ShLIOp>(resize(bits, 16), 8));
  return fractionBits == 0 ? decodeExponent(bits) : decodeInSoftware(bits);
}

/// A byte that is the exponent of an f32. A first bit of the fraction makes the
/// lowest a subnormal power of two, and the highest a NaN.
Value NarrowFloatCodec::decodeExponent(Value bits) {
  Value exponent = with<ShLIOp>(resize(bits, 32), f32FractionBits);
  Value isEnd = test(IntTest::ult, with<AddIOp>(bits, 1), 2);
  Value marked = with<OrIOp>(exponent, 1 << (f32FractionBits - 1));
  return bitcast(getF32Type(), select(isEnd, marked, exponent));
}

Value NarrowFloatCodec::encodeExponent(Value wide) {
  auto wideType = cast<FloatType>(wide.getType());
  unsigned fraction = wideType.getFPMantissaWidth() - 1;
  int bias = APFloat::semanticsMaxExponent(wideType.getFloatSemantics());
  Value rounded = with<ShRUIOp>(
      with<AddIOp>(toBits(wide), uint64_t{1} << (fraction - 1)), fraction);
  Value code = with<SubIOp>(rounded, bias - f32Bias);
  Type integer = code.getType();
  code = select(test(FloatTest::OLT, wide, 0x1.8p-127), constant(integer, 0),
                code);
  Value isInRange = both(test(FloatTest::OGT, wide, 0.0),
                         test(FloatTest::OLT, wide, 0x1.8p127));
  return resize(select(isInRange, code, constant(integer, -1)), 8);
}

/// No step meets an f32 subnormal, which some processors handle slowly.
Value NarrowFloatCodec::decodeInSoftware(Value bits) {
  Type f32 = getF32Type();
  unsigned shift = f32FractionBits - fractionBits;
  uint32_t magnitudeMask = llvm::maskTrailingOnes<uint32_t>(width - 1) << shift;
  // The sign fills all the bits above its own.
  unsigned unused = getWidth(bits) - width;
  Value topped = unused ? with<ShLIOp>(bits, unused) : bits;
  Value aligned =
      with<ShLIOp>(resize(topped, 32, /*isUnsigned=*/false), shift - unused);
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
  if (hasNaN && !hasInfinity)
    result = select(hasMinusZero ? test(IntTest::eq, fields, magnitudeMask)
                                 : test(IntTest::eq, bits, INT8_MIN),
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
  unsigned stored = std::max(width, 8U);
  auto magnitudeMask = llvm::maskTrailingOnes<uint64_t>(wideWidth - 1);

  // The number that the code after the largest would stand for. NaN becomes it.
  // Without such a code, the largest is the limit.
  APFloat largest = APFloat::getLargest(type.getFloatSemantics());
  Value overflow =
      constant(wideType,
               largest.convertToDouble() +
                   std::ldexp(hasNaN ? 1.0 : 0.0,
                              ilogb(largest) - static_cast<int>(fractionBits)));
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
                    llvm::maskTrailingOnes<uint64_t>(stored);
  Value addend = with<AddIOp>(binade, (surplus << wideFractionBits) + rebias);
  Value sum = make<AddFOp>(magnitude, bitcast(wideType, addend));
  Value result = make<AddIOp>(toBits(sum), with<ShRUIOp>(binade, surplus));

  Value sign =
      with<AndIOp>(with<ShRUIOp>(bits, wideWidth - width), 1 << (width - 1));
  if (!hasMinusZero) {
    Value code = resize(result, stored);
    return select(test(IntTest::eq, code, 0), code,
                  make<OrIOp>(code, resize(sign, stored)));
  }
  result = make<OrIOp>(result, sign);
  if (hasInfinity || !hasNaN)
    result = select(isNaN(wide), constant(result.getType(), hasNaN ? -1 : 0),
                    result);
  return resize(result, stored);
}

Value NarrowFloatCodec::encode(Value wide) {
  if (wide.getType().isF32() && isNative(type))
    return make<BitcastOp>(getIntegerType(width), make<TruncFOp>(type, wide));
  if (fractionBits == 0)
    return encodeExponent(wide);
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
  if (minExponent <= 1 - f32Bias &&
      getWidth(integer) > wide.getFPMantissaWidth()) {
    if (getWidth(integer) > 32)
      wide = getF64Type();
    if (getWidth(integer) > wide.getFPMantissaWidth())
      integer = roundToOdd(integer, isUnsigned, wide);
  }
  return encode(isUnsigned ? make<UIToFPOp>(wide, integer)
                           : make<SIToFPOp>(wide, integer));
}

bool pane::mayLackResult(Operation *op) {
  return op->getNumResults() >= 1 && op->getNumOperands() >= 1 &&
         lacksNaNOrZero(op->getResult(0).getType()) &&
         isa_and_present<ArithDialect, math::MathDialect>(op->getDialect()) &&
         !isa<BitcastOp, SelectOp, MinimumFOp, MaximumFOp>(op);
}

static SmallVector<Value> computeBits(ScalarBuilder &b, Operation *op) {
  auto type = cast<FloatType>(op->getResult(0).getType());
  NarrowFloatCodec codec(b, b.getLoc(), type);
  if (isa<SIToFPOp, UIToFPOp>(op))
    return {codec.encodeInteger(op->getOperand(0), isa<UIToFPOp>(op))};
  // A product of two exponents may leave the range of an f32.
  bool isCast = isa<ExtFOp, TruncFOp>(op);
  bool needsF64 = isCast ? op->getOperand(0).getType().isF64()
                         : type.getFPMantissaWidth() == 1;
  Type wide = needsF64 ? b.getF64Type() : b.getF32Type();
  SmallVector<Value> values = op->getOperands();
  for (Value &value : values)
    if (isNarrowFloat(value.getType()))
      value = b.make<ExtFOp>(wide, value);
  if (!isCast)
    values =
        b.OpBuilder::create(b.getLoc(), op->getName().getIdentifier(), values,
                            SmallVector<Type>(op->getNumResults(), wide))
            ->getResults();
  return llvm::map_to_vector(values, [&](Value x) { return codec.encode(x); });
}

/// Upstream would fold the NaN of a type without a fraction to an infinity.
static void expandExtension(ExtFOp op) {
  if (!isa<Float8E8M0FNUType>(op.getIn().getType()))
    return;
  OpBuilder builder(op);
  ScalarBuilder b(builder, op.getLoc());
  Value real = NarrowFloatCodec(b, b.getLoc(), op.getIn().getType())
                   .decode(b.toBits(op.getIn()));
  if (op.getType().isF64())
    real = b.make<ExtFOp>(op.getType(), real);
  else if (!op.getType().isF32())
    real = b.make<TruncFOp>(op.getType(), real);
  op.replaceAllUsesWith(real);
  op.erase();
}

void pane::expandOpsThatMayLackResult(Operation *root,
                                      function_ref<bool(Operation *)> isKept) {
  root->walk([&](Operation *op) {
    if (!mayLackResult(op) || (isKept && isKept(op)))
      return;
    OpBuilder builder(op);
    ScalarBuilder b(builder, op->getLoc());
    for (auto [result, bits] :
         llvm::zip_equal(op->getResults(), computeBits(b, op)))
      result.replaceAllUsesWith(b.make<BitcastOp>(
          result.getType(), b.resize(bits, b.getWidth(result))));
    op->erase();
  });
  root->walk([&](ExtFOp op) {
    if (!isKept || !isKept(op))
      expandExtension(op);
  });
}
