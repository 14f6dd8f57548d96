// What the readers of HLO and of MLIR text share.

#ifndef PANE_IMPORT_TEXT_H
#define PANE_IMPORT_TEXT_H

#include "mlir/IR/Location.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::pane {

constexpr StringLiteral byteOrderMark = "\xEF\xBB\xBF";

/// The main buffer, without a byte order mark.
StringRef getProgramText(llvm::SourceMgr &sources);

/// The line and column of `place`, which points into the main buffer.
Location locateInText(llvm::SourceMgr &sources, MLIRContext *context,
                      const char *place);

/// The length of the string that `text` starts with, quotes included. One that
/// is not closed ends with its line.
size_t getQuotedLength(StringRef text);

/// A copy of `file` that MLIR's parser reads, with the same lines,
/// or null if it needs none.
std::unique_ptr<llvm::MemoryBuffer> adaptMlirText(llvm::MemoryBufferRef file);

/// Rejects MLIR text on which MLIR's parser would crash, or take very long.
LogicalResult checkTextLimits(llvm::SourceMgr &sources, MLIRContext *context);

} // namespace mlir::pane

#endif // PANE_IMPORT_TEXT_H
