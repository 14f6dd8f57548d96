// The groups of patterns that convert upstream ops.

#ifndef PANE_LIB_CONVERSION_UPSTREAMTOCORE_PATTERNS_H
#define PANE_LIB_CONVERSION_UPSTREAMTOCORE_PATTERNS_H

#include "Conversion/CoreBuilder/CoreBuilder.h"

namespace mlir::pane {

void addTensorPatterns(RewritePatternSet &patterns);
void addLinalgPatterns(RewritePatternSet &patterns);

/// Turns each tensor.insert outside a scatter loop into an update.
void convertLooseInserts(Operation *root);

} // namespace mlir::pane

#endif // PANE_LIB_CONVERSION_UPSTREAMTOCORE_PATTERNS_H
