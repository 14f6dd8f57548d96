// The set-up of the process that the tools share.

#ifndef PANE_TOOLS_COMMON_TOOL_H
#define PANE_TOOLS_COMMON_TOOL_H

#include "llvm/Support/InitLLVM.h"

namespace mlir::pane {

/// Also makes a full disk, a closed pipe and a lack of memory end in a message
/// and exit code 2, where LLVM would raise a signal.
struct InitTool : llvm::InitLLVM {
  InitTool(int &argc, char **&argv);
};

} // namespace mlir::pane

#endif // PANE_TOOLS_COMMON_TOOL_H
