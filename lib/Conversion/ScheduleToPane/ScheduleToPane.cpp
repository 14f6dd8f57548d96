// Takes scheduled windows back to the pane dialect.

#include "Conversion/ScheduleToPane/Passes.h"
#include "Dialect/Pane/PaneOps.h"
#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "Utils/WindowAttributes.h"

namespace mlir::pane {
#define GEN_PASS_DEF_SCHEDULETOPANE
#include "Conversion/ScheduleToPane/Passes.h.inc"

namespace {
struct ScheduleToPanePass : impl::ScheduleToPaneBase<ScheduleToPanePass> {
  void runOnOperation() override {
    getOperation()->removeAttr(sched::attrs::target);
    getOperation()->walk(
        [](sched::ScatterOp scatter) { scatter.removeTileAttr(); });
    getOperation()->walk([](sched::WindowOp window) {
      ImplicitLocOpBuilder b(window.getLoc(), window);
      auto plain = ReduceWindowOp::create(b, window.getInits().getTypes(),
                                          window.getInputs(), window.getInits(),
                                          window.getAxes(),
                                          /*associative=*/window.getMonoid());
      moveReducer<YieldOp>(window, plain);
      window.replaceAllUsesWith(plain);
      window.erase();
    });
  }
};
} // namespace
} // namespace mlir::pane
