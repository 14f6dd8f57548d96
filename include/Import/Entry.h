// Prepares the function that is about to run, before the import pipeline.

#ifndef PANE_IMPORT_ENTRY_H
#define PANE_IMPORT_ENTRY_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::pane {

/// Gives each tensor argument its shape in `shapes`, which has an entry for
/// every argument, and infers all `?` dimensions anew, the results' too.
LogicalResult refineArguments(func::FuncOp function,
                              ArrayRef<ArrayRef<int64_t>> shapes);

/// Makes a function in the core form take a rank-0 argument as an integer with
/// the bits of its element. Gives false for any other, and for a complex one.
bool unboxScalar(func::FuncOp function, unsigned argument);

/// A `check.expect_*` call that became two results: the actual tensor at
/// `result`, and the expected one after it. A NaN matches any NaN.
struct LiftedCheck {
  unsigned result;
  /// Such as "check.expect_close".
  StringRef name;
  Location location;
  /// Floats and complex parts match if they are equal, or are finite and
  /// differ by at most `tolerance` or by at most `maxUlps` steps.
  double tolerance = 0;
  uint64_t maxUlps = 0;
};

/// Appends two results for each check that runs whenever `function` does.
/// The import pipeline turns the other checks into `cf.assert`.
void liftChecks(func::FuncOp function);

/// The checks that `liftChecks` recorded in result attributes, which survive
/// the import pipeline. Their results follow the function's own.
SmallVector<LiftedCheck> getLiftedChecks(func::FuncOp function);

} // namespace mlir::pane

#endif // PANE_IMPORT_ENTRY_H
