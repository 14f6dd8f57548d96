// The pass that converts StableHLO to the core form.

#include "Conversion/StableHLOToPane/Passes.h"
#include "Conversion/StableHLOToPane/SizeOperands.h"
#include "Dialect/Pane/PaneOps.h"
#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "Patterns.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::pane {

#define GEN_PASS_DEF_CONVERTSTABLEHLOTOPANE
#include "Conversion/StableHLOToPane/Passes.h.inc"

namespace {
struct ConvertStableHLOToPane
    : impl::ConvertStableHLOToPaneBase<ConvertStableHLOToPane> {
  void runOnOperation() override {
    if (failed(requireSupportedTypes(getOperation())) ||
        failed(stablehlo::rewriteScans(getOperation())) ||
        failed(stablehlo::scalarizeSizeOperands(getOperation())))
      return signalPassFailure();
    stablehlo::markAssociativeReducers(getOperation());
    stablehlo::rearrangePads(getOperation());
    RewritePatternSet patterns(&getContext());
    stablehlo::addElementwisePatterns(patterns);
    stablehlo::addMovementPatterns(patterns);
    stablehlo::addIndexingPatterns(patterns);
    stablehlo::addReductionPatterns(patterns);
    stablehlo::addPoolGradientPatterns(patterns);
    stablehlo::addDynamicWindowPatterns(patterns);
    stablehlo::addControlFlowPatterns(patterns);
    stablehlo::addCheckPatterns(patterns);
    // The walk converts an op after its operands and its regions.
    walkAndApplyPatterns(getOperation(), std::move(patterns));
  }
};
} // namespace

} // namespace mlir::pane
