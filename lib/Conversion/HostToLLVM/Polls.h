// Makes long work end soon after its call has failed or was interrupted.

#ifndef PANE_CONVERSION_HOSTTOLLVM_POLLS_H
#define PANE_CONVERSION_HOSTTOLLVM_POLLS_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::pane {

/// A call of `panePoll` whose result is not used yet.
struct Poll {
  LLVM::CallOp call;
  /// About how many ops run between two arrivals here. Without it, the runtime
  /// is asked each time.
  std::optional<int64_t> work;
};

/// Puts polls into the loops that may run for long, and after the calls that
/// may end early. This needs structured control flow.
SmallVector<Poll> placePolls(ModuleOp module);

/// Makes each poll leave its function if the call has failed. This needs plain
/// branches.
void expandPolls(ArrayRef<Poll> polls);

} // namespace mlir::pane

#endif // PANE_CONVERSION_HOSTTOLLVM_POLLS_H
