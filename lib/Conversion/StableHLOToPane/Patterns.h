// The groups of patterns that convert StableHLO, and what they share.

#ifndef PANE_LIB_CONVERSION_STABLEHLOTOPANE_PATTERNS_H
#define PANE_LIB_CONVERSION_STABLEHLOTOPANE_PATTERNS_H

#include "Dialect/Pane/Utils/CoreBuilder.h"
#include "Dialect/StableHLO/Dialects.h"

namespace mlir::pane::stablehlo {

using IntTest = ScalarBuilder::IntTest;
using FloatTest = ScalarBuilder::FloatTest;

void addElementwisePatterns(RewritePatternSet &patterns);
void addMovementPatterns(RewritePatternSet &patterns);
void addIndexingPatterns(RewritePatternSet &patterns);
void addReductionPatterns(RewritePatternSet &patterns);
void addPoolGradientPatterns(RewritePatternSet &patterns);
void addDynamicWindowPatterns(RewritePatternSet &patterns);
void addControlFlowPatterns(RewritePatternSet &patterns);
void addCheckPatterns(RewritePatternSet &patterns);

/// Runs a converted region over rank-0 tensors on scalars.
Values applyRegion(CoreBuilder &b, Region &region, ValueRange scalars);

/// Fills `region` with a block that takes two states of `types`.
template <typename Yield>
void buildScalarRegion(CoreBuilder &b, Region &region, TypeRange types,
                       function_ref<Values(ValueRange)> body) {
  OpBuilder::InsertionGuard guard(b);
  Block *block = b.createBlock(&region);
  for (Type type : llvm::concat<Type>(types, types))
    block->addArgument(type, b.getLoc());
  Yield::create(b, b.getLoc(), body(block->getArguments()));
}

/// On a window of StableHLO, this means what `associative` does on Pane's.
constexpr StringLiteral associativeAttribute = "pane.associative";
/// Sets it where JAX's reducer is a function that `pane.associative` wrapped.
void markAssociativeReducers(Operation *root);

/// Replaces each chlo.scan by a window.
LogicalResult rewriteScans(Operation *root);

/// Moves pads into windows and out of them, where that saves work later.
void rearrangePads(Operation *root);

/// The tensor behind any number of `broadcast_in_dim`.
Value skipBroadcasts(Value tensor);
/// The value of a constant whose elements are all equal, or null.
SplatElementsAttr findSplat(Value tensor);

/// The elements of a list that `scalarizeSizeOperands` has made.
Sizes readSizes(Value list);
/// `integer` as an index that sums multiples of tensors' sizes, or null.
Value buildSumOfSizes(CoreBuilder &b, Value integer);

/// The span of `size` elements that are `stride` apart, with its checks.
Size dilate(CoreBuilder &b, Size size, Size stride, size_t dim);

Value buildPad(CoreBuilder &b, Value input, Value padding, const Sizes &lows,
               const Sizes &highs, const Sizes &strides);

/// The results of `op`, which reduces by its region, as a window over `axes` of
/// `inputs` gives them. `sizes` may leave out the axes that have one window.
Values buildWindow(CoreBuilder &b, Operation *op, ValueRange inputs,
                   ValueRange inits, ArrayRef<WindowAxis> axes,
                   const Sizes &sizes);
Sizes getWindowCounts(Value input, ArrayRef<WindowAxis> axes);
/// One window over all of an axis. `size` may be a `?`.
WindowAxis getWindowOverAll(int64_t size);

/// One element of a pointwise op that is no conversion.
Value buildElement(CoreBuilder &b, Operation *op, Type element, ValueRange x);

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
