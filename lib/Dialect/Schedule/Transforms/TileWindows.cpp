// Makes the decisions that each schedule leaves open.

#include "Dialect/Pane/Transforms/Fusion.h"
#include "Dialect/Pane/Utils/CoreBuilder.h"
#include "Dialect/Pane/Utils/Extents.h"
#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "Dialect/Schedule/Transforms/Passes.h"
#include "Methods.h"
#include "Support/Limits.h"
#include "TileSizes.h"
#include "Utils/Simplify.h"
#include "WithoutScratch.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

namespace mlir::pane {
#define GEN_PASS_DEF_TILEWINDOWS
#include "Dialect/Schedule/Transforms/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;
using namespace mlir::pane;
using sched::Method;
using sched::ScheduleAttr;

/// How many elements of a line one task scans.
static int64_t chooseChunk(sched::WindowOp window, sched::TargetAttr target) {
  Chain chain(window);
  size_t d = chain.steps.front().axes.front();
  // Down columns, a task takes several lines at once.
  constexpr int64_t chunkOfRow = 16384, chunkOfColumn = 1024;
  int64_t chunk =
      getPitch(chain.inputShape, d) == 1 ? chunkOfRow : chunkOfColumn;
  // A warp's task is shorter than a core's.
  if (!target.hasSerialTiles())
    chunk /= 4;
  // Only if the test folds to false is a split never needed.
  Block unused;
  ImplicitLocOpBuilder b(window.getLoc(), window.getContext());
  b.setInsertionPointToEnd(&unused);
  if (window.getMonoid() &&
      !matchPattern(chain.paysToSplitScan(b, target, chunk), m_Zero()))
    return chunk;
  return chain.resultSizes[d].isStatic() ? chain.resultShape[d] : maxExtent;
}

static sched::StepAttr planLevels(sched::WindowOp window, sched::StepAttr step,
                                  sched::TargetAttr target) {
  if (step.getMethod() != Method::Doubling || !step.getLevels().empty())
    return step;
  SmallVector<int64_t> lengths;
  int64_t byVanHerk = 0, size = window.getAxes()[step.getAxes()[0]].size;
  for (const Level &level :
       FoldCosts(window, target.hasSerialTiles()).planLevels(size)) {
    if (level.length != byVanHerk)
      lengths.push_back(level.length);
    if (level.vanHerkPiece)
      byVanHerk = level.length;
  }
  return sched::StepAttr::get(window.getContext(), Method::Doubling,
                              step.getAxes(), lengths, byVanHerk);
}

/// Makes the last step a window of its own. Gives both windows.
static std::array<sched::WindowOp, 2> splitLastStep(sched::WindowOp window) {
  ImplicitLocOpBuilder b(window.getLoc(), window);
  auto buildPart = [&](ValueRange inputs, ArrayRef<sched::StepAttr> steps) {
    sched::WindowOp part = window.buildLike(
        b, inputs, selectAxes(window.getAxes(), getAxesOf(steps)));
    part.setScheduleAttr(ScheduleAttr::get(steps));
    return part;
  };
  ArrayRef<sched::StepAttr> steps = window.getSchedule()->getSteps();
  sched::WindowOp first = buildPart(window.getInputs(), steps.drop_back());
  sched::WindowOp last = buildPart(first.getResults(), steps.back());
  window.replaceAllUsesWith(last);
  window.erase();
  return {first, last};
}

/// A step along several axes would test an edge at each tap, or need a copy of
/// its input. One axis after the other needs neither.
static SmallVector<sched::StepAttr> separateAtEdges(sched::WindowOp window) {
  SmallVector<sched::StepAttr> steps(window.getSchedule()->getSteps());
  auto producer = window.getInputs()[0].getDefiningOp<linalg::GenericOp>();
  ArrayRef<int64_t> axes = steps.front().getAxes();
  if (axes.size() < 2 || !window.getCommutative() || !producer ||
      !isCheap(producer) || !branchesAlongLanes(producer))
    return steps;
  MLIRContext *context = window.getContext();
  steps.front() = makeStep(context, Method::Direct, axes.back());
  steps.insert(steps.begin(),
               makeStep(context, Method::Direct, axes.drop_back()));
  return steps;
}

/// Says whether it has replaced `window`.
static bool complete(sched::WindowOp window, sched::TargetAttr target) {
  MLIRContext *context = window.getContext();
  ScheduleAttr given = *window.getSchedule();
  SmallVector<sched::StepAttr> steps(given.getSteps());
  if (target.hasSerialTiles() && given.getTile().empty())
    steps = separateAtEdges(window);
  for (sched::StepAttr &step : steps)
    step = planLevels(window, step, target);
  Method method = steps.front().getMethod();
  int64_t chunk = given.getChunk();
  if (method == Method::Scan && chunk == 0)
    chunk = chooseChunk(window, target);
  window.setScheduleAttr(ScheduleAttr::get(context, steps, given.getTile(),
                                           given.getStaged(), given.getByRows(),
                                           chunk));
  if (!steps.front().isTiled() || !given.getTile().empty())
    return false;

  Chain chain(window);
  bool isStaged = stagesInput(chain, target);
  std::optional<SmallVector<int64_t>> tile;
  // A linalg reduction also combines its first element with the identity. That
  // folds away, but not from a function such as log-add-exp.
  if (steps.size() > 1 || method != Method::Direct || isStaged ||
      chain.hasCostlyCombine())
    tile = chooseTile(chain, target);
  if (tile) {
    window.setScheduleAttr(ScheduleAttr::get(context, steps, *tile, isStaged,
                                             goesByRows(chain, target), 0));
    return false;
  }
  if (steps.size() > 1) {
    for (sched::WindowOp part : splitLastStep(window))
      complete(part, target);
    return true;
  }
  ImplicitLocOpBuilder b(window.getLoc(), window);
  window.replaceAllUsesWith(method == Method::Direct
                                ? buildReduction(b, chain, target)
                                : buildLevelMaps(b, chain, target));
  window.erase();
  return true;
}

namespace {
struct TileWindowsPass : pane::impl::TileWindowsBase<TileWindowsPass> {
  void runOnOperation() override {
    Operation *root = getOperation();
    if (failed(resolveShapes(root)))
      return signalPassFailure();
    bool hasBuilt = false;
    root->walk([&](sched::WindowOp window) {
      if (window.getSchedule())
        hasBuilt |= complete(window, sched::getTarget(window));
    });
    if (hasBuilt)
      simplify(root);
  }
};
} // namespace
