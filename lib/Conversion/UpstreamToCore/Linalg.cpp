// Converts structured ops to the one kind of linalg.generic in the core form.

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "Patterns.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::pane;

/// Runs the body at the loops' position `at`, on the outputs' elements so far.
static Values runBody(CoreBuilder &b, linalg::LinalgOp op, ValueRange at,
                      ValueRange soFar) {
  Values arguments;
  for (OpOperand *input : op.getDpsInputOperands())
    arguments.push_back(
        op.isScalar(input)
            ? input->get()
            : b.read(input->get(),
                     *affine::expandAffineMap(
                         b, b.getLoc(), op.getMatchingIndexingMap(input), at)));
  llvm::append_range(arguments, soFar);
  op.getBlock()->walk([&](linalg::IndexOp index) {
    index.replaceAllUsesWith(at[index.getDim()]);
  });
  return inlineCopy(b, *op.getBlock(), arguments);
}

/// The loops that no output's position names fold in row-major order.
static Values lowerStructured(CoreBuilder &b, linalg::LinalgOp op,
                              AffineMap written) {
  SmallVector<int64_t> folded = op.getStaticLoopRanges();
  for (AffineExpr result : written.getResults())
    if (auto loop = dyn_cast<AffineDimExpr>(result))
      folded[loop.getPosition()] = 1;
  return b.generate(op->getResultTypes(), [&](ValueRange position) {
    Values inits;
    for (Value output : op.getDpsInits())
      inits.push_back(b.read(output, position));
    return buildLoopNest(b, folded, inits,
                         [&](ValueRange counters, ValueRange soFar) {
                           Values at = counters;
                           for (auto [result, coordinate] :
                                llvm::zip(written.getResults(), position))
                             if (auto loop = dyn_cast<AffineDimExpr>(result))
                               at[loop.getPosition()] = coordinate;
                           return runBody(b, op, at, soFar);
                         });
  });
}

/// A 0 in the map stands for a reduced dimension that is kept with size 1.
static bool writesWholeOutputs(linalg::LinalgOp op, AffineMap written) {
  return written.isProjectedPermutation(/*allowZeroInResults=*/true) &&
         llvm::all_of(op.getDpsInits(), [&](Value output) {
           return llvm::equal(written.getResults(),
                              getTensorType(output).getShape(),
                              [](AffineExpr result, int64_t size) {
                                return isa<AffineDimExpr>(result) || size == 1;
                              });
         });
}

namespace {
struct LowerStructured : OpInterfaceRewritePattern<linalg::LinalgOp> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;
  LogicalResult matchAndRewrite(linalg::LinalgOp op,
                                PatternRewriter &rewriter) const override {
    if (!op->getNumResults() || isCoreGeneric(op))
      return failure();
    SmallVector<AffineMap> maps = op.getIndexingMapsArray();
    ArrayRef<AffineMap> outputs = ArrayRef(maps).take_back(op.getNumDpsInits());
    if (!llvm::all_equal(outputs) || !writesWholeOutputs(op, outputs[0]))
      return failure();
    replaceByCoreForm(rewriter, op, [&](CoreBuilder &b) {
      return lowerStructured(b, op, outputs[0]);
    });
    return success();
  }
};
} // namespace

void pane::addLinalgPatterns(RewritePatternSet &patterns) {
  patterns.add<LowerStructured>(patterns.getContext());
}
