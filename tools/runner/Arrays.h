// What a run and its checks both do with arrays.

#ifndef PANE_TOOLS_RUNNER_ARRAYS_H
#define PANE_TOOLS_RUNNER_ARRAYS_H

#include "Driver/Invocation.h"

namespace mlir::pane {

/// Such as "input 0 (frames.npy)", for the `text` of a flag.
std::string describeArray(llvm::StringRef role, size_t index,
                          llvm::StringRef text);

/// Allocates `results`, and fills them by a call on `inputs`.
llvm::Error callInto(Invocation &call, const CallTypes &types,
                     llvm::ArrayRef<Array> inputs, std::vector<Array> &results);

} // namespace mlir::pane

#endif // PANE_TOOLS_RUNNER_ARRAYS_H
