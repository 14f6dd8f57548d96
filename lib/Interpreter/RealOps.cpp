// Interprets the arith and math ops on scalars. Where upstream gives poison,
// these give what the imported op would, and never trap.

#include "Machine.h"
#include "Support/Formats.h"
#include "Utils/Types.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::interpreter;
namespace bits = llvm::APIntOps;

using Int = const APInt &;
using Float = const APFloat &;

namespace {
/// Reads a register as an APInt or an APFloat, which may be widened to an f64.
struct Operand {
  Operand(Machine &machine, Value value, bool widens)
      : held(machine.get(value)), width(Format(value.getType()).width),
        widens(widens) {
    if (auto type = dyn_cast<FloatType>(value.getType()))
      semantics = &type.getFloatSemantics();
  }
  operator APInt() const { return held->scalar.asInteger(width); }
  operator APFloat() const {
    APFloat own = held->scalar.asFloat(*semantics);
    return widens ? APFloat(toDouble(own)) : own;
  }

  const Register *held;
  unsigned width;
  bool widens;
  const llvm::fltSemantics *semantics = nullptr;
};

/// Finds the step of an op in a list of ops and their meanings.
class Meanings {
public:
  Meanings(Machine &machine, Operation *op) : machine(machine), op(op) {}

  /// `meaning` takes the operands and gives result `result`. A double is
  /// rounded to the result's type.
  template <typename... Ops, typename Meaning>
  void define(Meaning meaning, unsigned result = 0) {
    if (isa<Ops...>(op))
      append(bind(meaning, result));
  }

  /// The host's function in double precision, rounded to the op's type.
  template <typename Op>
  void defineByHost(double (*function)(double), unsigned result = 0) {
    define<Op>([=](Float a) { return function(a.convertToDouble()); }, result);
  }
  template <typename Op> void defineByHost(double (*function)(double, double)) {
    define<Op>([=](Float a, Float b) {
      return function(a.convertToDouble(), b.convertToDouble());
    });
  }

  Step step;

private:
  void append(const Step &next) {
    step = step ? [earlier = step, next] { earlier(), next(); } : next;
  }

  template <typename Meaning> Step bind(Meaning meaning, unsigned result) {
    constexpr size_t arity = llvm::function_traits<Meaning>::num_args;
    return bind(meaning, result, std::make_index_sequence<arity>());
  }

  template <typename Meaning, size_t... I>
  Step bind(Meaning meaning, unsigned result, std::index_sequence<I...>) {
    bool widens = lacksNaNOrZero(op->getResult(result).getType());
    return [=, target = machine.get(op->getResult(result)),
            format = Format(op->getResult(result).getType()),
            ... operands = Operand(machine, op->getOperand(I), widens)] {
      auto value = meaning(operands...);
      if constexpr (std::is_same_v<decltype(value), double>) {
        target->unrounded = value;
        target->scalar = Element{format.fromDouble(value)};
      } else if constexpr (std::is_same_v<decltype(value), APFloat>) {
        target->scalar =
            Element::of(widens ? roundTo(value, *format.semantics) : value);
      } else {
        target->scalar = Element::of(value);
      }
    };
  }

  Machine &machine;
  Operation *op;
};
} // namespace

static APInt divide(Int a, Int b, bool isSigned, APInt::Rounding rounding) {
  if (b.isZero())
    return APInt::getAllOnes(a.getBitWidth());
  return isSigned ? bits::RoundingSDiv(a, b, rounding)
                  : bits::RoundingUDiv(a, b, rounding);
}

static APInt power(APInt base, APInt exponent) {
  if (exponent.isNegative() && !base.abs().isOne())
    return APInt::getZero(base.getBitWidth());
  APInt result(base.getBitWidth(), 1);
  for (; !exponent.isZero(); exponent.lshrInPlace(1), base *= base)
    if (exponent[0])
      result *= base;
  return result;
}

static void defineIntegerOps(Meanings &m) {
  using namespace arith;
  using enum APInt::Rounding;
  m.define<AddIOp, AddUIExtendedOp>([](Int a, Int b) { return a + b; });
  m.define<AddUIExtendedOp>([](Int a, Int b) { return (a + b).ult(a); }, 1);
  m.define<SubIOp>([](Int a, Int b) { return a - b; });
  m.define<MulIOp, MulSIExtendedOp, MulUIExtendedOp>(
      [](Int a, Int b) { return a * b; });
  m.define<MulSIExtendedOp>([](Int a, Int b) { return bits::mulhs(a, b); }, 1);
  m.define<MulUIExtendedOp>([](Int a, Int b) { return bits::mulhu(a, b); }, 1);
  m.define<DivSIOp>(
      [](Int a, Int b) { return divide(a, b, true, TOWARD_ZERO); });
  m.define<DivUIOp>([](Int a, Int b) { return divide(a, b, false, DOWN); });
  m.define<FloorDivSIOp>([](Int a, Int b) { return divide(a, b, true, DOWN); });
  m.define<CeilDivSIOp>([](Int a, Int b) { return divide(a, b, true, UP); });
  m.define<CeilDivUIOp>([](Int a, Int b) { return divide(a, b, false, UP); });
  m.define<RemSIOp>([](Int a, Int b) { return b.isZero() ? a : a.srem(b); });
  m.define<RemUIOp>([](Int a, Int b) { return b.isZero() ? a : a.urem(b); });
  m.define<AndIOp>([](Int a, Int b) { return a & b; });
  m.define<OrIOp>([](Int a, Int b) { return a | b; });
  m.define<XOrIOp>([](Int a, Int b) { return a ^ b; });
  m.define<ShLIOp>([](Int a, Int b) { return a.shl(b); });
  m.define<ShRSIOp>([](Int a, Int b) { return a.ashr(b); });
  m.define<ShRUIOp>([](Int a, Int b) { return a.lshr(b); });
  m.define<MinSIOp>([](Int a, Int b) { return bits::smin(a, b); });
  m.define<MaxSIOp>([](Int a, Int b) { return bits::smax(a, b); });
  m.define<MinUIOp>([](Int a, Int b) { return bits::umin(a, b); });
  m.define<MaxUIOp>([](Int a, Int b) { return bits::umax(a, b); });
  m.define<math::AbsIOp>([](Int a) { return a.abs(); });
  m.define<math::IPowIOp>([](Int a, Int b) { return power(a, b); });
  m.define<math::CountLeadingZerosOp>(
      [](Int a) { return APInt(64, a.countl_zero()); });
  m.define<math::CountTrailingZerosOp>(
      [](Int a) { return APInt(64, a.countr_zero()); });
  m.define<math::CtPopOp>([](Int a) { return APInt(64, a.popcount()); });
}

static void defineFloatOps(Meanings &m) {
  using namespace arith;
  m.define<AddFOp>([](Float a, Float b) { return a + b; });
  m.define<SubFOp>([](Float a, Float b) { return a - b; });
  m.define<MulFOp>([](Float a, Float b) { return a * b; });
  m.define<DivFOp>([](Float a, Float b) { return a / b; });
  m.define<NegFOp>([](Float a) { return -a; });
  m.define<MinimumFOp>([](Float a, Float b) { return llvm::minimum(a, b); });
  m.define<MaximumFOp>([](Float a, Float b) { return llvm::maximum(a, b); });
  m.define<MinNumFOp>([](Float a, Float b) { return llvm::minimumnum(a, b); });
  m.define<MaxNumFOp>([](Float a, Float b) { return llvm::maximumnum(a, b); });
  m.define<math::AbsFOp>([](Float a) { return llvm::abs(a); });
  m.define<math::CopySignOp>(
      [](Float a, Float b) { return APFloat::copySign(a, b); });
  m.define<math::ClampFOp>([](Float a, Float low, Float high) {
    return llvm::maximum(llvm::minimum(a, high), low);
  });
  m.define<math::FmaOp>([](Float a, Float b, Float c) {
    APFloat result = a;
    result.fusedMultiplyAdd(b, c, APFloat::rmNearestTiesToEven);
    return result;
  });
  m.define<math::FPowIOp>([](Float a, Int b) {
    double magnitude =
        std::pow(std::fabs(a.convertToDouble()), b.signedRoundToDouble());
    return a.isNegative() && b[0] ? -magnitude : magnitude;
  });
  m.define<math::IsNaNOp>([](Float a) { return a.isNaN(); });
  m.define<math::IsInfOp>([](Float a) { return a.isInfinity(); });
  m.define<math::IsFiniteOp>([](Float a) { return a.isFinite(); });
  m.define<math::IsNormalOp>([](Float a) { return a.isNormal(); });
}

static void defineLibraryOps(Meanings &m) {
  using namespace math;
  // These are exact: a double has over twice the precision of an f32.
  m.defineByHost<arith::RemFOp>(std::fmod);
  m.defineByHost<SqrtOp>(std::sqrt);
  m.defineByHost<FloorOp>(std::floor);
  m.defineByHost<CeilOp>(std::ceil);
  m.defineByHost<TruncOp>(std::trunc);
  m.defineByHost<RoundOp>(std::round);
  m.defineByHost<RoundEvenOp>(std::nearbyint);

  m.defineByHost<RsqrtOp>([](double a) { return 1 / std::sqrt(a); });
  m.defineByHost<CbrtOp>(std::cbrt);
  m.defineByHost<PowFOp>(std::pow);
  m.defineByHost<ExpOp>(std::exp);
  m.defineByHost<Exp2Op>(std::exp2);
  m.defineByHost<ExpM1Op>(std::expm1);
  m.defineByHost<LogOp>(std::log);
  m.defineByHost<Log2Op>(std::log2);
  m.defineByHost<Log10Op>(std::log10);
  m.defineByHost<Log1pOp>(std::log1p);
  m.defineByHost<SinOp>(std::sin);
  m.defineByHost<CosOp>(std::cos);
  m.defineByHost<SincosOp>(std::sin);
  m.defineByHost<SincosOp>(std::cos, 1);
  m.defineByHost<TanOp>(std::tan);
  m.defineByHost<AsinOp>(std::asin);
  m.defineByHost<AcosOp>(std::acos);
  m.defineByHost<AtanOp>(std::atan);
  m.defineByHost<Atan2Op>(std::atan2);
  m.defineByHost<SinhOp>(std::sinh);
  m.defineByHost<CoshOp>(std::cosh);
  m.defineByHost<TanhOp>(std::tanh);
  m.defineByHost<AsinhOp>(std::asinh);
  m.defineByHost<AcoshOp>(std::acosh);
  m.defineByHost<AtanhOp>(std::atanh);
  m.defineByHost<ErfOp>(std::erf);
  m.defineByHost<ErfcOp>(std::erfc);
}

static void defineCasts(Meanings &m, Operation *op) {
  using namespace arith;
  Value result = op->getResult(0);
  unsigned width = Format(result.getType()).width;
  m.define<ExtSIOp, IndexCastOp>([=](Int a) { return a.sextOrTrunc(width); });
  m.define<ExtUIOp, TruncIOp, IndexCastUIOp, BitcastOp>(
      [=](Int a) { return a.zextOrTrunc(width); });
  bool isUnsigned = isa<FPToUIOp, UIToFPOp>(op);
  m.define<FPToSIOp, FPToUIOp>([=](Float a) {
    llvm::APSInt integer(width, isUnsigned);
    bool isExact = false;
    a.convertToInteger(integer, APFloat::rmTowardZero, &isExact);
    return integer;
  });

  auto type = dyn_cast<FloatType>(result.getType());
  auto truncation = dyn_cast<TruncFOp>(op);
  if (!type || (truncation && truncation.getRoundingmode().value_or(
                                  RoundingMode::to_nearest_even) !=
                                  RoundingMode::to_nearest_even))
    return;
  const llvm::fltSemantics *semantics = &type.getFloatSemantics();
  m.define<ExtFOp, TruncFOp>([=](Float a) { return roundTo(a, *semantics); });
  m.define<SIToFPOp, UIToFPOp>([=](Int a) {
    APFloat real(lacksNaNOrZero(*semantics) ? APFloat::IEEEquad() : *semantics);
    real.convertFromAPInt(a, !isUnsigned, APFloat::rmNearestTiesToEven);
    return real;
  });
}

Step interpreter::translateRealOp(Machine &machine, Operation *op) {
  if (!isa<arith::ArithDialect, math::MathDialect>(op->getDialect()) ||
      !op->getResult(0).getType().isIntOrIndexOrFloat())
    return {};
  Meanings m(machine, op);
  defineIntegerOps(m);
  defineFloatOps(m);
  defineLibraryOps(m);
  defineCasts(m, op);
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    m.define<arith::CmpIOp>([predicate = compare.getPredicate()](Int a, Int b) {
      return arith::applyCmpPredicate(predicate, a, b);
    });
  if (auto compare = dyn_cast<arith::CmpFOp>(op))
    m.define<arith::CmpFOp>(
        [predicate = compare.getPredicate()](Float a, Float b) {
          return arith::applyCmpPredicate(predicate, a, b);
        });
  return m.step;
}
