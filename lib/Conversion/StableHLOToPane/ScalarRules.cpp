// The table of what each elementwise op does to one element of each kind.
// No rule gives poison or traps, whatever its operands.

#include "Dialect/Pane/Utils/Division.h"
#include "Functions.h"
#include "Patterns.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::stablehlo;

template <typename Op> static Value unary(CoreBuilder &b, ValueRange x) {
  return b.make<Op>(x[0]);
}

template <typename Op> static Value binary(CoreBuilder &b, ValueRange x) {
  return b.make<Op>(x[0], x[1]);
}

template <ScalarRule Rule> static Value twice(CoreBuilder &b, ValueRange x) {
  return Rule(b, {x[0], x[0]});
}

static Value fusedMultiplyAdd(CoreBuilder &b, ValueRange x) {
  return b.make<math::FmaOp>(x[0], x[1], x[2]);
}

static Value same(CoreBuilder &, ValueRange x) { return x[0]; }

static Value zero(CoreBuilder &b, ValueRange x) {
  return b.zero(x[0].getType());
}

//===----------------------------------------------------------------------===//
// Integers
//===----------------------------------------------------------------------===//

static Value negate(CoreBuilder &b, ValueRange x) {
  return b.make<arith::SubIOp>(zero(b, x), x[0]);
}

static Value invert(CoreBuilder &b, ValueRange x) {
  return b.with<arith::XOrIOp>(x[0], -1);
}

static Value signedSign(CoreBuilder &b, ValueRange x) {
  return b.with<arith::MaxSIOp>(b.with<arith::MinSIOp>(x[0], 1), -1);
}

static Value unsignedSign(CoreBuilder &b, ValueRange x) {
  return b.with<arith::MinUIOp>(x[0], 1);
}

template <typename Op> static Value divide(CoreBuilder &b, ValueRange x) {
  Operation *plain = binary<Op>(b, x).getDefiningOp();
  Value guarded = guardDivision(b, plain);
  plain->erase();
  return guarded;
}

template <typename Op> static Value shift(CoreBuilder &b, ValueRange x) {
  int width = b.getWidth(x[0]);
  Value shifted = b.make<Op>(x[0], b.with<arith::MinUIOp>(x[1], width - 1));
  if (std::is_same_v<Op, arith::ShRSIOp>)
    return shifted;
  return b.select(b.test(IntTest::ult, x[1], width), shifted, zero(b, x));
}

static Value unsignedPower(CoreBuilder &b, ValueRange x) {
  Value one = b.constant(x[0].getType(), 1);
  return buildLoopNest(
      b, Sizes(Size(b.getWidth(x[0]))), {one, x[0], x[1]},
      [&](auto, ValueRange now) {
        Value product = now[0], base = now[1], bits = now[2];
        Value isOdd = b.test(IntTest::ne, b.make<arith::AndIOp>(bits, one), 0);
        return Values{
            b.make<arith::MulIOp>(product, b.select(isOdd, base, one)),
            b.make<arith::MulIOp>(base, base),
            b.make<arith::ShRUIOp>(bits, one)};
      })[0];
}

/// A negative power is a fraction, so 0, unless the base is 1 or -1.
static Value signedPower(CoreBuilder &b, ValueRange x) {
  Value isFraction = b.both(b.test(IntTest::slt, x[1], 0),
                            b.test(IntTest::ne, b.make<math::AbsIOp>(x[0]), 1));
  return b.select(isFraction, zero(b, x), unsignedPower(b, x));
}

template <typename Op> static Value highHalf(CoreBuilder &b, ValueRange x) {
  return Op::create(b, x[0], x[1]).getHigh();
}

//===----------------------------------------------------------------------===//
// Floats and complex numbers
//===----------------------------------------------------------------------===//

static Value resizeFloat(CoreBuilder &b, Value x, Type part) {
  if (isa<ComplexType>(x.getType())) {
    Complex z = Complex::split(b, x);
    return Complex{{b, resizeFloat(b, z.re, part)},
                   {b, resizeFloat(b, z.im, part)}};
  }
  if (x.getType() == part || !isa<FloatType>(x.getType()))
    return x;
  return b.getWidth(x) < part.getIntOrFloatBitWidth()
             ? b.make<arith::ExtFOp>(part, x)
             : b.make<arith::TruncFOp>(part, x);
}

/// Runs `Rule` on floats of at least `Bits` bits, and rounds once at the end.
template <unsigned Bits, ScalarRule Rule>
static Value widened(CoreBuilder &b, ValueRange x) {
  Type part = x[0].getType();
  if (auto complex = dyn_cast<ComplexType>(part))
    part = complex.getElementType();
  if (part.getIntOrFloatBitWidth() >= Bits)
    return Rule(b, x);
  Type wide = Bits == 32 ? b.getF32Type() : b.getF64Type();
  Values operands =
      llvm::map_to_vector(x, [&](Value v) { return resizeFloat(b, v, wide); });
  return resizeFloat(b, Rule(b, operands), part);
}

/// The same only for a float that may lack the constants of `Rule`.
template <ScalarRule Rule>
static Value ifIrregular(CoreBuilder &b, ValueRange x) {
  return isIrregularFloat(x[0].getType()) ? widened<32, Rule>(b, x)
                                          : Rule(b, x);
}

template <Real (*Function)(Real)>
static Value onReal(CoreBuilder &b, ValueRange x) {
  return Function({b, x[0]});
}

template <Complex (*Function)(Complex)>
static Value onComplex(CoreBuilder &b, ValueRange x) {
  return Function(Complex::split(b, x[0]));
}

// Complex functions cancel digits, so complex<f32> goes through f64.
template <typename Op> constexpr ScalarRule precise = widened<64, unary<Op>>;
template <typename Op> constexpr ScalarRule precise2 = widened<64, binary<Op>>;
template <Real (*Function)(Real)>
constexpr ScalarRule realFormula = widened<64, onReal<Function>>;
template <Complex (*Function)(Complex)>
constexpr ScalarRule complexFormula = widened<64, onComplex<Function>>;

static Real reciprocalRoot(Real x) { return 1 / x.apply<math::SqrtOp>(); }

/// The exponential never overflows, so tiny results survive.
static Real realLogistic(Real x) {
  Real power = (-x.apply<math::AbsFOp>()).apply<math::ExpOp>();
  return power.where(x.b.test(FloatTest::OLT, x, 0.0), x.like(1)) / (1 + power);
}

static Real realSign(Real x) {
  return x.like(1).apply<math::CopySignOp>(x).where(
      x.b.test(FloatTest::ONE, x, 0.0), x);
}

/// Compares x, or its magnitude if `Sign` is 0, with an infinity.
template <FloatTest Test, int Sign>
static Value testInfinity(CoreBuilder &b, ValueRange x) {
  return b.test(Test, Sign ? x[0] : b.make<math::AbsFOp>(x[0]),
                Sign < 0 ? -HUGE_VAL : HUGE_VAL);
}
template <FloatTest Test, int Sign>
constexpr ScalarRule againstInfinity = widened<32, testInfinity<Test, Sign>>;

static Value nextAfter(CoreBuilder &b, ValueRange x) {
  Value from = b.toBits(x[0]), to = b.toBits(x[1]);
  Type bits = from.getType();
  bool isIrregular = isIrregularFloat(x[0].getType());
  Value start = isIrregular ? resizeFloat(b, x[0], b.getF32Type()) : x[0];
  Value outward = b.test(IntTest::eq, b.test(FloatTest::OLT, x[0], x[1]),
                         b.test(FloatTest::OGT, start, 0.0));
  Value stepped = b.make<arith::AddIOp>(
      from, b.select(outward, b.constant(bits, 1), b.constant(bits, -1)));
  Value tiniest = b.with<arith::OrIOp>(
      b.with<arith::AndIOp>(to, APInt::getSignMask(b.getWidth(to))), 1);
  // In a float without -0, those bits are NaN.
  if (isIrregular && !lacksNaNOrZero(x[0].getType()))
    stepped = b.select(b.test(IntTest::eq, from, INT8_MIN + 1),
                       b.select(outward, stepped, b.zero(bits)), stepped);
  Value next = b.select(b.test(FloatTest::OEQ, start, 0.0), tiniest, stepped);
  next = b.select(b.test(FloatTest::UEQ, x[0], x[1]), to, next);
  return b.select(b.isNaN(x[0]), x[0], b.bitcast(x[0].getType(), next));
}

template <Direction Keeps> static Value choose(CoreBuilder &b, ValueRange x) {
  return b.select(buildCompare(b, Keeps, x[0], x[1], false), x[0], x[1]);
}

namespace {
struct Row {
  /// Without its dialect.
  StringLiteral name;
  ScalarRule onFloat = nullptr;
  ScalarRule onComplex = nullptr;
  ScalarRule onSigned = nullptr;
  /// Where these two are null, the one before serves.
  ScalarRule onUnsigned = nullptr;
  ScalarRule onBoolean = nullptr;
};
} // namespace

// clang-format off
constexpr Row rows[] = {
  {"add", binary<arith::AddFOp>, binary<complex::AddOp>, binary<arith::AddIOp>,
   nullptr, binary<arith::OrIOp>},
  {"subtract", binary<arith::SubFOp>, binary<complex::SubOp>,
   binary<arith::SubIOp>},
  {"multiply", binary<arith::MulFOp>, binary<complex::MulOp>,
   binary<arith::MulIOp>, nullptr, binary<arith::AndIOp>},
  {"fma", fusedMultiplyAdd},
  {"square", twice<binary<arith::MulFOp>>, twice<binary<complex::MulOp>>,
   twice<binary<arith::MulIOp>>},
  {"divide", binary<arith::DivFOp>, precise2<complex::DivOp>,
   divide<arith::DivSIOp>, divide<arith::DivUIOp>},
  {"remainder", binary<arith::RemFOp>, nullptr, divide<arith::RemSIOp>,
   divide<arith::RemUIOp>},
  {"power", binary<math::PowFOp>, precise2<complex::PowOp>, signedPower,
   unsignedPower},
  {"maximum", binary<arith::MaximumFOp>, choose<Direction::GT>,
   binary<arith::MaxSIOp>, binary<arith::MaxUIOp>, binary<arith::OrIOp>},
  {"minimum", binary<arith::MinimumFOp>, choose<Direction::LT>,
   binary<arith::MinSIOp>, binary<arith::MinUIOp>, binary<arith::AndIOp>},
  {"negate", unary<arith::NegFOp>, unary<complex::NegOp>, negate},
  {"abs", unary<math::AbsFOp>, precise<complex::AbsOp>, unary<math::AbsIOp>,
   same},
  {"sign", ifIrregular<onReal<realSign>>, precise<complex::SignOp>, signedSign,
   unsignedSign},
  {"mulhi", nullptr, nullptr, highHalf<arith::MulSIExtendedOp>,
   highHalf<arith::MulUIExtendedOp>},

  {"and", nullptr, nullptr, binary<arith::AndIOp>},
  {"or", nullptr, nullptr, binary<arith::OrIOp>},
  {"xor", nullptr, nullptr, binary<arith::XOrIOp>},
  {"not", nullptr, nullptr, invert},
  {"shift_left", nullptr, nullptr, shift<arith::ShLIOp>},
  {"shift_right_arithmetic", nullptr, nullptr, shift<arith::ShRSIOp>},
  {"shift_right_logical", nullptr, nullptr, shift<arith::ShRUIOp>},
  {"popcnt", nullptr, nullptr, unary<math::CtPopOp>},
  {"count_leading_zeros", nullptr, nullptr, unary<math::CountLeadingZerosOp>},

  {"floor", unary<math::FloorOp>},
  {"ceil", unary<math::CeilOp>},
  {"round_nearest_afz", unary<math::RoundOp>},
  {"round_nearest_even", unary<math::RoundEvenOp>},
  {"next_after", nextAfter},
  {"is_finite", againstInfinity<FloatTest::ONE, 0>},
  {"is_inf", againstInfinity<FloatTest::OEQ, 0>},
  {"is_pos_inf", againstInfinity<FloatTest::OEQ, 1>},
  {"is_neg_inf", againstInfinity<FloatTest::OEQ, -1>},

  {"real", same, unary<complex::ReOp>},
  {"imag", ifIrregular<zero>, unary<complex::ImOp>},
  {"conj", same, unary<complex::ConjOp>},
  {"complex", [](CoreBuilder &b, ValueRange x) -> Value {
     return Complex{{b, x[0]}, {b, x[1]}};
   }},

  {"sqrt", unary<math::SqrtOp>, precise<complex::SqrtOp>},
  {"rsqrt", widened<32, onReal<reciprocalRoot>>, precise<complex::RsqrtOp>},
  {"cbrt", unary<math::CbrtOp>, complexFormula<cubeRoot>},
  {"exponential", unary<math::ExpOp>, precise<complex::ExpOp>},
  {"exp2", unary<math::Exp2Op>, complexFormula<powerOfTwo>},
  {"exponential_minus_one", unary<math::ExpM1Op>, precise<complex::Expm1Op>},
  {"log", unary<math::LogOp>, precise<complex::LogOp>},
  {"log2", unary<math::Log2Op>, complexFormula<binaryLog>},
  {"log_plus_one", unary<math::Log1pOp>, precise<complex::Log1pOp>},
  {"logistic", widened<32, onReal<realLogistic>>, complexFormula<logistic>},
  {"sine", unary<math::SinOp>, precise<complex::SinOp>},
  {"cosine", unary<math::CosOp>, precise<complex::CosOp>},
  {"tan", unary<math::TanOp>, precise<complex::TanOp>},
  {"sinh", unary<math::SinhOp>, complexFormula<hyperbolicSin>},
  {"cosh", unary<math::CoshOp>, complexFormula<hyperbolicCos>},
  {"tanh", unary<math::TanhOp>, precise<complex::TanhOp>},
  {"asin", unary<math::AsinOp>, complexFormula<arcSin>},
  {"acos", unary<math::AcosOp>, complexFormula<arcCos>},
  {"atan", unary<math::AtanOp>, complexFormula<arcTan>},
  {"atan2", binary<math::Atan2Op>, precise2<complex::Atan2Op>},
  {"asinh", unary<math::AsinhOp>, complexFormula<arcSinh>},
  {"acosh", unary<math::AcoshOp>, complexFormula<arcCosh>},
  {"atanh", unary<math::AtanhOp>, complexFormula<arcTanh>},
  {"erf", unary<math::ErfOp>},
  {"erfc", unary<math::ErfcOp>},
  {"erf_inv", realFormula<inverseErf>},
  {"lgamma", realFormula<logGamma>},
  {"digamma", realFormula<digamma>},
  {"bessel_i1e", realFormula<scaledBesselI1>},
};
// clang-format on

ScalarRule stablehlo::findScalarRule(StringRef name, Type element) {
  const Row *row =
      llvm::find_if(rows, [&](const Row &row) { return row.name == name; });
  if (row == std::end(rows))
    return nullptr;
  if (isa<FloatType>(element))
    return row->onFloat;
  if (isa<ComplexType>(element))
    return row->onComplex;
  if (element.isInteger(1) && row->onBoolean)
    return row->onBoolean;
  return isUnsigned(element) && row->onUnsigned ? row->onUnsigned
                                                : row->onSigned;
}
