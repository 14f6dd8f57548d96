// The clean-up between lowerings, which changes no bit of any result.

#include "Utils/Simplify.h"
#include "Utils/ExactFolds.h"
#include "Utils/MergeEqualOps.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

namespace {
/// op -> its fold, where that is exact.
struct FoldExactly : RewritePattern {
  explicit FoldExactly(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), /*benefit=*/1, context) {}

  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    SmallVector<Value> folded;
    if (!pane::foldsExactly(op) || failed(rewriter.tryFold(op, folded)))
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
  simplify(root, RewritePatternSet(root->getContext()));
}

void pane::simplify(Operation *root, RewritePatternSet patterns) {
  patterns.add<FoldExactly>(root->getContext());
  GreedyRewriteConfig config;
  config.setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled);
  config.setUseTopDownTraversal().setMaxIterations(1).enableFolding(false);
  (void)applyPatternsGreedily(root, std::move(patterns), config);
  mergeEqualOps(root);
}
