// Where upstream's folds would change bits, and the forms that they leave
// alone.

#ifndef PANE_UTILS_EXACTFOLDS_H
#define PANE_UTILS_EXACTFOLDS_H

#include "mlir/IR/Builders.h"

namespace mlir::pane {

/// Whether upstream's folds of `op` keep every bit. They treat complex
/// arithmetic as exact, as in (a - b) + b -> a and log(exp(a)) -> a. So that is
/// expanded into real arithmetic before other passes see it.
bool foldsExactly(Operation *op);

/// Upstream rewrites truncf(sitofp(x)) to sitofp(x), which drops a rounding.
/// This hides `converted`, a float made from an integer, behind an addition of
/// +0 that LLVM later removes.
Value keepRounding(OpBuilder &builder, Location loc, Value converted);
/// Whether `op` is that addition.
bool onlyKeepsRounding(Operation *op);

/// Does that throughout `root`. Upstream would also cancel a cast from an index
/// with one back, whatever bits the first drops, so this drops them apart.
void keepCasts(Operation *root);

/// Writes in other ops those that upstream folds to a wrong constant: maxnumf,
/// minnumf, and the rounding of a float such as f8E3M4 to a whole number.
void expandMisfoldedOps(Operation *root);

} // namespace mlir::pane

#endif // PANE_UTILS_EXACTFOLDS_H
