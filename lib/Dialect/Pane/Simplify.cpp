// The clean-up between lowerings, which changes no bit of any result.

#include "Dialect/Pane/Builders.h"
#include "Dialect/Pane/MergeEqualOps.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

namespace {
/// op -> its fold, but for complex arithmetic. Upstream folds that as if it
/// were exact, as in (a - b) + b -> a and log(exp(a)) -> a.
struct FoldExactly : RewritePattern {
  explicit FoldExactly(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/1, context) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    if (isa_and_nonnull<complex::ComplexDialect>(op->getDialect()) &&
        !isa<complex::CreateOp, complex::ImOp, complex::ReOp>(op))
      return failure();
    SmallVector<Value> folded;
    if (failed(rewriter.tryFold(op, folded)))
      return failure();
    if (folded.empty())
      rewriter.modifyOpInPlace(op, [] {});
    else
      rewriter.replaceOp(op, folded);
    return success();
  }
};
} // namespace

void pane::simplify(Operation *root) {
  RewritePatternSet patterns(root->getContext());
  patterns.add<FoldExactly>(root->getContext());
  GreedyRewriteConfig config;
  config.setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled);
  config.setUseTopDownTraversal().setMaxIterations(1).enableFolding(false);
  (void)applyPatternsGreedily(root, std::move(patterns), config);
  mergeEqualOps(root);
}
