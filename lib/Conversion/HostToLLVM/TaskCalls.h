// Hands the calls that are marked `pane.tasks` to the runtime's threads.

#ifndef PANE_CONVERSION_HOSTTOLLVM_TASKCALLS_H
#define PANE_CONVERSION_HOSTTOLLVM_TASKCALLS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::pane {

/// In the LLVM dialect, `@f(0, n, operands...)` becomes
/// `@paneRunTasks(@f.range, &{operands...}, n)`.
LogicalResult lowerTaskCalls(ModuleOp module);

} // namespace mlir::pane

#endif // PANE_CONVERSION_HOSTTOLLVM_TASKCALLS_H
