// Groups the windows that have a method into chains, and lowers each.

#include "Chain.h"
#include "Conversion/ScheduleToKernel/Passes.h"
#include "Dialect/Schedule/Transforms/Monoid.h"
#include "Utils/Simplify.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::pane {
#define GEN_PASS_DEF_WINDOWSTOKERNELS
#include "Conversion/ScheduleToKernel/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;
using namespace mlir::pane;

static bool isTiled(Operation *op) {
  std::optional<Method> method = getMethod(op);
  return method && method != Method::Scan && method != Method::Tree;
}

/// The window that continues the chain after `window`, if there is one.
static ReduceWindowOp getNext(ReduceWindowOp window) {
  auto next = dyn_cast<ReduceWindowOp>(window->getNextNode());
  if (next && isTiled(window) && isTiled(next) &&
      llvm::equal(next.getInputs(), window.getResults()) &&
      llvm::all_equal(window->getUsers()))
    return next;
  return nullptr;
}

/// One step without scratch: a map for a direct window, or one for each rung.
static Values buildMaps(ImplicitLocOpBuilder &b, const Chain &chain,
                        Machine machine) {
  const Chain::Step &step = chain.steps.front();
  bool branches = machine.isGpu || llvm::any_of(step.axes, [&](size_t d) {
                    return isLaneAxis(chain.inputShape, d);
                  });
  Reader elements = [&](Values at) {
    for (size_t d : step.axes)
      at[d] = Index(b, at[d]) - chain.axes[d].low;
    return chain.readPadded(b, at, branches);
  };
  if (step.method == Method::Direct)
    return buildMap(b, chain.resultShape, [&](ValueRange at) {
      return chain.foldDirect(b, step, elements, chain.getStart(b, step, at));
    });

  size_t d = step.axes.front();
  const WindowAxis &axis = chain.axes[d];
  auto ladder = FoldCosts(step.op, /*inCpuTile=*/false).planLadder(axis.size);
  Reader previous = elements;
  for (const Rung &rung : ArrayRef(ladder).drop_back()) {
    SmallVector<int64_t> shape(chain.resultShape);
    shape[d] = (shape[d] - 1) * axis.stride + 1 +
               (axis.size - rung.length) * axis.windowDilation;
    Values table = buildMap(b, shape, [&](ValueRange at) {
      return chain.foldRung(b, rung, d, previous, elements, at);
    });
    previous = [&b, table](ValueRange at) {
      return buildExtracts(b, table, at);
    };
  }
  return buildMap(b, chain.resultShape, [&](ValueRange at) {
    return chain.foldRung(b, ladder.back(), d, previous, elements,
                          chain.getStart(b, step, at));
  });
}

static void lower(ArrayRef<ReduceWindowOp> windows, Machine machine,
                  FreshNames &names) {
  ReduceWindowOp last = windows.back();
  // Folds start from the identity, which is one only with all its flags.
  if (!isTiled(last))
    last->removeAttr(marks::presence);
  Chain chain(windows, machine);
  ImplicitLocOpBuilder b(last.getLoc(), last);
  Method method = chain.steps.front().method;
  std::optional<SmallVector<int64_t>> tile;
  if (isTiled(last) && (windows.size() > 1 || method != Method::Direct ||
                        stagesInput(chain, machine)))
    tile = chooseTile(chain, machine);

  if (isTiled(last) && !tile) {
    if (windows.size() == 1)
      return last->replaceAllUsesWith(buildMaps(b, chain, machine));
    lower(windows.drop_back(), machine, names);
    return lower(last, machine, names);
  }
  Output output(b, last);
  if (tile)
    buildTiles(b, chain, machine, *tile, output);
  else if (method == Method::Scan)
    buildScan(b, chain, machine, output, names);
  else
    buildTree(b, chain, output, names);
  output.finish();
}

namespace {
struct WindowsToKernelsPass
    : pane::impl::WindowsToKernelsBase<WindowsToKernelsPass> {
  using WindowsToKernelsBase::WindowsToKernelsBase;

  void runOnOperation() override {
    SmallVector<SmallVector<ReduceWindowOp>> chains;
    getOperation().walk([&](ReduceWindowOp window) {
      if (!getMethod(window))
        return;
      if (chains.empty() || getNext(chains.back().back()) != window)
        chains.emplace_back();
      chains.back().push_back(window);
    });
    FreshNames names(getOperation(), "pane_combine");
    for (ArrayRef<ReduceWindowOp> chain : chains)
      lower(chain, {forGpu, scratchBytes}, names);
    // The old windows are dead now.
    simplify(getOperation());
  }
};
} // namespace
