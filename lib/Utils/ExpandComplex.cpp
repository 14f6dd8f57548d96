// Expands complex arithmetic and functions into ops on their parts.

#include "Utils/ExpandComplex.h"
#include "Utils/ScalarBuilder.h"
#include "Utils/ScalarConvert.h"
#include "mlir/Conversion/ComplexToStandard/ComplexToStandard.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Transforms/DialectConversion.h"

#include <cmath>

using namespace mlir;
using namespace mlir::pane;

/// Computes a function of complex<f32> in f64. Its formula cancels and
/// overflows, and the wider type hides both.
static void widenComplexFunction(Operation *op) {
  OpBuilder builder(op);
  auto wideType = ComplexType::get(builder.getF64Type());
  for (OpOperand &operand : op->getOpOperands())
    operand.set(buildScalarConvert(builder, op->getLoc(), operand.get(),
                                   operand.get().getType(), wideType));
  Value result = op->getResult(0);
  Type type = result.getType();
  auto uses = llvm::to_vector(llvm::make_pointer_range(result.getUses()));
  result.setType(type.isF32() ? wideType.getElementType() : wideType);
  builder.setInsertionPointAfter(op);
  Value narrowed =
      buildScalarConvert(builder, op->getLoc(), result, result.getType(), type);
  for (OpOperand *use : uses)
    use->set(narrowed);
}

namespace {
/// The functions whose upstream expansions lose all accuracy near a zero,
/// overflow too early, or depart from Annex G of C. All take f64 parts.
class ComplexExpander : ScalarBuilder {
public:
  using ScalarBuilder::ScalarBuilder;

  /// The result of `op`, or null to leave it to upstream.
  Value expand(Operation *op);

private:
  struct Complex {
    Value re, im;
  };
  Complex split(Value z) {
    return {make<complex::ReOp>(z), make<complex::ImOp>(z)};
  }
  Value join(Complex z) {
    return make<complex::CreateOp>(ComplexType::get(z.re.getType()), z.re,
                                   z.im);
  }
  Complex choose(Value condition, Complex ifTrue, Complex ifFalse) {
    return {select(condition, ifTrue.re, ifFalse.re),
            select(condition, ifTrue.im, ifFalse.im)};
  }
  Value like(Value x, double number) { return constant(x.getType(), number); }
  Value isFinite(Value x) { return make<math::IsFiniteOp>(x); }
  Value isLarge(Value x) {
    return test(FloatTest::OGT, make<math::AbsFOp>(x), largestExponent);
  }

  /// The larger and the smaller magnitude of the parts.
  std::pair<Value, Value> sortParts(Complex z);
  Value times(Value a, Value b);
  Complex timesExp(Complex z, Value exponent, double factor);
  std::pair<Complex, Value> rescale(Complex z);
  Value abs(Complex z);
  Complex sqrt(Complex z);
  Complex sign(Complex z);
  Complex exp(Complex z);
  Complex expMinusOne(Complex z);
  Complex log(Complex z);
  Complex logOnePlus(Complex z);
  Complex power(Complex base, Complex exponent);
  Complex sinOrCos(Complex z, bool isSine);
  Complex tanOrTanh(Operation *op);
  Complex atan2(Value y, Value x);

  /// Up to here a real exponential does not overflow.
  static constexpr double largestExponent = 700;
};
} // namespace

using arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::DivFOp, arith::OrIOp;

std::pair<Value, Value> ComplexExpander::sortParts(Complex z) {
  Value re = make<math::AbsFOp>(z.re), im = make<math::AbsFOp>(z.im);
  return {make<arith::MaximumFOp>(re, im), make<arith::MinimumFOp>(re, im)};
}

/// A product in which zero wins over infinity and NaN.
Value ComplexExpander::times(Value a, Value b) {
  Value zero = constant(a.getType(), 0.0);
  Value aIsZero = test(FloatTest::OEQ, a, zero);
  Value bIsZero = test(FloatTest::OEQ, b, zero);
  Value left = select(bIsZero, make<math::CopySignOp>(zero, a), a);
  return make<MulFOp>(left,
                      select(aIsZero, make<math::CopySignOp>(zero, b), b));
}

Value ComplexExpander::abs(Complex z) {
  auto [larger, smaller] = sortParts(z);
  Value ratio = make<DivFOp>(smaller, larger);
  Value root =
      make<math::SqrtOp>(with<AddFOp>(make<MulFOp>(ratio, ratio), 1.0));
  Value reIsInfinite = make<math::IsInfOp>(z.re);
  Value isInfinite = make<OrIOp>(reIsInfinite, make<math::IsInfOp>(z.im));
  Value finite = times(larger, root);
  return select(isInfinite, constant(z.re.getType(), HUGE_VAL), finite);
}

/// z * e^exponent * factor. A large power comes as four equal roots, which puts
/// off overflow until the result itself overflows.
ComplexExpander::Complex ComplexExpander::timesExp(Complex z, Value exponent,
                                                   double factor) {
  Value isSplit = test(FloatTest::OGT, exponent, largestExponent);
  Value first = make<math::ExpOp>(
      select(isSplit, with<MulFOp>(exponent, 0.25), exponent));
  Value rest = select(isSplit, first, like(first, 1));
  for (Value next : {with<MulFOp>(first, factor), rest, rest, rest})
    z = {times(z.re, next), times(z.im, next)};
  return z;
}

/// z times a power of four, so that its modulus neither overflows nor is
/// subnormal, and that power.
std::pair<ComplexExpander::Complex, Value> ComplexExpander::rescale(Complex z) {
  constexpr double step = 0x1p64, limit = 0x1p1000;
  Value larger = sortParts(z).first;
  Value scale = like(larger, 1);
  for (auto [beyond, bound, power] :
       {std::tuple(FloatTest::OGT, limit, 1 / step),
        {FloatTest::OLT, 1 / limit, step}}) {
    Value isBeyond = test(beyond, larger, bound);
    scale = select(isBeyond, like(larger, power), scale);
  }
  return {{make<MulFOp>(z.re, scale), make<MulFOp>(z.im, scale)}, scale};
}

ComplexExpander::Complex ComplexExpander::sqrt(Complex z) {
  auto [scaled, scale] = rescale(z);
  Value sum = make<AddFOp>(abs(scaled), make<math::AbsFOp>(scaled.re));
  Value larger = make<math::SqrtOp>(with<MulFOp>(sum, 0.5));
  larger = make<DivFOp>(larger, make<math::SqrtOp>(scale));
  Value height = make<math::AbsFOp>(z.im);
  Value smaller = make<DivFOp>(height, with<MulFOp>(larger, 2.0));
  smaller = select(test(FloatTest::OEQ, larger, 0.0), larger, smaller);
  Complex root = choose(test(FloatTest::OLT, z.re, 0.0), {smaller, larger},
                        {larger, smaller});
  root = choose(make<math::IsInfOp>(height), {height, height}, root);
  return {root.re, make<math::CopySignOp>(root.im, z.im)};
}

ComplexExpander::Complex ComplexExpander::sign(Complex z) {
  Complex scaled = rescale(z).first;
  Value modulus = abs(scaled);
  Complex unit = {make<DivFOp>(scaled.re, modulus),
                  make<DivFOp>(scaled.im, modulus)};
  return choose(test(FloatTest::OEQ, modulus, 0.0), z, unit);
}

ComplexExpander::Complex ComplexExpander::exp(Complex z) {
  Complex turn = {make<math::CosOp>(z.im), make<math::SinOp>(z.im)};
  Complex result = timesExp(turn, z.re, 1);
  // Without an angle, only an infinite real part gives anything but NaN.
  Value isKnown = isFinite(z.im);
  isKnown = make<OrIOp>(isKnown, test(FloatTest::OEQ, z.re, -HUGE_VAL));
  turn.re = select(test(FloatTest::OEQ, z.re, HUGE_VAL), z.re, turn.re);
  return choose(isKnown, result, turn);
}

ComplexExpander::Complex ComplexExpander::expMinusOne(Complex z) {
  Complex result = exp(z);
  Value halfSine = make<math::SinOp>(with<MulFOp>(z.im, 0.5));
  Value cosine = make<math::CosOp>(z.im);
  Value near = make<MulFOp>(make<math::ExpM1Op>(z.re), cosine);
  near =
      make<SubFOp>(near, make<MulFOp>(with<MulFOp>(halfSine, 2.0), halfSine));
  Value far = with<SubFOp>(result.re, 1.0);
  return {select(isLarge(z.re), far, near), result.im};
}

ComplexExpander::Complex ComplexExpander::log(Complex z) {
  auto [larger, smaller] = sortParts(z);
  Value below = with<SubFOp>(larger, 1.0), above = with<AddFOp>(larger, 1.0);
  Value square = make<MulFOp>(smaller, smaller);
  Value nearOne = with<MulFOp>(
      make<math::Log1pOp>(make<AddFOp>(make<MulFOp>(below, above), square)),
      0.5);
  Value isNearOne = test(FloatTest::OLT, make<math::AbsFOp>(below), 0.5);
  auto [scaled, scale] = rescale(z);
  Value far = make<math::LogOp>(abs(scaled));
  far = make<SubFOp>(far, make<math::LogOp>(scale));
  return {select(isNearOne, nearOne, far), make<math::Atan2Op>(z.im, z.re)};
}

ComplexExpander::Complex ComplexExpander::logOnePlus(Complex z) {
  Complex result = log({with<AddFOp>(z.re, 1.0), z.im});
  Value square = make<MulFOp>(z.im, z.im);
  Value excess =
      make<AddFOp>(make<MulFOp>(z.re, with<AddFOp>(z.re, 2.0)), square);
  Value nearZero = with<MulFOp>(make<math::Log1pOp>(excess), 0.5);
  return {select(test(FloatTest::OLT, abs(z), 0.5), nearZero, result.re),
          result.im};
}

ComplexExpander::Complex ComplexExpander::power(Complex base,
                                                Complex exponent) {
  Complex z = log(base);
  Value re = times(exponent.re, z.re), im = times(exponent.re, z.im);
  return exp({make<SubFOp>(re, times(exponent.im, z.im)),
              make<AddFOp>(im, times(exponent.im, z.re))});
}

ComplexExpander::Complex ComplexExpander::sinOrCos(Complex z, bool isSine) {
  Value sine = make<math::SinOp>(z.re), cosine = make<math::CosOp>(z.re);
  Value slope = isSine ? cosine : make<arith::NegFOp>(sine);
  Complex wave = {isSine ? sine : cosine, slope};
  Complex near = {times(wave.re, make<math::CoshOp>(z.im)),
                  times(wave.im, make<math::SinhOp>(z.im))};
  wave.im = make<MulFOp>(slope, make<math::CopySignOp>(like(slope, 1), z.im));
  Value height = make<math::AbsFOp>(z.im);
  Complex result = choose(isLarge(z.im), timesExp(wave, height, 0.5), near);
  // Without an angle, an infinite modulus still shows in one part.
  Value &part = isSine ? result.im : result.re;
  Value isLost = isNaN(sine);
  isLost = make<arith::AndIOp>(isLost, make<math::IsInfOp>(z.im));
  part = select(isLost, height, part);
  return result;
}

/// Upstream's, except near the axis of the poles. A zero stays a zero beside an
/// infinity or a NaN.
ComplexExpander::Complex ComplexExpander::tanOrTanh(Operation *op) {
  Complex z = split(op->getOperand(0));
  Complex result = split(clone(*op)->getResult(0));
  bool isTan = isa<complex::TanOp>(op);
  Value Complex::*part = isTan ? &Complex::im : &Complex::re;
  Value Complex::*angle = isTan ? &Complex::re : &Complex::im;

  // tanh(x + iy) = (sinh x cosh x + i sin y cos y) / (sinh^2 x + cos^2 y).
  // This denominator does not cancel beside a pole.
  Value rise = make<math::SinhOp>(z.*part), turn = make<math::CosOp>(z.*angle);
  Value scale = make<MulFOp>(rise, rise);
  scale = make<AddFOp>(scale, make<MulFOp>(turn, turn));
  Complex near;
  near.*part =
      make<DivFOp>(make<MulFOp>(rise, make<math::CoshOp>(z.*part)), scale);
  near.*angle =
      make<DivFOp>(make<MulFOp>(turn, make<math::SinOp>(z.*angle)), scale);
  Value isNear = test(FloatTest::OLT, make<math::AbsFOp>(z.*part), 1.0);
  result = choose(isNear, near, result);
  result.*part =
      select(test(FloatTest::OEQ, z.*part, 0.0), z.*part, result.*part);
  return result;
}

/// -i log((x + iy) / sqrt(x^2 + y^2))
ComplexExpander::Complex ComplexExpander::atan2(Value y, Value x) {
  Complex a = split(y), b = split(x);
  Value point = join({make<SubFOp>(b.re, a.im), make<AddFOp>(b.im, a.re)});
  Value first = make<complex::MulOp>(x, x);
  Complex square =
      split(make<complex::AddOp>(first, make<complex::MulOp>(y, y)));
  // Where that sum cancels, (x + iy)(x - iy) keeps its digits.
  Value mirror = join({make<AddFOp>(b.re, a.im), make<SubFOp>(b.im, a.re)});
  Value cancels =
      test(FloatTest::OLT, abs(square), with<MulFOp>(abs(split(first)), 0.5));
  square = choose(cancels, split(make<complex::MulOp>(point, mirror)), square);
  Complex turn = log(split(make<complex::DivOp>(point, join(sqrt(square)))));
  return {turn.im, make<arith::NegFOp>(turn.re)};
}

Value ComplexExpander::expand(Operation *op) {
  auto in = [&](unsigned index) { return split(op->getOperand(index)); };
  if (isa<complex::AbsOp>(op))
    return abs(in(0));
  if (isa<complex::ExpOp>(op))
    return join(exp(in(0)));
  if (isa<complex::Expm1Op>(op))
    return join(expMinusOne(in(0)));
  if (isa<complex::SqrtOp>(op))
    return join(sqrt(in(0)));
  if (isa<complex::SignOp>(op))
    return join(sign(in(0)));
  if (isa<complex::TanOp, complex::TanhOp>(op))
    return join(tanOrTanh(op));
  if (isa<complex::Atan2Op>(op))
    return join(atan2(op->getOperand(0), op->getOperand(1)));
  if (isa<complex::LogOp>(op))
    return join(log(in(0)));
  if (isa<complex::Log1pOp>(op))
    return join(logOnePlus(in(0)));
  if (isa<complex::PowOp>(op)) {
    Complex base = in(0);
    return join(power(base, in(1)));
  }
  if (isa<complex::SinOp, complex::CosOp>(op))
    return join(sinOrCos(in(0), isa<complex::SinOp>(op)));
  return nullptr;
}

LogicalResult pane::expandComplexOps(Operation *root,
                                     function_ref<bool(Operation *)> keeps) {
  using namespace complex;
  bool found = false;
  root->walk([&](Operation *op) {
    found |= isa_and_nonnull<ComplexDialect>(op->getDialect());
    if (isa<AbsOp, Atan2Op, CosOp, ExpOp, Expm1Op, LogOp, Log1pOp, PowOp,
            RsqrtOp, SignOp, SinOp, SqrtOp, TanOp, TanhOp>(op) &&
        cast<ComplexType>(op->getOperand(0).getType()).getElementType().isF32())
      widenComplexFunction(op);
    IRRewriter rewriter(op);
    if (Value result = ComplexExpander(rewriter, op->getLoc()).expand(op))
      rewriter.replaceOp(op, result);
  });
  if (!found)
    return success();

  RewritePatternSet patterns(root->getContext());
  populateComplexToStandardConversionPatterns(patterns,
                                              ComplexRangeFlags::improved);
  ConversionTarget target(*root->getContext());
  target.addIllegalDialect<ComplexDialect>();
  target.addLegalOp<ConstantOp, CreateOp, ReOp, ImOp>();
  if (keeps)
    target.addDynamicallyLegalOp<AddOp, MulOp>(
        [&](Operation *op) { return keeps(op); });
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  // Upstream's folds of complex arithmetic are not exact.
  ConversionConfig config;
  config.foldingMode = DialectConversionFoldingMode::Never;
  return applyPartialConversion(root, target, std::move(patterns), config);
}
