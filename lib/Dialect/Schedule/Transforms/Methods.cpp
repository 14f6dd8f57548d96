// The cost model that chooses a method for each axis, and their order.

#include "Methods.h"
#include "Dialect/Schedule/Transforms/Doubling.h"

using namespace mlir;
using namespace mlir::pane;
using sched::Method;

/// The most elements that a direct step unrolls. More would save few loads, and
/// take long to compile.
static constexpr int64_t maxDirectTaps = 32;
/// A scan of fewer elements is left to the other methods.
static constexpr int64_t shortestScan = 5;

namespace {

class Planner {
public:
  Planner(sched::WindowOp window, ArrayRef<WindowAxis> axes,
          ArrayRef<int64_t> shape, std::optional<Method> forced,
          sched::TargetAttr target)
      : window(window), axes(axes), shape(shape),
        resultShape(window.getResultShape()), forced(forced), target(target),
        costs(window, target.hasSerialTiles()) {}

  SmallVector<sched::StepAttr> plan() {
    SmallVector<std::pair<Method, int64_t>> order;
    for (int64_t d : getActiveAxes(axes))
      order.emplace_back(choose(d), d);
    // Last axis first keeps the elements in order. Otherwise, what shrinks the
    // data most goes first, and the contiguous axis last.
    auto getRank = [&](std::pair<Method, int64_t> step) {
      auto [method, d] = step;
      double kept = ShapedType::isStatic(shape[d])
                        ? 1.0 * resultShape[d] / shape[d]
                        : 1.0 / axes[d].stride;
      return std::pair(
          method == Method::Tree ? kept : 1 + (method == Method::Scan), d);
    };
    if (window.getCommutative())
      std::ranges::sort(order, {}, getRank);
    else
      std::ranges::reverse(order);

    SmallVector<sched::StepAttr> steps;
    for (auto [method, d] : order) {
      SmallVector<int64_t> along = {d};
      if (!steps.empty() && steps.back().getMethod() == Method::Direct &&
          method == Method::Direct && paysToJoin(steps.back().getAxes(), d))
        llvm::append_range(along, steps.pop_back_val().getAxes());
      llvm::sort(along);
      steps.push_back(makeStep(window.getContext(), method, along));
    }
    return steps;
  }

private:
  /// The cheapest method along axis `d`, by its loads for each input element.
  Method choose(size_t d) {
    const WindowAxis &axis = axes[d];
    bool isLong = axis.size > maxDirectTaps;
    bool isKnown = ShapedType::isStatic(shape[d]);
    bool isScan = isPrefixScan(axis, resultShape[d]) ||
                  isSuffixScan(axis, shape[d], resultShape[d]);
    if (!isKnown && !sched::canTileAnySize(axis))
      return isScan ? Method::Scan : Method::Tree;
    if (axis.size == 1)
      return Method::Direct;
    // Doubling and van Herk work on every position, padding included.
    double share = isKnown
                       ? 1.0 * resultShape[d] / axis.getReach(resultShape[d])
                       : 1.0 / axis.stride;
    bool isSparse = isKnown && axis.getReach(resultShape[d]) >
                                   maxHoleGrowth * (shape[d] + resultShape[d]);
    bool isDirect = forced == Method::Direct || isSparse;
    if (forced && !isDirect)
      return *forced;
    if ((!forced || isLong) && axis.size >= shortestScan && isScan)
      return Method::Scan;

    // Along the lanes, most taps are misaligned.
    double tap = isLaneAxis(shape, d) ? 1 + FoldCosts::misaligned : 1;
    double direct =
        share * (axis.size * tap + costs.getCombines(axis.size - 1));
    SmallVector<Level> levels = costs.planLevels(axis.size);
    Level last = levels.pop_back_val();
    double doubling =
        costs.get(last) * share + FoldCosts::table + costs.get(levels);
    // Van Herk's method is sequential, so along the lanes it never wins.
    double vanHerk = isLaneAxis(shape, d) ? doubling + 1 : costs.getVanHerk();
    if (isDirect || direct <= std::min(doubling, vanHerk))
      return isLong || prefersLanesInWindow(d) ? Method::Tree : Method::Direct;
    return doubling <= vanHerk ? Method::Doubling : Method::VanHerk;
  }

  /// Whether the lanes of a vector should share one contiguous window, since
  /// its neighbours are far off or missing.
  bool prefersLanesInWindow(size_t d) const {
    constexpr int64_t longestNearStride = 8, shortestWindow = 16;
    return (axes[d].stride > longestNearStride || resultShape[d] == 1) &&
           getPitch(shape, d) == 1 && axes[d].size >= shortestWindow;
  }

  /// Whether a direct step along `next` is better done with the direct step
  /// before it, and no table between.
  bool paysToJoin(ArrayRef<int64_t> before, int64_t next) {
    int64_t taps = 1, loadsOfTap = 1;
    double reuse = 1;
    for (int64_t d : llvm::concat<const int64_t>(before, ArrayRef(next))) {
      // Padding along the lanes needs a staged table.
      if (isLaneAxis(shape, d) &&
          getPadding(axes[d], shape[d], resultShape[d]).any())
        return false;
      taps *= axes[d].size;
      reuse *= 1.0 * axes[d].size / axes[d].stride;
      // Lanes that are a stride apart are picked from as many vectors.
      if (isLaneAxis(shape, d))
        loadsOfTap = std::max(loadsOfTap, axes[d].stride);
    }
    // Apart, the first step runs for each position that the second one passes.
    // Its table costs twice, as memory then rests while the second one runs.
    const WindowAxis &axis = axes[next];
    double apart =
        std::min(axis.stride, axis.getSpan()) *
            (costs.getTaps(taps / axis.size) + 2 * FoldCosts::table) +
        costs.getTaps(axis.size) * loadsOfTap;
    return taps <= maxDirectTaps && costs.getTaps(taps) * loadsOfTap <= apart &&
           !target.paysToStage(reuse);
  }

  sched::WindowOp window;
  ArrayRef<WindowAxis> axes;
  ArrayRef<int64_t> shape, resultShape;
  std::optional<Method> forced;
  sched::TargetAttr target;
  FoldCosts costs;
};

} // namespace

SmallVector<sched::StepAttr> pane::planSteps(sched::WindowOp window,
                                             ArrayRef<WindowAxis> axes,
                                             ArrayRef<int64_t> shape,
                                             std::optional<Method> forced,
                                             sched::TargetAttr target) {
  return Planner(window, axes, shape, forced, target).plan();
}
