// Interprets the complex ops. Arithmetic rounds each step to the parts' type;
// the other functions come from the host's library, in extended precision.

#include "Machine.h"
#include "Support/Formats.h"
#include "mlir/Dialect/Complex/IR/Complex.h"

#include <complex>

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::interpreter;

namespace {
struct Complex {
  APFloat re, im;
};
using Exact = const Complex &;
using Host = std::complex<long double>;
using ExactFunction = Complex (*)(Exact, Exact);
using HostFunction = Host (*)(Host, Host);
} // namespace

static Complex multiply(Exact a, Exact b) {
  return {a.re * b.re - a.im * b.im, a.im * b.re + a.re * b.im};
}

/// The quotient when Smith's method gives two NaNs, as in Annex G of C.
static std::optional<Complex> divideSpecial(Exact a, Exact b) {
  const llvm::fltSemantics &semantics = a.re.getSemantics();
  auto isFinite = [](Exact z) { return z.re.isFinite() && z.im.isFinite(); };
  auto isInfinite = [](Exact z) {
    return z.re.isInfinity() || z.im.isInfinity();
  };
  auto direction = [&](Exact z) -> Complex {
    return {APFloat::copySign(APFloat(semantics, z.re.isInfinity()), z.re),
            APFloat::copySign(APFloat(semantics, z.im.isInfinity()), z.im)};
  };
  auto scaledRatio = [](const APFloat &scale, Exact x, Exact y) -> Complex {
    return {scale * (x.re * y.re + x.im * y.im),
            scale * (x.im * y.re - x.re * y.im)};
  };
  if (b.re.isZero() && b.im.isZero()) {
    APFloat infinity = APFloat::getInf(semantics, b.re.isNegative());
    return Complex{infinity * a.re, infinity * a.im};
  }
  if (isInfinite(a) && isFinite(b))
    return scaledRatio(APFloat::getInf(semantics), direction(a), b);
  if (isFinite(a) && isInfinite(b))
    return scaledRatio(APFloat::getZero(semantics), a, direction(b));
  return std::nullopt;
}

/// Smith's method, which avoids overflow in the denominator.
static Complex divide(Exact a, Exact b) {
  bool isSteep = llvm::abs(b.re) < llvm::abs(b.im);
  APFloat ratio = isSteep ? b.re / b.im : b.im / b.re;
  APFloat scale = isSteep ? b.im + ratio * b.re : b.re + ratio * b.im;
  Complex result = isSteep ? Complex{a.re * ratio + a.im, a.im * ratio - a.re}
                           : Complex{a.re + a.im * ratio, a.im - a.re * ratio};
  result = {result.re / scale, result.im / scale};
  if (result.re.isNaN() && result.im.isNaN())
    return divideSpecial(a, b).value_or(result);
  return result;
}

static ExactFunction findArithmetic(Operation *op) {
  using namespace complex;
  if (isa<AddOp>(op))
    return [](Exact a, Exact b) { return Complex{a.re + b.re, a.im + b.im}; };
  if (isa<SubOp>(op))
    return [](Exact a, Exact b) { return Complex{a.re - b.re, a.im - b.im}; };
  if (isa<NegOp>(op))
    return [](Exact a, Exact) { return Complex{-a.re, -a.im}; };
  if (isa<ConjOp>(op))
    return [](Exact a, Exact) { return Complex{a.re, -a.im}; };
  if (isa<MulOp>(op))
    return multiply;
  return isa<DivOp>(op) ? divide : nullptr;
}

static Host power(Host base, Host exponent) {
  // Zero wins over infinity and NaN, so that z^0 and 1^w are 1.
  auto times = [](long double a, long double b) {
    return a == 0 || b == 0 ? 0 : a * b;
  };
  Host z = std::log(base);
  return std::exp(Host(
      times(exponent.real(), z.real()) - times(exponent.imag(), z.imag()),
      times(exponent.real(), z.imag()) + times(exponent.imag(), z.real())));
}

static Host expMinusOne(Host z) {
  if (std::isinf(z.real()))
    return std::exp(z) - 1.0L;
  long double halfSine = std::sin(z.imag() / 2);
  return {std::expm1(z.real()) * std::cos(z.imag()) - 2 * halfSine * halfSine,
          z.imag() == 0 ? z.imag() : std::exp(z.real()) * std::sin(z.imag())};
}

static Host logOnePlus(Host z) {
  Host result = std::log(z + 1.0L);
  if (std::abs(z) < 0.5)
    result.real(std::log1p(2 * z.real() + std::norm(z)) / 2);
  return result;
}

/// -i log((x + iy) / sqrt(x^2 + y^2))
static Host arcTangent(Host y, Host x) {
  Host point(x.real() - y.imag(), x.imag() + y.real());
  Host square = x * x + y * y;
  if (std::abs(square) < std::abs(x * x) / 2)
    square = point * Host(x.real() + y.imag(), x.imag() - y.real());
  Host turn = std::log(point / std::sqrt(square));
  return {turn.imag(), -turn.real()};
}

static HostFunction findFunction(Operation *op) {
  using namespace complex;
  using Entry = std::pair<bool, HostFunction>;
  const Entry entries[] = {
      {isa<AbsOp>(op), [](Host a, Host) { return Host(std::abs(a)); }},
      {isa<AngleOp>(op), [](Host a, Host) { return Host(std::arg(a)); }},
      {isa<SignOp>(op),
       [](Host a, Host) { return a == Host(0) ? a : a / std::abs(a); }},
      {isa<SqrtOp>(op), [](Host a, Host) { return std::sqrt(a); }},
      {isa<RsqrtOp>(op), [](Host a, Host) { return Host(1) / std::sqrt(a); }},
      {isa<PowOp, PowiOp>(op), power},
      {isa<ExpOp>(op), [](Host a, Host) { return std::exp(a); }},
      {isa<Expm1Op>(op), [](Host a, Host) { return expMinusOne(a); }},
      {isa<LogOp>(op), [](Host a, Host) { return std::log(a); }},
      {isa<Log1pOp>(op), [](Host a, Host) { return logOnePlus(a); }},
      {isa<SinOp>(op), [](Host a, Host) { return std::sin(a); }},
      {isa<CosOp>(op), [](Host a, Host) { return std::cos(a); }},
      {isa<TanOp>(op), [](Host a, Host) { return std::tan(a); }},
      {isa<TanhOp>(op), [](Host a, Host) { return std::tanh(a); }},
      {isa<Atan2Op>(op), arcTangent}};
  const Entry *found =
      llvm::find_if(entries, [](const Entry &entry) { return entry.first; });
  return found == std::end(entries) ? nullptr : found->second;
}

Step interpreter::translateComplexOp(Machine &machine, Operation *op) {
  if (!isa<complex::ComplexDialect>(op->getDialect()) ||
      op->getNumOperands() == 0)
    return {};
  const Element *first = &machine.get(op->getOperands().front())->scalar;
  const Element *last = &machine.get(op->getOperands().back())->scalar;
  Element *result = &machine.get(op->getResult(0))->scalar;
  if (isa<complex::CreateOp>(op))
    return [=] { *result = {first->bits, last->bits}; };
  if (isa<complex::ReOp>(op))
    return [=] { *result = {first->bits}; };
  if (isa<complex::ImOp>(op))
    return [=] { *result = first->getImaginary(); };

  auto type = dyn_cast<ComplexType>(op->getOperand(0).getType());
  if (!type)
    return {};
  const llvm::fltSemantics *semantics =
      &cast<FloatType>(type.getElementType()).getFloatSemantics();
  auto read = [=](const Element *z) -> Complex {
    return {z->asFloat(*semantics), z->getImaginary().asFloat(*semantics)};
  };
  if (isa<complex::EqualOp, complex::NotEqualOp>(op))
    return [=, wanted = isa<complex::EqualOp>(op)] {
      Complex a = read(first), b = read(last);
      *result = Element::of((a.re == b.re && a.im == b.im) == wanted);
    };
  if (ExactFunction function = findArithmetic(op))
    return [=] {
      Complex z = function(read(first), read(last));
      *result = Element::of(z.re, z.im);
    };
  auto readHost = [=](const Element *z) -> Host {
    Complex parts = read(z);
    return {parts.re.convertToDouble(), parts.im.convertToDouble()};
  };
  auto round = [=](long double part) {
    return roundTo(APFloat(static_cast<double>(part)), *semantics);
  };
  // The exponent of complex.powi is an integer.
  auto exponent = dyn_cast<IntegerType>(op->getOperands().back().getType());
  if (HostFunction function = findFunction(op))
    return [=] {
      Host z = function(
          readHost(first),
          exponent ? Host(last->asInteger(exponent.getWidth()).getSExtValue())
                   : readHost(last));
      *result = Element::of(round(z.real()), round(z.imag()));
    };
  return {};
}
