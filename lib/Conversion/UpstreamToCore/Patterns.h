// The groups of patterns that convert upstream ops.

#ifndef PANE_LIB_CONVERSION_UPSTREAMTOCORE_PATTERNS_H
#define PANE_LIB_CONVERSION_UPSTREAMTOCORE_PATTERNS_H

#include "Dialect/Pane/Utils/CoreBuilder.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::pane {

/// Leaves unsigned and quantized types only where the core form allows them.
LogicalResult useStorageTypes(ModuleOp module);

void addTensorPatterns(RewritePatternSet &patterns);

/// Turns each tensor.insert outside a scatter loop into an update.
void convertLooseInserts(Operation *root);

} // namespace mlir::pane

#endif // PANE_LIB_CONVERSION_UPSTREAMTOCORE_PATTERNS_H
