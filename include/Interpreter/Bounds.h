// How far the right answers to a call may lie from the interpreter's.

#ifndef PANE_INTERPRETER_BOUNDS_H
#define PANE_INTERPRETER_BOUNDS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::pane {

/// Which elements of a result may differ between targets, as far as the
/// program's text tells.
enum class Freedom : uint8_t {
  None,
  SomeElements,
  /// Each is a float that arithmetic has rounded in or after a free op.
  AllElements,
};

/// The freedom of each result. `function` is in the core form.
SmallVector<Freedom> findFreedoms(func::FuncOp function);

/// For each element of one result, the values that right answers may have.
/// Elements are passed as they are stored in a buffer.
class ResultBounds {
public:
  virtual ~ResultBounds() = default;
  virtual bool contains(int64_t index, const char *element) const = 0;
  virtual void getEnds(int64_t index, char *lowest, char *highest) const = 0;
};

/// Interprets `function` on `arguments`, and carries a range with each value.
/// A failure is reported as `interpret` does.
FailureOr<std::vector<std::unique_ptr<ResultBounds>>>
findBounds(func::FuncOp function, ArrayRef<const void *> arguments);

} // namespace mlir::pane

#endif // PANE_INTERPRETER_BOUNDS_H
