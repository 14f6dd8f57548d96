// Emits the kernel of each window, as its schedule says.

#include "Conversion/ScheduleToKernel/Passes.h"
#include "Dialect/Kernel/Utils/Buffers.h"
#include "Dialect/Pane/Transforms/Maps.h"
#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "Kernels.h"
#include "Utils/Simplify.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::pane {
#define GEN_PASS_DEF_SCHEDULETOKERNEL
#include "Conversion/ScheduleToKernel/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;
using namespace mlir::pane;
using sched::Method;

static bool isComplete(const Chain &chain) {
  Method first = chain.steps.front().method;
  if (first == Method::Tree || first == Method::Scan)
    return first == Method::Tree || chain.schedule.getChunk() > 0;
  return !chain.schedule.getTile().empty() &&
         llvm::none_of(chain.steps, [](const Chain::Step &step) {
           return step.method == Method::Doubling && step.levels.empty();
         });
}

static LogicalResult checkScratch(Operation *window, kernel::LaunchOp launch,
                                  sched::TargetAttr target) {
  int64_t bytes = 0;
  for (auto table : launch.getOps<kernel::ScratchOp>())
    bytes +=
        llvm::alignTo(getStaticBytes(table.getType()), target.getVectorBytes());
  if (bytes <= target.getMaxScratchBytes())
    return success();
  return window->emitOpError()
         << "needs " << bytes << " bytes of scratch, but the target has "
         << target.getMaxScratchBytes() << "; choose a smaller tile";
}

static LogicalResult lower(sched::WindowOp window) {
  if (!window.getSchedule() || !isComplete(Chain(window)))
    return window.emitOpError(
        "has no complete schedule; run "
        "--pane-separate-windows and --pane-tile-windows");
  Chain chain(window);
  ImplicitLocOpBuilder b(window.getLoc(), window);
  Output output(b, window);
  sched::TargetAttr target = sched::getTarget(window);
  Method method = chain.steps.front().method;
  if (method == Method::Scan)
    buildScan(b, chain, target, output);
  else if (method == Method::Tree)
    buildTree(b, chain, output);
  else if (failed(checkScratch(window, buildTiles(b, chain, target, output),
                               target)))
    return failure();
  output.finish();
  return success();
}

static LogicalResult lower(sched::ScatterOp scatter) {
  if (!scatter.getTile())
    return scatter.emitOpError("has no tile; run --convert-pane-to-linalg");
  if (scatter->use_empty())
    return success();
  ImplicitLocOpBuilder b(scatter.getLoc(), scatter);
  sched::TargetAttr target = sched::getTarget(scatter);
  Output output(b, scatter, /*takesEpilogue=*/!target.hasSerialTiles());
  if (failed(checkScratch(scatter, buildScatter(b, scatter, target, output),
                          target)))
    return failure();
  output.finish();
  return success();
}

static LogicalResult lower(Operation *op) {
  if (!isInHostCode(op))
    return op->emitOpError(
        "must stand in a function, its branches or its loops");
  auto window = dyn_cast<sched::WindowOp>(op);
  return window ? lower(window) : lower(cast<sched::ScatterOp>(op));
}

namespace {
struct ScheduleToKernelPass
    : pane::impl::ScheduleToKernelBase<ScheduleToKernelPass> {
  void runOnOperation() override {
    if (failed(lowerToMaps(getOperation())))
      return signalPassFailure();
    if (!holds<sched::WindowOp, sched::ScatterOp>(getOperation()))
      return;
    // An epilogue is known by its indices, which must be folded first.
    simplify(getOperation());
    SmallVector<Operation *> windows;
    getOperation().walk([&](Operation *op) {
      if (isa<sched::WindowOp, sched::ScatterOp>(op))
        windows.push_back(op);
    });
    for (Operation *window : windows)
      if (failed(lower(window)))
        return signalPassFailure();
    // The old windows are dead now.
    simplify(getOperation());
  }
};
} // namespace
