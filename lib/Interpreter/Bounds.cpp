// Finds the values that right answers to a call may have.
//
// One run carries intervals. They fall short in two ways, which trial runs make
// up for. In a trial, each free op gives some value that it may give, and the
// rest of the program computes with that alone.
//
// - The run takes one way at a branch, a loop's end or an index that rounding
//   decides. Trials may take another, and their results are added.
// - Intervals forget that two values err together, so a loop such as
//   x = x - tanh(x) / 10 widens them without end although it damps errors.
//   Such an interval is cut to a multiple of the spread of the trials.

#include "Interpreter/Bounds.h"
#include "Machine.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::interpreter;

/// Two take the intervals' ends, and the rest draw lots, for errors that cancel
/// at the ends. More would miss less, but each interprets the whole program.
static constexpr unsigned numTrials = 8;
/// Trials err far more than real targets do, but a few may happen to cancel.
static constexpr double spreadMargin = 4;

namespace {
class Bounds : public ResultBounds {
public:
  Bounds(Value result, Buffer buffer)
      : format(getElementTypeOrSelf(result)),
        layout(getElementTypeOrSelf(result), /*hasIntervals=*/true),
        count(ShapedType::getNumElements(getShape(result))),
        buffer(std::move(buffer)) {}

  bool contains(int64_t index, const char *element) const override;
  void getEnds(int64_t index, char *lowest, char *highest) const override;

  bool hasVagueElement() const;
  void measureSpread(const char *trial);
  void cutToSpread();
  void include(const char *trial, const Bounds &original);

private:
  Scalar load(int64_t index) const { return layout.load(buffer.get(), index); }
  /// Whether a float interval has lost half of its digits.
  bool isVague(const Interval &interval) const {
    if (!format.semantics)
      return false;
    unsigned halfOfDigits = APFloat::semanticsPrecision(*format.semantics) / 2;
    return format.countSteps(interval.low, interval.high) >=
           uint64_t{1} << halfOfDigits;
  }

  Format format;
  Layout layout;
  int64_t count;
  Buffer buffer;
  /// For each part of each element, the farthest that a trial has been.
  std::vector<double> spreads;
};
} // namespace

bool Bounds::contains(int64_t index, const char *element) const {
  Scalar own = load(index), other = layout.plain.load(element, 0);
  return llvm::all_of(llvm::seq(format.numParts), [&](unsigned part) {
    Interval interval = own.getInterval(part);
    uint64_t bits = other.getPart(part), sign = format.getSignBit();
    bool hasFreeSign = !own.isExact && format.semantics && !(bits & ~sign);
    return format.contains(interval, bits) ||
           (hasFreeSign && format.contains(interval, bits ^ sign));
  });
}

void Bounds::getEnds(int64_t index, char *lowest, char *highest) const {
  Interval real = load(index).getInterval(0);
  Interval imaginary = load(index).getInterval(1);
  layout.plain.store(lowest, 0, {real.low, imaginary.low});
  layout.plain.store(highest, 0, {real.high, imaginary.high});
}

bool Bounds::hasVagueElement() const {
  for (int64_t index = 0; index < count; ++index)
    for (unsigned part = 0; part < format.numParts; ++part)
      if (isVague(load(index).getInterval(part)))
        return true;
  return false;
}

void Bounds::measureSpread(const char *trial) {
  if (!format.semantics)
    return;
  spreads.resize(count * format.numParts);
  for (int64_t index = 0; index < count; ++index) {
    Scalar own = load(index), other = layout.load(trial, index);
    for (unsigned part = 0; part < format.numParts; ++part) {
      double distance = std::abs(format.toDouble(own.getPart(part)) -
                                 format.toDouble(other.getPart(part)));
      double &spread = spreads[index * format.numParts + part];
      spread = std::isnan(distance) ? HUGE_VAL : std::max(spread, distance);
    }
  }
}

void Bounds::cutToSpread() {
  for (auto [place, spread] : llvm::enumerate(spreads)) {
    int64_t index = static_cast<int64_t>(place / format.numParts);
    unsigned part = place % format.numParts;
    Scalar own = load(index);
    if (!isVague(own.getInterval(part)) || std::isinf(spread))
      continue;
    double value = format.toDouble(own.getPart(part));
    double radius =
        spreadMargin * (spread + format.getEpsilon() * std::abs(value));
    Interval &interval = own.intervals[part];
    interval = {format.fromDouble(
                    std::max(format.toDouble(interval.low), value - radius)),
                format.fromDouble(
                    std::min(format.toDouble(interval.high), value + radius))};
    layout.store(buffer.get(), index, own);
  }
}

/// A float of the trial counts with as much room as `original` has there.
void Bounds::include(const char *trial, const Bounds &original) {
  for (int64_t index = 0; index < count; ++index) {
    Scalar own = load(index), other = layout.load(trial, index);
    Hull hull(format, own);
    hull.add(own);
    hull.add(other);
    for (unsigned part = 0; format.semantics && part < format.numParts;
         ++part) {
      Interval room = original.load(index).getInterval(part);
      double width = format.toDouble(room.high) - format.toDouble(room.low);
      if (std::isfinite(width))
        hull.addAround(part, format.toDouble(other.getPart(part)), width);
    }
    layout.store(buffer.get(), index, hull.finish());
  }
}

/// A loop that has been unrolled widens intervals as a real one does, and only
/// its amount of arithmetic gives it away.
static bool mayHoldUnrolledLoop(func::FuncOp function) {
  constexpr int64_t mostOpsOfShortProgram = 48;
  int64_t count = 0;
  function.walk([&](Operation *op) {
    count += op->getNumOperands() > 1 &&
             llvm::any_of(op->getResultTypes(),
                          llvm::IsaPred<FloatType, ComplexType>);
  });
  return count > mostOpsOfShortProgram;
}

/// The results of the trials that come to an end.
static std::vector<SmallVector<Buffer>>
runTrials(func::FuncOp function, ArrayRef<const void *> arguments,
          int64_t whileTrips) {
  // A trial may fail a check or leave a tensor where the program does not.
  ScopedDiagnosticHandler ignore(function.getContext(), [](Diagnostic &) {});
  std::vector<SmallVector<Buffer>> trials;
  for (unsigned number = 0; number < numTrials; ++number) {
    Machine machine(/*tracksIntervals=*/true);
    // With such errors, a loop that waits for convergence may never end.
    constexpr int64_t spareTrips = 16;
    machine.trial.emplace(number, 2 * whileTrips + spareTrips);
    if (auto results = machine.call(function, arguments))
      trials.push_back(std::move(*results));
  }
  return trials;
}

FailureOr<std::vector<std::unique_ptr<ResultBounds>>>
pane::findBounds(func::FuncOp function, ArrayRef<const void *> arguments) {
  Machine machine(/*tracksIntervals=*/true);
  std::optional<SmallVector<Buffer>> buffers =
      machine.call(function, arguments);
  if (!buffers)
    return failure();
  const Doubts &doubts = machine.doubts;
  bool mayFeedBack = doubts.hasCarriedInterval || mayHoldUnrolledLoop(function);
  std::optional<std::vector<SmallVector<Buffer>>> trials;
  std::vector<std::unique_ptr<ResultBounds>> all;
  for (auto [index, result, buffer] : llvm::enumerate(
           function.front().getTerminator()->getOperands(), *buffers)) {
    Bounds bounds(result, buffer);
    bool needsCut = mayFeedBack && bounds.hasVagueElement();
    if (!trials && (needsCut || doubts.hasGuessed))
      trials = runTrials(function, arguments, machine.whileTrips);
    if (needsCut) {
      for (const SmallVector<Buffer> &trial : *trials)
        bounds.measureSpread(trial[index].get());
      bounds.cutToSpread();
    }
    if (!doubts.hasGuessed) {
      all.push_back(std::make_unique<Bounds>(std::move(bounds)));
      continue;
    }
    auto widened =
        std::make_unique<Bounds>(result, machine.copy(buffer, result));
    if (machine.hasFailed())
      return failure();
    for (const SmallVector<Buffer> &trial : *trials)
      widened->include(trial[index].get(), bounds);
    all.push_back(std::move(widened));
  }
  return all;
}
