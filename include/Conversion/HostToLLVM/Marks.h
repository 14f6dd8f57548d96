// The attributes that convert-host-to-llvm reads.

#ifndef PANE_CONVERSION_HOSTTOLLVM_MARKS_H
#define PANE_CONVERSION_HOSTTOLLVM_MARKS_H

#include "llvm/ADT/StringRef.h"

namespace mlir::pane::marks {

/// On a `memref.alloc` that belongs to the thread and is never freed.
constexpr llvm::StringLiteral threadScratch = "pane.thread_scratch";

} // namespace mlir::pane::marks

#endif // PANE_CONVERSION_HOSTTOLLVM_MARKS_H
