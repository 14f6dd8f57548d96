// The groups of patterns that convert StableHLO, and what they share.

#ifndef PANE_LIB_CONVERSION_STABLEHLOTOPANE_PATTERNS_H
#define PANE_LIB_CONVERSION_STABLEHLOTOPANE_PATTERNS_H

#include "Dialect/Pane/Utils/CoreBuilder.h"
#include "Dialect/StableHLO/Dialects.h"

namespace mlir::pane::stablehlo {

void addElementwisePatterns(RewritePatternSet &patterns);
void addMovementPatterns(RewritePatternSet &patterns);
void addIndexingPatterns(RewritePatternSet &patterns);
void addReductionPatterns(RewritePatternSet &patterns);
void addControlFlowPatterns(RewritePatternSet &patterns);
void addCheckPatterns(RewritePatternSet &patterns);

/// Runs a converted region over rank-0 tensors on scalars.
Values applyRegion(CoreBuilder &b, Region &region, ValueRange scalars);

/// Builds one element of a result from those of the operands.
using ScalarRule = Value (*)(CoreBuilder &b, ValueRange operands);

/// The rule of the op called `name` for elements of type `element`, or null.
ScalarRule findScalarRule(StringRef name, Type element);

Value buildCompare(CoreBuilder &b, Direction direction, Value left, Value right,
                   bool isUnsigned);
/// The signed integer that sorts as `real` does in IEEE's total order.
Value buildOrderKey(CoreBuilder &b, Value real);

} // namespace mlir::pane::stablehlo

#endif // PANE_LIB_CONVERSION_STABLEHLOTOPANE_PATTERNS_H
