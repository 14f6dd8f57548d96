// Carries intervals through the scalar ops.
//
// Rounding never swaps two numbers, so an op that is monotonic before it rounds
// has its extremes at the ends of its operands' intervals. The op's own step is
// run there, and at the few points where some op turns or leaves its domain.

#include "Machine.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>
#include <complex>
#include <numbers>

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::interpreter;

using std::numbers::pi;

namespace {
struct Result {
  Register *held;
  Format format, working;
};

class IntervalStep {
public:
  IntervalStep(Machine &machine, Operation *op, Step compute);
  void operator()() const;

private:
  /// Adds what the target may give for the operands' present values.
  void addOutcome(Hull &hull, const Result &result) const;
  void addRealFunction(Hull &hull, const Result &result) const;
  void addComplexFunction(Hull &hull, const Result &result) const;
  void addRebracketing(Hull &hull, const Result &result) const;

  /// Adds the extremes that lie between the samples.
  void addInterior(Hull &hull, unsigned index) const;
  void addWaves(Hull &hull, unsigned index) const;
  void addRemainders(Hull &hull) const;
  void addEquality(Hull &hull, arith::CmpFPredicate predicate) const;

  std::complex<double> read(const Scalar &scalar, const Format &format) const {
    if (!format.semantics)
      return scalar.asInteger(format.width).signedRoundToDouble();
    return {format.toDouble(scalar.bits),
            format.numParts == 2 ? format.toDouble(scalar.imaginaryBits) : 0};
  }
  std::complex<double> read(const SampledScalar &operand) const {
    return read(*operand.scalar, operand.format);
  }
  static std::pair<double, double> readEnds(const SampledScalar &operand) {
    Interval interval = operand.scalar->getInterval(0);
    return {operand.format.toDouble(interval.low),
            operand.format.toDouble(interval.high)};
  }

  Machine &machine;
  Operation *op;
  Step compute;
  /// Each once, so that x * x stays a square.
  SmallVector<SampledScalar, 3> operands;
  SmallVector<Result, 2> results;
  bool isFromLibrary;
  /// In epsilons, if the op rounds in a reducer that is marked associative.
  double rebracketing = 0;
  /// For an integer result that has a signedness, its lowest value.
  std::optional<uint64_t> lowest;
};
} // namespace

IntervalStep::IntervalStep(Machine &machine, Operation *op, Step compute)
    : machine(machine), op(op), compute(std::move(compute)),
      isFromLibrary(isTranscendental(op)) {
  for (Value operand : SetVector<Value>(op->operand_begin(), op->operand_end()))
    operands.push_back(
        {&machine.get(operand)->scalar, Format(operand.getType())});
  for (Value result : op->getResults())
    results.push_back({machine.get(result), Format(result.getType()),
                       Format(getWorkingType(result.getType()))});
  if (isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::DivFOp,
          math::FmaOp, math::SqrtOp, complex::AddOp, complex::SubOp,
          complex::MulOp, complex::DivOp>(op))
    rebracketing = machine.reducerAllowance;
  if (isa<arith::FPToSIOp, arith::FPToUIOp>(op))
    lowest = isa<arith::FPToUIOp>(op) ? 0 : results[0].format.getSignBit();
}

void IntervalStep::addRealFunction(Hull &hull, const Result &result) const {
  double exact = result.held->unrounded, x = std::abs(read(operands[0]));
  // Any other zero is an underflow.
  bool isExactZero = exact == 0 && (x == 0 || x == 1 || std::isinf(x));
  if (!std::isfinite(exact) || isExactZero)
    return;
  double size = std::abs(exact);
  double slack = libraryAllowance * result.working.getEpsilon() *
                 std::max(size, result.working.getSmallestNormal());
  hull.addNumbers(0, std::copysign(std::max(size - slack, 0.0), exact),
                  std::copysign(size + slack, exact));
}

static double getFiniteModulus(std::complex<double> z) {
  auto keep = [](double part) { return std::isfinite(part) ? part : 0; };
  return std::min(std::hypot(keep(z.real()), keep(z.imag())),
                  std::numeric_limits<double>::max());
}

static void addAround(Hull &hull, const Format &format, std::complex<double> z,
                      double slack) {
  hull.addAround(0, z.real(), slack);
  if (format.numParts == 2)
    hull.addAround(1, z.imag(), slack);
}

void IntervalStep::addComplexFunction(Hull &hull, const Result &result) const {
  std::complex<double> z = read(result.held->scalar, result.format);
  double size = std::max(
      getFiniteModulus(z),
      isa<complex::Atan2Op>(op) ? 1 : result.format.getSmallestNormal());
  double allowance = libraryAllowance;
  // exp(w log z) turns the error of its exponent into a relative one.
  if (isa<complex::PowiOp>(op) ||
      (isa<complex::PowOp>(op) && result.format.width == 64))
    allowance *= 1 + getFiniteModulus(read(operands.back()) *
                                      std::log(read(operands.front())));
  double slack = allowance * result.format.getEpsilon() * size;
  addAround(hull, result.format, z, slack);
  // It may fall on either side of its branch cut.
  if (isa<complex::Atan2Op>(op) && std::abs(z.real()) + slack >= pi)
    hull.addAround(0, -z.real(), slack);
}

void IntervalStep::addRebracketing(Hull &hull, const Result &result) const {
  std::complex<double> z = read(result.held->scalar, result.format);
  auto isFinite = [](std::complex<double> x) {
    return std::isfinite(x.real()) && std::isfinite(x.imag());
  };
  // A partial result that overflows here need not exist in another bracketing.
  if (std::isinf(std::abs(z)) && !isa<arith::DivFOp, complex::DivOp>(op) &&
      llvm::all_of(operands, [&](const SampledScalar &operand) {
        return isFinite(read(operand));
      }))
    for (unsigned part = 0; part < result.format.numParts; ++part)
      hull.addAll(part);
  double size = getFiniteModulus(z);
  // Another bracketing has other partial sums, which need not cancel.
  if (isa<arith::AddFOp, arith::SubFOp, complex::AddOp, complex::SubOp>(op))
    for (const SampledScalar &operand : operands)
      size = std::max(size, getFiniteModulus(read(operand)));
  if (size == 0)
    return;
  double slack = rebracketing * result.format.getEpsilon() *
                 std::max(size, result.format.getSmallestNormal());
  addAround(hull, result.format, z, slack);
}

void IntervalStep::addOutcome(Hull &hull, const Result &result) const {
  hull.add(static_cast<const Element &>(result.held->scalar));
  if (isFromLibrary && operands[0].format.numParts == 2)
    addComplexFunction(hull, result);
  else if (isFromLibrary)
    addRealFunction(hull, result);
  else if (rebracketing > 0)
    addRebracketing(hull, result);
}

void IntervalStep::addWaves(Hull &hull, unsigned index) const {
  auto [low, high] = readEnds(operands[0]);
  if (!(low < high))
    return;
  // Each of the three turns or jumps once in every half period.
  bool isLong = high - low >= pi;
  if (isa<math::TanOp>(op)) {
    if (isLong || std::tan(low) > std::tan(high))
      hull.addNumbers(0, -HUGE_VAL, HUGE_VAL);
    return;
  }
  auto slope = [&](double x) {
    return isa<math::CosOp>(op) || index == 1 ? -std::sin(x) : std::cos(x);
  };
  double slack = libraryAllowance * results[index].working.getEpsilon();
  if (isLong || (slope(low) > 0 && slope(high) < 0))
    hull.addAround(0, 1, slack);
  if (isLong || (slope(low) < 0 && slope(high) > 0))
    hull.addAround(0, -1, slack);
}

void IntervalStep::addRemainders(Hull &hull) const {
  std::optional<double> whole;
  bool wraps = false;
  double limit = 0;
  forEachSample(operands, [&] {
    double a = read(operands.front()).real(), b = read(operands.back()).real();
    double quotient = std::round((a - std::fmod(a, b)) / b);
    wraps |= quotient != whole.value_or(quotient);
    whole = quotient;
    limit = std::max(limit, std::min(std::abs(a), std::abs(b)));
  });
  auto [low, high] = readEnds(operands.front());
  if (wraps && !std::isnan(low))
    hull.addNumbers(0, low < 0 ? -limit : 0, high > 0 ? limit : 0);
}

void IntervalStep::addEquality(Hull &hull,
                               arith::CmpFPredicate predicate) const {
  auto [low, high] = readEnds(operands.front());
  auto [otherLow, otherHigh] = readEnds(operands.back());
  if (low <= otherHigh && otherLow <= high)
    hull.add(Element::of(
        arith::applyCmpPredicate(predicate, APFloat(0.0), APFloat(0.0))));
}

void IntervalStep::addInterior(Hull &hull, unsigned index) const {
  if (isa<math::SinOp, math::CosOp, math::SincosOp, math::TanOp>(op))
    addWaves(hull, index);
  else if (isa<arith::RemFOp>(op))
    addRemainders(hull);
  else if (auto compare = dyn_cast<arith::CmpFOp>(op))
    addEquality(hull, compare.getPredicate());
}

void IntervalStep::operator()() const {
  compute();
  bool isFree = isFromLibrary || rebracketing > 0;
  bool hasExactOperands = llvm::all_of(
      operands, [](const SampledScalar &each) { return each.scalar->isExact; });
  if (hasExactOperands && !isFree) {
    for (const Result &result : results)
      result.held->scalar.isExact = true;
    return;
  }
  SmallVector<Hull, 2> hulls;
  for (const Result &result : results)
    addOutcome(hulls.emplace_back(result.format, result.held->scalar, lowest),
               result);
  if (!hasExactOperands) {
    machine.doubts.hasGuessed |= !forEachSample(operands, [&] {
      compute();
      for (auto [hull, result] : llvm::zip_equal(hulls, results))
        addOutcome(hull, result);
    });
    for (auto [index, hull] : llvm::enumerate(hulls))
      addInterior(hull, index);
  }
  for (auto [hull, result] : llvm::zip_equal(hulls, results))
    result.held->scalar = machine.settle(hull.finish(), result.format);
}

Step interpreter::trackIntervals(Machine &machine, Operation *op,
                                 Step compute) {
  return IntervalStep(machine, op, std::move(compute));
}
