// The pass that converts upstream ops, and its patterns for scf and for
// arithmetic on whole tensors.

#include "Conversion/UpstreamToCore/Passes.h"
#include "Dialect/Pane/PaneOps.h"
#include "Dialect/Pane/Utils/Division.h"
#include "Dialect/Pane/Utils/Structured.h"
#include "Patterns.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::pane {

#define GEN_PASS_DEF_CONVERTUPSTREAMTOCORE
#include "Conversion/UpstreamToCore/Passes.h.inc"

static Values lowerSwitch(CoreBuilder &b, scf::IndexSwitchOp op) {
  Value chosen = Index(b, op.getNumCases());
  for (auto [i, value] : llvm::enumerate(op.getCases()))
    chosen =
        b.select(b.test(CoreBuilder::IntTest::eq, op.getArg(), Index(b, value)),
                 Index(b, i), chosen);
  return buildSwitch(
      b, op.getNumRegions(),
      [&](unsigned i) { return Index(b, chosen).isWithin(i); },
      [&](unsigned i) {
        return inlineCopy(
            b, i < op.getNumCases() ? op.getCaseBlock(i) : op.getDefaultBlock(),
            {});
      });
}

static Values lowerExecute(CoreBuilder &b, scf::ExecuteRegionOp op) {
  return inlineCopy(b, op.getRegion().front(), {});
}

/// The `result`th result of `op`, from the same op on each element.
static Value mapResult(CoreBuilder &b, Operation *op, OpResult result) {
  return b.map(getTensorType(result), op->getOperands(), [&](ValueRange x) {
    Operation *scalar = b.clone(*op);
    scalar->setOperands(x);
    for (Value value : scalar->getResults())
      value.setType(getStorageType(getElementTypeOrSelf(value)));
    return scalar->getResult(result.getResultNumber());
  });
}

static void replaceIfTrapping(Operation *op) {
  if (!mayTrap(op))
    return;
  IRRewriter rewriter(op);
  CoreBuilder b(rewriter, op->getLoc());
  rewriter.replaceOp(op, guardDivision(b, op));
}

/// Later passes trust their own attributes, which a user may have copied from a
/// dump.
static void dropLaterAttributes(Operation *op) {
  for (NamedAttribute attribute : op->getRawDictionaryAttrs())
    if (StringRef name = attribute.getName();
        (name.starts_with("pane.") && name != attrs::parallel) ||
        name.starts_with("kernel.") || name.starts_with("sched."))
      op->removeDiscardableAttr(name);
}

namespace {
struct LowerElementwise : OpTraitRewritePattern<OpTrait::Scalarizable> {
  using OpTraitRewritePattern::OpTraitRewritePattern;
  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    if (!isa<RankedTensorType>(op->getResult(0).getType()))
      return failure();
    replaceByCoreForm(rewriter, op, [&](CoreBuilder &b) -> Values {
      return llvm::map_to_vector(op->getResults(), [&](OpResult result) {
        return mapResult(b, op, result);
      });
    });
    return success();
  }
};

struct LowerStructured : OpInterfaceRewritePattern<linalg::LinalgOp> {
  using OpInterfaceRewritePattern::OpInterfaceRewritePattern;
  LogicalResult matchAndRewrite(linalg::LinalgOp op,
                                PatternRewriter &rewriter) const override {
    return lowerStructured(rewriter, op, /*mostUnrolled=*/1);
  }
};

struct ConvertUpstreamToCore
    : impl::ConvertUpstreamToCoreBase<ConvertUpstreamToCore> {
  void runOnOperation() override {
    if (failed(requireSupportedTypes(getOperation())) ||
        failed(useStorageTypes(getOperation())))
      return signalPassFailure();
    RewritePatternSet patterns(&getContext());
    patterns.add<LowerElementwise>(&getContext());
    addLowering(patterns, lowerSwitch);
    addLowering(patterns, lowerExecute);
    addTensorPatterns(patterns);
    patterns.add<LowerStructured>(&getContext());
    walkAndApplyPatterns(getOperation(), std::move(patterns));
    convertLooseInserts(getOperation());
    getOperation().walk(replaceIfTrapping);
    getOperation().walk(dropLaterAttributes);
  }
};
} // namespace

} // namespace mlir::pane
