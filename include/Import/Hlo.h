// Reads XLA's HLO text as StableHLO ops.

#ifndef PANE_IMPORT_HLO_H
#define PANE_IMPORT_HLO_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::pane {

/// Whether the first word after any comments is `HloModule`.
bool isHloText(StringRef text);

/// Parses and verifies the main buffer. The entry computation becomes `@main`,
/// with tuples flattened. Gives null after a diagnostic.
OwningOpRef<ModuleOp> parseHlo(llvm::SourceMgr &sources, MLIRContext *context);

/// Parses and verifies the main buffer, be it HLO or MLIR text. Unlike MLIR's
/// parser alone, this lists all unsupported ops, bounds nesting, and keeps
/// each op's line and column in the text. Gives null after a diagnostic.
OwningOpRef<ModuleOp> parseProgram(llvm::SourceMgr &sources,
                                   MLIRContext *context);

} // namespace mlir::pane

#endif // PANE_IMPORT_HLO_H
