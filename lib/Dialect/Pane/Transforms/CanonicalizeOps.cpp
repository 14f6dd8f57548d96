// Applies the canonicalizations of the four ops, and only folds other ops.

#include "Dialect/Pane/PaneOps.h"
#include "Dialect/Pane/Transforms/Passes.h"
#include "Utils/Simplify.h"

namespace mlir::pane {
#define GEN_PASS_DEF_CANONICALIZEOPS
#include "Dialect/Pane/Transforms/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;
using namespace mlir::pane;

namespace {
struct CanonicalizeOpsPass
    : pane::impl::CanonicalizeOpsBase<CanonicalizeOpsPass> {
  void runOnOperation() override {
    MLIRContext *context = &getContext();
    RewritePatternSet patterns(context);
    DynamicSliceOp::getCanonicalizationPatterns(patterns, context);
    DynamicUpdateSliceOp::getCanonicalizationPatterns(patterns, context);
    ReduceWindowOp::getCanonicalizationPatterns(patterns, context);
    ConvertOp::getCanonicalizationPatterns(patterns, context);
    simplify(getOperation(), std::move(patterns));
  }
};
} // namespace
