// Lends a call the threads of another library's OpenMP team. They spin long
// after that library's own ops, and would leave no core for Pane's workers.

#ifndef PANE_PYTHON_SRC_OPENMPTEAM_H
#define PANE_PYTHON_SRC_OPENMPTEAM_H

#include "llvm/ADT/STLFunctionalExtras.h"

namespace mlir::pane::python {

/// `GOMP_parallel`, which GNU's, LLVM's and Intel's runtimes all have.
using StartTeam = void (*)(void (*task)(void *), void *data, unsigned threads,
                           unsigned flags);

/// Runs `call` on this thread, with the team's other threads as its workers.
void runWithTeam(StartTeam start, int threads, llvm::function_ref<void()> call);

} // namespace mlir::pane::python

#endif // PANE_PYTHON_SRC_OPENMPTEAM_H
