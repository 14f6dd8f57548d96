// Finds out whether the compiler has memory enough, at no risk to the process.

#ifndef PANE_PYTHON_SRC_REHEARSAL_H
#define PANE_PYTHON_SRC_REHEARSAL_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"

namespace mlir::pane::python {

/// Runs `work`. MLIR cannot survive a refused allocation, so if the process has
/// a limit on its memory, a forked copy first runs `rehearsal`, which must need
/// as much. If that fails or dies, `work` does not start.
llvm::Error runIfMemorySuffices(llvm::function_ref<llvm::Error()> rehearsal,
                                llvm::function_ref<llvm::Error()> work);

} // namespace mlir::pane::python

#endif // PANE_PYTHON_SRC_REHEARSAL_H
