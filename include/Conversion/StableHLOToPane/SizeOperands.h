// Turns the small tensors in which StableHLO computes sizes into scalar code.

#ifndef PANE_CONVERSION_STABLEHLOTOPANE_SIZEOPERANDS_H
#define PANE_CONVERSION_STABLEHLOTOPANE_SIZEOPERANDS_H

#include "mlir/IR/Operation.h"

namespace mlir::pane::stablehlo {

/// Makes each list of sizes and each operand of a shape assertion under `root`
/// a `tensor.from_elements`, and each `real_dynamic_slice` an `extract_slice`.
/// Calls must be inlined.
LogicalResult scalarizeSizeOperands(Operation *root);

bool isShapeAssertion(Operation *op);

/// What a shape assertion says when it fails, with the numbers that are known.
std::string formatShapeAssertion(Operation *assertion);

} // namespace mlir::pane::stablehlo

#endif // PANE_CONVERSION_STABLEHLOTOPANE_SIZEOPERANDS_H
