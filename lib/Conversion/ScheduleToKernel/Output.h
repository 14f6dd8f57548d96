// Where a window's kernel stores its results.

#ifndef PANE_LIB_CONVERSION_SCHEDULETOKERNEL_OUTPUT_H
#define PANE_LIB_CONVERSION_SCHEDULETOKERNEL_OUTPUT_H

#include "Utils/Builders.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::pane {

/// The buffers that a kernel writes. If one map reads the window's results, and
/// only at its own position, they hold that map's results.
class Output {
public:
  /// Moves `b` to where the kernel belongs, and allocates there.
  Output(ImplicitLocOpBuilder &b, Operation *window, bool takesEpilogue = true);
  /// For a kernel that reads its one result back, and so has no epilogue.
  Value getBuffer() const { return buffers.front(); }
  void store(ValueRange at, ValueRange state);
  /// Replaces the old tensors, once the kernel is built.
  void finish();

private:
  ImplicitLocOpBuilder &b;
  Operation *window;
  linalg::GenericOp epilogue;
  Values tensors, buffers;
};

} // namespace mlir::pane

#endif // PANE_LIB_CONVERSION_SCHEDULETOKERNEL_OUTPUT_H
