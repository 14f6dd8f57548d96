// The lowerings that all chips share.

#include "Target/Common/Pipelines.h"
#include "Conversion/LinalgToKernel/Passes.h"
#include "Conversion/PaneToLinalg/Passes.h"
#include "Conversion/ScheduleToKernel/Passes.h"
#include "Dialect/Kernel/Transforms/Passes.h"
#include "Dialect/Pane/Transforms/Passes.h"
#include "Dialect/Schedule/Transforms/Passes.h"

using namespace mlir;

void pane::buildLinalgPipeline(OpPassManager &pm) {
  pm.addPass(createPaneToLinalg());
  pm.addPass(createFuseMaps());
}

void pane::buildKernelPipeline(OpPassManager &pm, const Chip &chip,
                               StringRef windowMethod) {
  pm.addPass(createSeparateWindows({windowMethod.str(), chip.isGpu()}));
  buildLinalgPipeline(pm);
  pm.addPass(createWindowsToKernels({chip.isGpu(), chip.scratchBytes}));
  pm.addPass(createFuseMaps());
  pm.addPass(createBufferize());
  pm.addPass(createSplitLoops({chip.isGpu()}));
  if (chip.isGpu())
    pm.addPass(createSinkScalars());
  pm.addPass(createPlanMemory());
  pm.addPass(
      createLegalizeScalars({chip.nativeF16, chip.nativeBF16, chip.nativeF8}));
}

namespace {
struct FailurePass : PassWrapper<FailurePass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(FailurePass)
  explicit FailurePass(std::string message) : message(std::move(message)) {}
  void runOnOperation() override {
    emitError(getOperation()->getLoc(), message);
    signalPassFailure();
  }
  std::string message;
};
} // namespace

std::unique_ptr<Pass> pane::createFailurePass(std::string message) {
  return std::make_unique<FailurePass>(std::move(message));
}
