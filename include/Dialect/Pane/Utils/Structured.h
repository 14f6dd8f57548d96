// Converts structured ops to the one kind of linalg.generic in the core form.

#ifndef PANE_DIALECT_PANE_UTILS_STRUCTURED_H
#define PANE_DIALECT_PANE_UTILS_STRUCTURED_H

#include "Dialect/Pane/Utils/CoreBuilder.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::pane {

/// How often each loop of `op`, which is on tensors, runs.
Sizes getLoopSizes(linalg::LinalgOp op);

/// Replaces `op` by a map, whose body folds the loops that no output names in
/// row-major order. It unrolls them, if they have at most `mostUnrolled` steps.
LogicalResult lowerStructured(RewriterBase &rewriter, linalg::LinalgOp op,
                              int64_t mostUnrolled);

} // namespace mlir::pane

#endif // PANE_DIALECT_PANE_UTILS_STRUCTURED_H
