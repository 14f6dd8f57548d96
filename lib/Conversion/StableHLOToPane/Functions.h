// The math functions that no upstream op computes, on f64 or complex<f64>.

#ifndef PANE_LIB_CONVERSION_STABLEHLOTOPANE_FUNCTIONS_H
#define PANE_LIB_CONVERSION_STABLEHLOTOPANE_FUNCTIONS_H

#include "Dialect/Pane/Utils/CoreBuilder.h"

namespace mlir::pane::stablehlo {

/// A float in the program, for writing formulas as formulas.
struct Real {
  CoreBuilder &b;
  Value value;

  operator Value() const { return value; }
  Real like(double number) const {
    return {b, b.constant(value.getType(), number)};
  }
  template <typename Op, typename... More> Real apply(More... more) const {
    return {b, b.make<Op>(value, Value(more)...)};
  }
  Real operator-() const { return apply<arith::NegFOp>(); }
  /// This where `condition` holds, else `other`.
  Real where(Value condition, Value other) const {
    return {b, b.select(condition, value, other)};
  }
};

#define PANE_REAL_OPERATOR(symbol, Op)                                         \
  inline Real operator symbol(Real x, Real y) { return x.apply<Op>(y); }       \
  inline Real operator symbol(Real x, double y) { return x symbol x.like(y); } \
  inline Real operator symbol(double x, Real y) { return y.like(x) symbol y; }
PANE_REAL_OPERATOR(+, arith::AddFOp)
PANE_REAL_OPERATOR(-, arith::SubFOp)
PANE_REAL_OPERATOR(*, arith::MulFOp)
PANE_REAL_OPERATOR(/, arith::DivFOp)
#undef PANE_REAL_OPERATOR

struct Complex {
  Real re, im;

  static Complex split(CoreBuilder &b, Value value);
  operator Value() const;
};

Real inverseErf(Real x);
Real logGamma(Real x);
Real digamma(Real x);
Real scaledBesselI1(Real x);

Complex cubeRoot(Complex z);
Complex logistic(Complex z);
Complex powerOfTwo(Complex z);
Complex binaryLog(Complex z);
Complex arcCos(Complex z);
Complex arcCosh(Complex z);
Complex arcSin(Complex z);
Complex arcSinh(Complex z);
Complex arcTan(Complex z);
Complex arcTanh(Complex z);
Complex hyperbolicCos(Complex z);
Complex hyperbolicSin(Complex z);

} // namespace mlir::pane::stablehlo

#endif // PANE_LIB_CONVERSION_STABLEHLOTOPANE_FUNCTIONS_H
