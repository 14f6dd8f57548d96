// The attributes that convert-host-to-llvm reads.

#ifndef PANE_UTILS_MARKS_H
#define PANE_UTILS_MARKS_H

#include "llvm/ADT/StringRef.h"

namespace mlir::pane::marks {

/// On a `memref.alloc` that belongs to the thread and is never freed.
constexpr llvm::StringLiteral threadScratch = "pane.thread_scratch";

/// On a call whose first two operands are 0 and a number of tasks. The callee
/// runs any range of those, and threads may run several ranges at once.
constexpr llvm::StringLiteral tasks = "pane.tasks";

/// On a module: each view of an allocation becomes an allocation of its own, so
/// that guard pages can enclose it.
constexpr llvm::StringLiteral separateViews = "pane.separate_views";

} // namespace mlir::pane::marks

#endif // PANE_UTILS_MARKS_H
