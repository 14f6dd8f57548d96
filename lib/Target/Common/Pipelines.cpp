// The lowerings that all chips share.

#include "Target/Common/Pipelines.h"
#include "Conversion/LinalgToKernel/Passes.h"
#include "Conversion/PaneToLinalg/Passes.h"
#include "Conversion/ScheduleToKernel/Passes.h"
#include "Dialect/Kernel/Transforms/Passes.h"
#include "Dialect/Pane/Transforms/Passes.h"
#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "Dialect/Schedule/Transforms/Passes.h"
#include "mlir/IR/BuiltinOps.h"

using namespace mlir;

namespace {
/// Describes a chip to the later passes, unless the module has a target.
struct SetTargetPass : PassWrapper<SetTargetPass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SetTargetPass)
  explicit SetTargetPass(pane::Chip chip) : chip(std::move(chip)) {}
  StringRef getName() const override { return "SetTarget"; }

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<pane::sched::ScheduleDialect>();
  }

  void runOnOperation() override {
    using namespace pane::sched;
    Builder b(&getContext());
    SmallVector<Type> native;
    if (chip.nativeF16)
      native.push_back(b.getF16Type());
    if (chip.nativeBF16)
      native.push_back(b.getBF16Type());
    if (chip.nativeF8 && chip.vendor == pane::Vendor::AMD)
      native.append(
          {b.getType<Float8E4M3FNUZType>(), b.getType<Float8E5M2FNUZType>()});
    else if (chip.nativeF8)
      native.append(
          {b.getType<Float8E4M3FNType>(), b.getType<Float8E5M2Type>()});
    if (!getOperation()->hasAttr(attrs::target))
      getOperation()->setAttr(
          attrs::target,
          chip.isGpu()
              ? TargetAttr::getGpu(&getContext(), chip.getKey(), chip.warpSize,
                                   native)
              : TargetAttr::getCpu(
                    &getContext(), chip.getKey(), chip.vectorBytes, native,
                    llvm::Triple::getArchTypeName(chip.architecture)));
  }

  pane::Chip chip;
};
} // namespace

void pane::buildLinalgPipeline(OpPassManager &pm) {
  pm.addPass(createPaneToLinalg());
  pm.addPass(createFuseMaps());
  pm.addPass(createKeepExact());
  pm.addPass(createInferIndexingMaps());
}

void pane::buildSchedulePipeline(OpPassManager &pm, const Chip &chip,
                                 StringRef windowMethod, Form from) {
  pm.addPass(std::make_unique<SetTargetPass>(chip));
  // An edit may have left a decision open.
  if (from == Form::Scheduled)
    return pm.addPass(createTileWindows());
  pm.addPass(createKeepExact());
  pm.addPass(createFoldConcatenations());
  pm.addPass(createCanonicalizeOps());
  pm.addPass(createShrinkUpdates());
  pm.addPass(createMergeWindows());
  pm.addPass(createSeparateWindows({windowMethod.str()}));
  pm.addPass(createPaneToLinalg());
  pm.addPass(createFuseMaps());
  pm.addPass(createTileWindows());
  pm.addPass(createKeepExact());
  pm.addPass(createInferIndexingMaps());
}

void pane::buildKernelPipeline(OpPassManager &pm, const Chip &chip,
                               StringRef windowMethod, Form from) {
  if (from >= Form::Kernel)
    return;
  buildSchedulePipeline(pm, chip, windowMethod, from);
  pm.addPass(createScheduleToKernel());
  pm.addPass(createFuseMaps());
  pm.addPass(createBufferize());
  pm.addPass(createSplitLoops());
  if (chip.isGpu())
    pm.addPass(createSinkScalars());
  pm.addPass(createPlanMemory());
  pm.addPass(createLegalizeScalars());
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
