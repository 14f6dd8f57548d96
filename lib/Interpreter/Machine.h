// The interpreter's state. Each op is translated once into a step, a closure
// over the registers of its operands and results.

#ifndef PANE_LIB_INTERPRETER_MACHINE_H
#define PANE_LIB_INTERPRETER_MACHINE_H

#include "Dialect/Pane/Element.h"
#include "Dialect/Pane/PaneOps.h"
#include "Interpreter/Interpreter.h"

#include <deque>
#include <functional>
#include <memory>

namespace mlir::pane::interpreter {

/// A tensor's elements in row-major order. Views share one.
using Buffer = std::shared_ptr<char>;

/// The current value of an SSA value: a scalar or a tensor.
struct Register {
  Element scalar;
  Buffer tensor;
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

class Machine {
public:
  Register *get(Value value);
  SmallVector<Register *> get(ValueRange values);
  Source getSource(OpOperand &operand);

  /// Fails the machine if the block has an op that is not supported.
  const Routine *translate(Block &block);

  /// Returns whether the machine may go on.
  bool run(const Routine *routine) {
    for (const Step &step : routine->steps) {
      step();
      if (hasFailed())
        return false;
    }
    return true;
  }

  /// A zeroed buffer for `value`. Without memory, fails and returns null.
  Buffer allocate(Value value);
  /// The tensor in `source`, copied if it is shared. It becomes `result`.
  Buffer takeForWriting(Source source, Value result);

  InFlightDiagnostic
  fail(Location loc, InterpreterStatus why = InterpreterStatus::BadProgram);
  bool hasFailed() const { return status != InterpreterStatus::Success; }

  InterpreterStatus status = InterpreterStatus::Success;

private:
  Step translate(Operation *op);

  DenseMap<Value, std::unique_ptr<Register>> registers;
  std::deque<Routine> routines;
};

ArrayRef<int64_t> getShape(Value value);
ElementLayout getLayout(Value value);
int64_t getBytes(Value value);

/// `value` rounded to the nearest float of `semantics`.
APFloat roundDouble(double value, const llvm::fltSemantics &semantics);

// Each gives an empty step for an op that is not of its kind.
Step translateRealOp(Machine &machine, Operation *op);
Step translateComplexOp(Machine &machine, Operation *op);
Step translateTensorOp(Machine &machine, Operation *op);
Step translateControlFlow(Machine &machine, Operation *op);
Step translateWindow(Machine &machine, ReduceWindowOp op);

} // namespace mlir::pane::interpreter

#endif // PANE_LIB_INTERPRETER_MACHINE_H
