// The math functions that no upstream op computes. All take f64 parts.

#include "Functions.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <limits>
#include <numbers>

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::stablehlo;

using Test = arith::CmpFPredicate;
using std::numbers::pi;
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

static Value is(Real x, Test test, double y) { return x.b.test(test, x, y); }
static Real abs(Real x) { return x.apply<math::AbsFOp>(); }
static Real log(Real x) { return x.apply<math::LogOp>(); }
static Real exp(Real x) { return x.apply<math::ExpOp>(); }
static Real sqrt(Real x) { return x.apply<math::SqrtOp>(); }
static Real asinh(Real x) { return x.apply<math::AsinhOp>(); }
static Real atan2(Real y, Real x) { return y.apply<math::Atan2Op>(x); }
static Real withSign(Real x, Real of) { return x.apply<math::CopySignOp>(of); }

/// The polynomial with `coefficients` from the highest power down.
static Real horner(Real x, ArrayRef<double> coefficients) {
  Value sum = x.like(coefficients.front());
  for (double coefficient : coefficients.drop_front())
    sum = Real{x.b, sum} * x + coefficient;
  return {x.b, sum};
}

/// Applies `step(value, i)` for each i below `count`.
static Real iterate(Real start, int count,
                    function_ref<Real(Real, Real)> step) {
  CoreBuilder &b = start.b;
  return {b, buildLoopNest(b, Sizes(Size(count)), {start, start.like(0)},
                           [&](auto, ValueRange now) {
                             Real i{b, now[1]};
                             return Values{step({b, now[0]}, i), i + 1};
                           })[0]};
}

Real stablehlo::inverseErf(Real x) {
  Real a = abs(x);
  // Winitzki's guess has three digits, and each of Halley's steps triples them.
  constexpr double shape = 0.147;
  Real tail = (-a).apply<math::Log1pOp>() + a.apply<math::Log1pOp>();
  Real middle = 2 / (pi * shape) + tail * 0.5;
  // Near 0 that formula cancels, and the series' first term serves instead.
  Real guess = (a * (std::sqrt(pi) / 2))
                   .where(is(a, Test::OLT, 0.01),
                          sqrt(sqrt(middle * middle - tail / shape) - middle));
  Real root = iterate(guess, 3, [&](Real y, Real) {
    Real excess =
        (y.apply<math::ErfOp>() - a)
            .where(is(a, Test::OLT, 0.5), (1 - a) - y.apply<math::ErfcOp>());
    return y - excess / (2 / std::sqrt(pi) * exp(-y * y) + y * excess);
  });
  return withSign(x.like(infinity).where(is(a, Test::OEQ, 1), root), x);
}

/// Stirling's series are exact to f64 from here on.
constexpr int stirlingStart = 12;

/// The distance to the nearest integer, times pi.
static Real reduceAngle(Real x) {
  return (x - x.apply<math::RoundEvenOp>()) * pi;
}

/// zeta(k) - 1, with the tail of its sum by Euler and Maclaurin.
static double zetaMinusOne(int k) {
  constexpr int cut = 1000;
  double sum = std::pow(cut, -k) * (cut / (k - 1.) + 0.5 + k / (12. * cut));
  for (int n = cut - 1; n > 1; --n)
    sum += std::pow(n, -k);
  return sum;
}

/// For 0 < y < stirlingStart, from the Taylor series at 2. Stirling's would
/// cancel near the roots 1 and 2.
static Real smallLogGamma(Real y) {
  SmallVector<double> coefficients;
  // Within 1/2 of 2, term k is below 4^-k, so later ones are lost in an f64.
  constexpr int lastTerm = 28;
  for (int k = lastTerm; k > 1; --k)
    coefficients.push_back((k % 2 ? -1 : 1) * zetaMinusOne(k) / k);
  coefficients.push_back(1 - std::numbers::egamma);
  Real whole = y.apply<math::RoundEvenOp>(), t = y - whole;
  Real falling = iterate(y.like(1), stirlingStart - 2, [&](Real soFar, Real i) {
    return (soFar * (t + (i + 2)))
        .where(y.b.test(Test::OLT, i + 2, whole), soFar);
  });
  Real rising = (y * (y + 1)).where(is(whole, Test::OEQ, 0), y);
  return horner(t, coefficients) * t +
         (-log(rising)).where(is(whole, Test::OLT, 2), log(falling));
}

Real stablehlo::logGamma(Real x) {
  Value reflected = is(x, Test::OLE, 0);
  Real y = (1 - x).where(reflected, x);
  Real series =
      horner(1 / (y * y), {1 / 156., -691 / 360360., 1 / 1188., -1 / 1680.,
                           1 / 1260., -1 / 360., 1 / 12.});
  Real large =
      (y - 0.5) * (log(y) - 1) + (std::log(2 * pi) - 1) / 2 + series / y;
  Real value = smallLogGamma(y).where(is(y, Test::OLT, stirlingStart), large);
  Real sine = abs(reduceAngle(x).apply<math::SinOp>());
  // Adding 0 makes a root +0.
  Real finite = (std::log(pi) - log(sine) - value).where(reflected, value + 0);
  return x.like(infinity).where(is(abs(x), Test::OEQ, infinity), finite);
}

Real stablehlo::digamma(Real x) {
  Value reflected = is(x, Test::OLE, 0);
  Real y = (1 - x).where(reflected, x);
  Real harmonic = iterate(y.like(0), stirlingStart,
                          [&](Real sum, Real i) { return sum + 1 / (y + i); });
  Real z = y + stirlingStart, inverseSquare = 1 / (z * z);
  Real series =
      horner(inverseSquare, {1 / 12., -691 / 32760., 1 / 132., -1 / 240.,
                             1 / 252., -1 / 120., 1 / 12.});
  Real value = log(z) - 0.5 / z - series * inverseSquare - harmonic;
  Real angle = reduceAngle(x);
  Real mirrored = x.like(notANumber)
                      .where(is(angle, Test::OEQ, 0),
                             value - pi / angle.apply<math::TanOp>());
  return mirrored.where(reflected, value);
}

Real stablehlo::scaledBesselI1(Real x) {
  Real a = abs(x);
  // Both series in nested form, from their last terms back.
  constexpr int nearTerms = 40, farTerms = 30;
  // The asymptotic series diverges, but from here on only after its terms have
  // fallen below an f64's precision.
  constexpr double farStart = 20;
  Real near = iterate(a.like(1), nearTerms, [&](Real rest, Real i) {
    Real k = nearTerms - i;
    return 1 + rest * a * a / (4 * k * (k + 1));
  });
  Real far = iterate(a.like(1), farTerms, [&](Real rest, Real i) {
    Real k = farTerms - i, odd = 2 * k - 1;
    return 1 + rest * (odd * odd - 4) / (8 * k * a);
  });
  return withSign(
      (near * a * 0.5 * exp(-a))
          .where(is(a, Test::OLT, farStart), far / sqrt(2 * pi * a)),
      x);
}

Complex Complex::split(CoreBuilder &b, Value value) {
  return {{b, b.make<complex::ReOp>(value)}, {b, b.make<complex::ImOp>(value)}};
}

Complex::operator Value() const {
  return re.b.make<complex::CreateOp>(ComplexType::get(re.value.getType()),
                                      re.value, im.value);
}

template <typename Op, typename... More>
static Complex apply(Complex z, More... more) {
  CoreBuilder &b = z.re.b;
  return Complex::split(b, b.make<Op>(Value(z), Value(more)...));
}

static Complex sqrt(Real re, Real im) {
  return apply<complex::SqrtOp>({re, im});
}
static Complex timesI(Complex z) { return {-z.im, z.re}; }
static Complex overI(Complex z) { return {z.im, -z.re}; }

Complex stablehlo::cubeRoot(Complex z) {
  CoreBuilder &b = z.re.b;
  Real length = Real{b, b.make<complex::AbsOp>(Value(z))}.apply<math::CbrtOp>();
  Real angle = atan2(z.im, z.re) / 3;
  return {length * angle.apply<math::CosOp>(),
          length * angle.apply<math::SinOp>()};
}

Complex stablehlo::logistic(Complex z) {
  Complex power = apply<complex::ExpOp>({-z.re, -z.im});
  return apply<complex::DivOp>({z.re.like(1), z.re.like(0)},
                               Complex{power.re + 1, power.im});
}

Complex stablehlo::powerOfTwo(Complex z) {
  using std::numbers::ln2;
  Real length = z.re.apply<math::Exp2Op>();
  Complex turn = apply<complex::ExpOp>({z.re.like(0), z.im * ln2});
  return {length * turn.re,
          z.im.where(is(z.im, Test::OEQ, 0), length * turn.im)};
}

Complex stablehlo::binaryLog(Complex z) {
  Complex natural = apply<complex::LogOp>(z);
  return {natural.re * std::numbers::log2e, natural.im * std::numbers::log2e};
}

// These three follow Kahan, "Branch cuts for complex elementary functions".

Complex stablehlo::arcCos(Complex z) {
  Complex minus = sqrt(1 - z.re, -z.im), plus = sqrt(1 + z.re, z.im);
  return {2 * atan2(minus.re, plus.re),
          asinh(plus.re * minus.im - plus.im * minus.re)};
}

Complex stablehlo::arcCosh(Complex z) {
  Complex minus = sqrt(z.re - 1, z.im), plus = sqrt(z.re + 1, z.im);
  return {asinh(minus.re * plus.re + minus.im * plus.im),
          2 * atan2(minus.im, plus.re)};
}

Complex stablehlo::arcSin(Complex z) {
  Complex minus = sqrt(1 - z.re, -z.im), plus = sqrt(1 + z.re, z.im);
  return {atan2(z.re, minus.re * plus.re - minus.im * plus.im),
          asinh(minus.re * plus.im - minus.im * plus.re)};
}

Complex stablehlo::arcSinh(Complex z) { return overI(arcSin(timesI(z))); }

Complex stablehlo::arcTanh(Complex z) {
  Real x = abs(z.re), rest = 1 - x, ySquared = z.im * z.im;
  Real re = 0.25 * (4 * x / (rest * rest + ySquared)).apply<math::Log1pOp>();
  return {withSign(re, z.re), 0.5 * atan2(2 * z.im, rest * (1 + x) - ySquared)};
}

Complex stablehlo::arcTan(Complex z) { return overI(arcTanh(timesI(z))); }

Complex stablehlo::hyperbolicCos(Complex z) {
  return {z.re.apply<math::CoshOp>() * z.im.apply<math::CosOp>(),
          z.re.apply<math::SinhOp>() * z.im.apply<math::SinOp>()};
}

Complex stablehlo::hyperbolicSin(Complex z) {
  return {z.re.apply<math::SinhOp>() * z.im.apply<math::CosOp>(),
          z.re.apply<math::CoshOp>() * z.im.apply<math::SinOp>()};
}
