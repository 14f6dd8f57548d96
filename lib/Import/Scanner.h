// Looks at MLIR text without parsing it.

#ifndef PANE_LIB_IMPORT_SCANNER_H
#define PANE_LIB_IMPORT_SCANNER_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace mlir::pane {

/// Calls `visit` on each word, string and punctuation mark until it fails.
LogicalResult forEachToken(StringRef text,
                           function_ref<LogicalResult(StringRef)> visit);

/// The innermost bracket that is never closed, or null.
const char *findUnclosedBracket(StringRef text);

} // namespace mlir::pane

#endif // PANE_LIB_IMPORT_SCANNER_H
