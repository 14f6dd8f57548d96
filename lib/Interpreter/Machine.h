// The interpreter's state. Each op is translated once into a step, a closure
// over the registers of its operands and results.
//
// An op is *free* if targets may round it differently: a transcendental
// function, or a fold of floats that may be bracketed in any way.

#ifndef PANE_LIB_INTERPRETER_MACHINE_H
#define PANE_LIB_INTERPRETER_MACHINE_H

#include "Dialect/Pane/PaneOps.h"
#include "Interpreter/Interpreter.h"
#include "Runtime/Runtime.h"
#include "Scalar.h"

#include <deque>
#include <functional>
#include <memory>
#include <random>

namespace mlir::pane::interpreter {

/// A tensor's elements in row-major order. Views share one.
using Buffer = std::shared_ptr<char>;

/// The current value of an SSA value: a scalar or a tensor.
struct Register {
  Scalar scalar;
  Buffer tensor;
  /// What a real function of the host gave, before it was rounded to `scalar`.
  double unrounded = 0;
};

/// An operand. At its last use a tensor is moved, so that it may be updated in
/// place.
struct Source {
  Register *from;
  bool isLastUse;

  Register take() const { return isLastUse ? std::move(*from) : *from; }
};

using Step = std::function<void()>;

/// A translated block.
struct Routine {
  SmallVector<Register *> arguments;
  std::vector<Step> steps;
  SmallVector<Source> yields;
};

/// The error that docs/semantics.md allows a transcendental function, in
/// epsilons.
constexpr double libraryAllowance = 8;

/// Where a run's intervals may be too narrow or too wide.
struct Doubts {
  /// It has followed its own value where an interval held others.
  bool hasGuessed = false;
  /// A loop has fed an interval back.
  bool hasCarriedInterval = false;
};

/// A run in which each free op gives one value from its interval.
struct Trial {
  Trial(unsigned number, int64_t mostWhileTrips)
      : number(number), mostWhileTrips(mostWhileTrips), random(number) {}

  /// Trial 0 takes the low ends, 1 the high ends, and the others draw lots.
  unsigned number;
  int64_t mostWhileTrips;
  std::mt19937_64 random;
};

class Machine {
public:
  explicit Machine(bool tracksIntervals) : tracksIntervals(tracksIntervals) {}

  /// A buffer for each result, or nothing if the machine fails. Arguments are
  /// plain elements.
  std::optional<SmallVector<Buffer>> call(func::FuncOp function,
                                          ArrayRef<const void *> arguments);

  Register *get(Value value);
  SmallVector<Register *> get(ValueRange values);
  Source getSource(OpOperand &operand);

  /// Fails the machine if the block has an op that is not supported.
  const Routine *translate(Block &block);

  /// Returns whether the machine may go on.
  bool run(const Routine *routine) {
    // A block may be a single scalar op, so not every run pays for a poll.
    constexpr int64_t runsBetweenPolls = 256;
    if (++runs % runsBetweenPolls == 0 && panePoll() == PaneInterrupted) {
      status = InterpreterStatus::Interrupted;
      return false;
    }
    for (const Step &step : routine->steps) {
      step();
      if (hasFailed())
        return false;
    }
    return true;
  }

  /// The bits of a condition, a bound or an index, of which one is followed.
  uint64_t decide(const Scalar &scalar) {
    doubts.hasGuessed |= !scalar.isExact;
    return scalar.bits;
  }
  /// The result of a free op: `scalar` itself, or in a trial one of its values.
  Scalar settle(const Scalar &scalar, const Format &format);

  Layout getLayout(Value value) const;
  int64_t getBytes(Value value) const;
  /// A zeroed buffer for `value`. Without memory, fails and returns null.
  Buffer allocate(Value value);
  /// The same for `result`, with the elements of `buffer`.
  Buffer copy(const Buffer &buffer, Value result);
  /// The tensor in `source`, copied if it is shared. It becomes `result`.
  Buffer takeForWriting(Source source, Value result);

  InFlightDiagnostic
  fail(Location loc, InterpreterStatus why = InterpreterStatus::BadProgram);
  bool hasFailed() const { return status != InterpreterStatus::Success; }

  InterpreterStatus status = InterpreterStatus::Success;
  const bool tracksIntervals;
  std::optional<Trial> trial;
  Doubts doubts;
  int64_t whileTrips = 0;
  /// While a reducer that is marked associative is translated, the epsilons by
  /// which another bracketing may move each of its roundings.
  double reducerAllowance = 0;

private:
  Step translate(Operation *op);

  DenseMap<Value, std::unique_ptr<Register>> registers;
  std::deque<Routine> routines;
  int64_t runs = 0;
};

/// Empty for a scalar.
ArrayRef<int64_t> getShape(Value value);

/// Whether `op` is a function whose last bits are left to the target's library.
bool isTranscendental(Operation *op);
/// Whether only its mark lets a reducer on floats be bracketed differently.
bool isFreeByMark(ReduceWindowOp op);

// Each gives an empty step for an op that is not of its kind.
Step translateRealOp(Machine &machine, Operation *op);
Step translateComplexOp(Machine &machine, Operation *op);
Step translateTensorOp(Machine &machine, Operation *op);
Step translateControlFlow(Machine &machine, Operation *op);
Step translateWindow(Machine &machine, ReduceWindowOp op);

/// Extends `compute`, the step of a scalar op, to its operands' intervals.
Step trackIntervals(Machine &machine, Operation *op, Step compute);

} // namespace mlir::pane::interpreter

#endif // PANE_LIB_INTERPRETER_MACHINE_H
