// Converts elementwise ops to linalg.generic, or to scalar code at rank 0.

#include "Dialect/StableHLO/Ops.h"
#include "Functions.h"
#include "Patterns.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::stablehlo;

Value stablehlo::buildCompare(CoreBuilder &b, Direction direction, Value left,
                              Value right, bool isUnsigned) {
  // In the order of Direction: EQ, NE, GE, GT, LE, LT.
  constexpr std::tuple<FloatTest, IntTest, IntTest> tests[] = {
      {FloatTest::OEQ, IntTest::eq, IntTest::eq},
      {FloatTest::UNE, IntTest::ne, IntTest::ne},
      {FloatTest::OGE, IntTest::sge, IntTest::uge},
      {FloatTest::OGT, IntTest::sgt, IntTest::ugt},
      {FloatTest::OLE, IntTest::sle, IntTest::ule},
      {FloatTest::OLT, IntTest::slt, IntTest::ult}};
  auto [onFloat, onSigned, onUnsigned] = tests[static_cast<int>(direction)];
  if (isa<IntegerType>(left.getType()))
    return b.test(isUnsigned ? onUnsigned : onSigned, left, right);
  if (isa<FloatType>(left.getType()))
    return b.test(onFloat, left, right);
  Complex x = Complex::split(b, left), y = Complex::split(b, right);
  return b.select(b.test(FloatTest::OEQ, x.re, y.re),
                  b.test(onFloat, x.im, y.im), b.test(onFloat, x.re, y.re));
}

Value stablehlo::buildOrderKey(CoreBuilder &b, Value real) {
  Value bits = b.toBits(real);
  if (isa<Float8E8M0FNUType>(real.getType()))
    return b.with<arith::XOrIOp>(bits, INT8_MIN);
  Value signs = b.with<arith::ShRSIOp>(bits, b.getWidth(bits) - 1);
  Value key = b.make<arith::XOrIOp>(bits, b.with<arith::ShRUIOp>(signs, 1));
  if (!isIrregularFloat(real.getType()) || lacksNaNOrZero(real.getType()))
    return key;
  // The NaN that has the bits of -0 is a negative one, so it comes first.
  return b.select(b.isNaN(real), bits, b.make<arith::SubIOp>(key, signs));
}

static Value compare(CoreBuilder &b, CompareOp op, Type element, ValueRange x) {
  Direction direction = op.getComparisonDirection();
  if (isa<FloatType>(element) && op.getCompareType() == Ordering::TOTALORDER)
    return buildCompare(b, direction, buildOrderKey(b, x[0]),
                        buildOrderKey(b, x[1]), /*isUnsigned=*/false);
  return buildCompare(b, direction, x[0], x[1], isUnsigned(element));
}

static Value reducePrecision(CoreBuilder &b, Value x, unsigned exponentBits,
                             unsigned mantissaBits) {
  auto type = cast<FloatType>(x.getType());
  unsigned width = type.getWidth(), mantissa = type.getFPMantissaWidth() - 1;
  unsigned exponent = width - 1 - mantissa;
  if (isIrregularFloat(type)) {
    // In f32, a field that is not reduced keeps all of its bits.
    constexpr unsigned f32Exponent = 8, f32Mantissa = 23;
    Value wide = b.make<arith::ExtFOp>(b.getF32Type(), x);
    wide = reducePrecision(
        b, wide, exponentBits < exponent ? exponentBits : f32Exponent,
        mantissaBits < mantissa ? mantissaBits : f32Mantissa);
    return b.make<arith::TruncFOp>(type, wide);
  }
  Value bits = b.toBits(x);
  APFloat huge(HUGE_VAL);
  bool inexact;
  huge.convert(type.getFloatSemantics(), APFloat::rmNearestTiesToEven,
               &inexact);
  if (mantissaBits < mantissa) {
    // To nearest even: add just under a half, and the last bit that stays.
    unsigned dropped = mantissa - mantissaBits;
    Value last =
        b.with<arith::AndIOp>(b.with<arith::ShRUIOp>(bits, dropped), 1);
    bits = b.with<arith::AddIOp>(b.make<arith::AddIOp>(bits, last),
                                 APInt::getLowBitsSet(width, dropped - 1));
    bits = b.with<arith::AndIOp>(bits, APInt::getBitsSetFrom(width, dropped));
    // In a type without infinities, the largest values carry into the sign.
    if (!huge.isInfinity()) {
      Value flips = b.make<arith::XOrIOp>(bits, b.toBits(x));
      Value nan = b.make<arith::ConstantOp>(FloatAttr::get(type, huge));
      x = b.select(b.test(IntTest::slt, flips, 0), nan, x);
    }
  }
  if (exponentBits < exponent) {
    int64_t bias = llvm::maxIntN(exponent);
    int64_t reach = llvm::maxIntN(exponentBits);
    Value sign = b.with<arith::AndIOp>(bits, APInt::getSignMask(width));
    Value biased =
        b.with<arith::ShRUIOp>(b.make<arith::XOrIOp>(bits, sign), mantissa);
    bits = b.select(b.test(IntTest::sgt, biased, bias + reach),
                    b.with<arith::OrIOp>(sign, huge.bitcastToAPInt()), bits);
    bits = b.select(b.test(IntTest::sle, biased, bias - reach), sign, bits);
  }
  return b.select(b.isNaN(x), x, b.bitcast(type, bits));
}

Value stablehlo::buildElement(CoreBuilder &b, Operation *op, Type element,
                              ValueRange x) {
  StringRef name = op->getName().stripDialect();
  if (auto comparison = dyn_cast<CompareOp>(op))
    return compare(b, comparison, element, x);
  if (auto reduction = dyn_cast<ReducePrecisionOp>(op))
    return reducePrecision(b, x[0], reduction.getExponentBits(),
                           reduction.getMantissaBits());
  if (name == "select")
    return b.select(x[0], x[1], x[2]);
  if (name == "clamp") {
    Value raised = findScalarRule("maximum", element)(b, {x[1], x[0]});
    return findScalarRule("minimum", element)(b, {raised, x[2]});
  }
  return findScalarRule(name, element)(b, x);
}

/// A quantized op is that op between a dequantize and a quantize.
static Value lowerPointwise(CoreBuilder &b, Operation *op) {
  StringRef name = op->getName().stripDialect();
  RankedTensorType type = getTensorType(op->getResult(0));
  Type element = type.getElementType();
  if (name == "convert" || name.starts_with("uniform_"))
    return b.convert(op->getOperand(0), element);

  Values operands = op->getOperands();
  bool copiesBits = name == "select" &&
                    getElementTypeOrSelf(operands[1]) == element &&
                    getElementTypeOrSelf(operands[2]) == element;
  if (!copiesBits) {
    for (Value &operand : operands)
      operand =
          b.convert(operand, getExpressedType(getElementTypeOrSelf(operand)));
    type = type.clone(getExpressedType(element));
  }
  Type from = getElementTypeOrSelf(operands.back());
  return b.convert(
      b.map(type, operands,
            [&](ValueRange x) { return buildElement(b, op, from, x); }),
      element);
}

/// Parts of a wider element are in little-endian order.
static Value lowerBitcast(CoreBuilder &b, BitcastConvertOp op) {
  Value input = op.getInput();
  RankedTensorType type = op.getType();
  Type from = getStorageType(getElementTypeOrSelf(input));
  Type to = getStorageType(type.getElementType());
  if (from == to)
    return b.typed(b.storage(input), type.clone(getShape(input)));
  unsigned fromBits = from.getIntOrFloatBitWidth();
  unsigned toBits = to.getIntOrFloatBitWidth();
  if (fromBits == toBits)
    return b.map(type, input,
                 [&](ValueRange x) { return b.bitcast(to, x[0]); });
  Sizes sizes = getSizes(input);
  if (fromBits > toBits)
    sizes.push_back(fromBits / toBits);
  else
    b.requireEqual(sizes.pop_back_val(), toBits / fromBits,
                   "the last dimension must hold the parts of one element");
  return b.generate({sizes, type.getElementType()}, [&](ValueRange position) {
    if (fromBits > toBits) {
      Value bits = b.toBits(b.read(input, position.drop_back()));
      Value part = b.make<arith::IndexCastOp>(bits.getType(), position.back());
      bits = b.make<arith::ShRUIOp>(bits, b.with<arith::MulIOp>(part, toBits));
      return b.bitcast(to, b.resize(bits, toBits));
    }
    Value bits = b.zero(b.getIntegerType(toBits));
    for (unsigned part : llvm::seq(toBits / fromBits)) {
      Values at = position;
      at.push_back(Index(b, part));
      Value piece = b.resize(b.toBits(b.read(input, at)), toBits);
      bits = b.make<arith::OrIOp>(
          bits, b.with<arith::ShLIOp>(piece, part * fromBits));
    }
    return b.bitcast(to, bits);
  });
}

static Value lowerMap(CoreBuilder &b, MapOp op) {
  return b.map(op.getType(), op.getInputs(), [&](ValueRange x) {
    return applyRegion(b, op.getBody(), x)[0];
  });
}

namespace {
struct LowerPointwise : OpTraitRewritePattern<Pointwise> {
  using OpTraitRewritePattern::OpTraitRewritePattern;
  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    replaceByCoreForm(rewriter, op, [&](CoreBuilder &b) {
      return Values{lowerPointwise(b, op)};
    });
    return success();
  }
};
} // namespace

void stablehlo::addElementwisePatterns(RewritePatternSet &patterns) {
  patterns.add<LowerPointwise>(patterns.getContext());
  addLowering(patterns, lowerBitcast);
  addLowering(patterns, lowerMap);
}
