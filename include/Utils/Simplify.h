// The clean-up between lowerings, which changes no bit of any result.

#ifndef PANE_UTILS_SIMPLIFY_H
#define PANE_UTILS_SIMPLIFY_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::pane {

/// Folds, applies `patterns`, merges equal ops and drops dead ones. That is the
/// part of canonicalizing whose time is linear in the size of `root`.
void simplify(Operation *root, RewritePatternSet patterns);
void simplify(Operation *root);

} // namespace mlir::pane

#endif // PANE_UTILS_SIMPLIFY_H
