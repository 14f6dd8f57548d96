// Rewrites what upstream's canonicalizer would fold inexactly.

#include "Dialect/Pane/PaneOps.h"
#include "Dialect/Pane/Transforms/Passes.h"
#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "Utils/ExactFolds.h"
#include "Utils/ExpandComplex.h"
#include "Utils/NarrowFloats.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace mlir::pane {
#define GEN_PASS_DEF_KEEPEXACT
#include "Dialect/Pane/Transforms/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;
using namespace mlir::pane;

/// A reducer must stay recognisable. Nothing can fold an op on its arguments.
static bool combinesArguments(Operation *op) {
  return isa<ReduceWindowOp, sched::WindowOp>(op->getParentOp()) &&
         llvm::all_of(op->getOperands(), [&](Value operand) {
           return llvm::is_contained(op->getBlock()->getArguments(), operand);
         });
}

namespace {

struct KeepExactPass : pane::impl::KeepExactBase<KeepExactPass> {
  void runOnOperation() override {
    if (failed(expandComplexOps(getOperation(), combinesArguments)))
      return signalPassFailure();
    expandMisfoldedOps(getOperation());
    expandOpsThatMayLackResult(getOperation(), combinesArguments);
    keepCasts(getOperation());
  }
};

} // namespace
