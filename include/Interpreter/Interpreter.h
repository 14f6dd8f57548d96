// Runs the core form slowly and plainly: the oracle for every other target.

#ifndef PANE_INTERPRETER_INTERPRETER_H
#define PANE_INTERPRETER_INTERPRETER_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::pane {

/// The values are those of PaneStatus.
enum class InterpreterStatus : uint8_t {
  Success = 0,
  CheckFailed = 1, ///< A `cf.assert` did not hold.
  BadProgram = 2,  ///< An unsupported op, an index out of range, or no memory.
  Interrupted = 4, ///< By the interrupt check of the enclosing call.
};

/// Calls `function`. There is one row-major buffer for each argument and each
/// result, with `getElementBytes` bytes an element; a scalar is a buffer of one
/// element. A result may share its buffer with an argument. A failure is
/// reported as a diagnostic at the op, and leaves the results unwritten.
InterpreterStatus interpret(func::FuncOp function,
                            ArrayRef<const void *> arguments,
                            ArrayRef<void *> results);

} // namespace mlir::pane

#endif // PANE_INTERPRETER_INTERPRETER_H
