// Splits monoid windows into axes, and chooses a method for each.

#include "Dialect/Schedule/Transforms/Ladder.h"
#include "Dialect/Schedule/Transforms/Methods.h"
#include "Dialect/Schedule/Transforms/Monoid.h"
#include "Dialect/Schedule/Transforms/Passes.h"
#include "Utils/KernelForm.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Remarks.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::pane {
#define GEN_PASS_DEF_SEPARATEWINDOWS
#include "Dialect/Schedule/Transforms/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;
using namespace mlir::pane;

/// The most elements that a direct window unrolls, alone and over several axes.
static constexpr int64_t maxDirectTaps = 32, maxJointTaps = 9;
/// Treating holes and padding as elements may grow the work this many times.
static constexpr double maxHoleGrowth = 16;

/// Drops the window positions that never meet an element. Fails if none does.
static bool trim(WindowAxis &axis, int64_t length, int64_t windows) {
  int64_t lastStart = (windows - 1) * axis.stride - axis.low;
  int64_t first = std::max<int64_t>(
      llvm::divideCeilSigned(-lastStart, axis.windowDilation), 0);
  int64_t last = std::min<int64_t>(
      llvm::divideFloorSigned(length - 1 + axis.low, axis.windowDilation),
      axis.size - 1);
  if (first > last)
    return false;
  axis.high -= (axis.size - 1 - last) * axis.windowDilation;
  axis.low -= first * axis.windowDilation;
  axis.size = last - first + 1;
  if (axis.size == 1)
    axis.windowDilation = 1;
  return true;
}

namespace {

/// One window of the chain that replaces the original.
struct Step {
  Method method;
  SmallVector<size_t> axes;
};

class Separator {
public:
  Separator(ReduceWindowOp window, std::optional<Method> forced, bool forGpu)
      : b(window.getLoc(), window), window(window), forced(forced),
        forGpu(forGpu), axes(window.getAxes()), shape(window.getInputShape()),
        resultShape(window.getResultShape()), values(window.getInputs()) {}

  /// Rewrites the window if it can, and says what it did.
  std::string run() {
    if (llvm::is_contained(shape, 0) || llvm::is_contained(resultShape, 0))
      return "window has no elements to combine";
    std::string report =
        window->hasAttr(marks::monoid) ? separate() : scanLeft();
    if (!llvm::equal(values, window.getInputs())) {
      window->replaceAllUsesWith(values);
      window.erase();
    }
    return report;
  }

private:
  /// A forward scan is linear whatever the reducer is.
  std::string scanLeft() {
    SmallVector<size_t> active = getActiveAxes(window);
    if (active.size() != 1 ||
        !isPrefixScan(axes[active[0]], resultShape[active[0]]))
      return std::string("each window is folded element by element, because ") +
             (mayNotEnd(window)
                  ? "a loop in the reducer is not known to end"
                  : "the reducer is not known to be associative; if it is, "
                    "mark the op `associative`");
    buildScan(active[0]);
    return llvm::formatv("axis {0}: sequential scan", active[0]);
  }

  std::string separate() {
    SmallVector<int64_t> lengths;
    double growth = 1;
    for (auto [axis, size, windows] : llvm::zip(axes, shape, resultShape)) {
      lengths.push_back((size - 1) * axis.baseDilation + 1);
      growth *= std::max(1.0 * lengths.back() / std::max(size, windows), 1.0);
      if (!trim(axis, lengths.back(), windows))
        return "window has no elements to combine";
      bool repeatsEdges = window->hasAttr(marks::idempotent) &&
                          holdsEdges(axis, lengths.back(), windows);
      hasGaps |=
          axis.baseDilation > 1 ||
          (getPadding(axis, lengths.back(), windows).any() && !repeatsEdges);
    }
    if (growth > maxHoleGrowth)
      return "each window is folded element by element, because its input is "
             "mostly holes";
    if (lengths != shape)
      fillHoles(lengths);

    SmallVector<std::string> report;
    for (const Step &step : plan()) {
      report.push_back(llvm::formatv(
          "{0} {1:$[, ]}: {2}", step.axes.size() == 1 ? "axis" : "axes",
          llvm::iterator_range(step.axes), getName(step.method)));
      if (step.method == Method::Scan)
        buildScan(step.axes[0]);
      else if (step.method == Method::Tree)
        buildTree(step.axes[0]);
      else
        buildWindow(step.method, select(step.axes));
    }
    return report.empty() ? "window of one element" : llvm::join(report, "; ");
  }

  /// Puts the identity between the elements.
  void fillHoles(ArrayRef<int64_t> lengths) {
    values = buildMap(b, lengths, [&](ValueRange at) {
      Values from, real;
      for (auto [position, axis] : llvm::zip_equal(at, axes)) {
        from.push_back(Index(b, position) / axis.baseDilation);
        real.push_back((Index(b, position) % axis.baseDilation).equals(0));
      }
      return buildSelect(b, buildAll(b, real), buildExtracts(b, values, from),
                         window.getInits());
    });
    shape.assign(lengths.begin(), lengths.end());
    for (WindowAxis &axis : axes)
      axis.baseDilation = 1;
  }

  /// The cheapest method along axis `d`, by its loads for each input element.
  Method choose(size_t d) {
    const WindowAxis &axis = axes[d];
    bool isLong = axis.size > maxDirectTaps;
    if (axis.size == 1)
      return Method::Direct;
    // Doubling and van Herk work on every position, padding included.
    int64_t positions = axis.getReach(resultShape[d]);
    bool isSparse = positions > maxHoleGrowth * (shape[d] + resultShape[d]);
    bool isDirect = forced == Method::Direct || isSparse;
    if (forced && !isDirect)
      return *forced;
    if ((!forced || isLong) && axis.size > 4 &&
        (isPrefixScan(axis, resultShape[d]) ||
         isSuffixScan(axis, shape[d], resultShape[d])))
      return Method::Scan;

    double share = 1.0 * resultShape[d] / positions;
    FoldCosts costs(window, !forGpu);
    // Along the lanes, most taps are misaligned.
    double direct = share * (axis.size * (isLaneAxis(shape, d) ? 1.3 : 1) +
                             costs.getCombines(axis.size - 1));
    SmallVector<Rung> ladder = costs.planLadder(axis.size);
    Rung last = ladder.pop_back_val();
    double doubling = costs.get(last) * share + 2 + costs.get(ladder);
    double vanHerk = isLaneAxis(shape, d) ? doubling + 1 : costs.getVanHerk();
    if (isDirect || direct <= std::min(doubling, vanHerk))
      return isLong || (axis.stride > 8 && getPitch(shape, d) == 1 &&
                        axis.size >= 16)
                 ? Method::Tree
                 : Method::Direct;
    return doubling <= vanHerk ? Method::Doubling : Method::VanHerk;
  }

  /// Whether two direct steps are better done as one, with no table between.
  bool canJoin(ArrayRef<size_t> joint) {
    int64_t taps = 1;
    double reuse = 1;
    for (size_t d : joint) {
      // Padding along the lanes needs a staged table.
      if (isLaneAxis(shape, d) &&
          getPadding(axes[d], shape[d], resultShape[d]).any())
        return false;
      taps *= axes[d].size;
      reuse *= 1.0 * axes[d].size / axes[d].stride;
    }
    // Without a cache to count on, a GPU would load each element many times.
    return taps <= maxJointTaps && (!forGpu || reuse <= 2.25);
  }

  SmallVector<Step> plan() {
    SmallVector<Step> steps;
    for (size_t d : llvm::seq(axes.size()))
      if (axes[d] != WindowAxis())
        steps.push_back({choose(d), {d}});
    // Last axis first keeps the elements in order. Otherwise, what shrinks the
    // data most goes first, and the contiguous axis last.
    auto getRank = [&](const Step &step) {
      size_t d = step.axes[0];
      double kept = step.method == Method::Tree
                        ? 1.0 * resultShape[d] / shape[d]
                        : 1 + (step.method == Method::Scan);
      return std::pair(kept, d);
    };
    if (window->hasAttr(marks::commutative))
      llvm::sort(steps, [&](const Step &x, const Step &y) {
        return getRank(x) < getRank(y);
      });
    else
      std::ranges::reverse(steps);

    SmallVector<Step> joined;
    for (Step &step : steps) {
      if (!joined.empty() && joined.back().method == Method::Direct &&
          step.method == Method::Direct) {
        SmallVector<size_t> both = joined.back().axes;
        both.push_back(step.axes[0]);
        if (canJoin(both)) {
          llvm::sort(both);
          joined.back().axes = both;
          continue;
        }
      }
      joined.push_back(step);
    }
    return joined;
  }

  SmallVector<WindowAxis> along(size_t d, WindowAxis axis) {
    SmallVector<WindowAxis> all(axes.size());
    all[d] = axis;
    return all;
  }

  SmallVector<WindowAxis> select(ArrayRef<size_t> chosen) {
    SmallVector<WindowAxis> all(axes.size());
    for (size_t d : chosen)
      all[d] = axes[d];
    return all;
  }

  /// Without a method, the general path loops over each window.
  void buildWindow(std::optional<Method> method, ArrayRef<WindowAxis> all) {
    auto next =
        ReduceWindowOp::create(b, window.getInits().getTypes(), values,
                               window.getInits(), all, window.getAssociative());
    IRMapping mapping;
    window.getReducer().cloneInto(&next.getReducer(), mapping);
    next->setDiscardableAttrs(window->getDiscardableAttrDictionary());
    if (hasGaps)
      next->removeAttr(marks::presence);
    if (method)
      setMethod(next, *method);
    values = next.getResults();
    shape.assign(next.getResultShape().begin(), next.getResultShape().end());
  }

  /// One long window is folded in chunks, which gives every core work and
  /// keeps each walk down a column short.
  void buildTree(size_t d) {
    bool isContiguous = getPitch(shape, d) == 1;
    int64_t chunk = isContiguous ? 8192 : 64;
    WindowAxis axis = axes[d];
    std::optional<Method> method;
    if (isContiguous)
      method = Method::Tree;
    while (resultShape[d] == 1 && axis.windowDilation == 1 &&
           axis.size >= 2 * chunk) {
      int64_t chunks = llvm::divideCeil(axis.size, chunk);
      int64_t end = axis.size - axis.low;
      // The last chunk is padded, which needs it to end where the input does.
      if (end != shape[d] && axis.size % chunk != 0)
        break;
      buildWindow(method,
                  along(d, {.size = chunk,
                            .stride = chunk,
                            .low = axis.low,
                            .high = chunks * chunk - axis.low - shape[d]}));
      axis = {.size = chunks};
    }
    buildWindow(method, along(d, axis));
  }

  /// An inclusive scan of the whole axis, and a map that picks from it.
  void buildScan(size_t d) {
    const WindowAxis &axis = axes[d];
    int64_t length = shape[d], windows = resultShape[d];
    bool forward = isPrefixScan(axis, windows);
    int64_t first = getScanShift(axis, windows);
    // The kernel itself can shift its input among identities, if it drops no
    // element that the first fold needs.
    if (window->hasAttr(marks::monoid) && axis.stride == 1 &&
        (forward ? first <= 0 : first + windows >= length))
      return buildWindow(Method::Scan, along(d, axis));
    if (length > 1)
      buildWindow(Method::Scan, along(d, {.size = length,
                                          .low = forward ? length - 1 : 0,
                                          .high = forward ? 0 : length - 1}));
    if (length > 1 && first == 0 && axis.stride == 1 && windows == length)
      return;
    int64_t last = first + (windows - 1) * axis.stride;
    shape[d] = windows;
    values = buildMap(b, shape, [&](ValueRange at) {
      Index edge = Index(b, at[d]) * axis.stride + first;
      Values isNotEmpty, from = at;
      if (first < 0 && forward)
        isNotEmpty.push_back(edge.isAtLeast(0));
      if (last >= length && !forward)
        isNotEmpty.push_back(edge.isBelow(length));
      if (first < 0 && !forward)
        edge = edge.max(0);
      if (last >= length && forward)
        edge = edge.min(length - 1);
      from[d] = edge;
      auto read = [&] {
        Values folded = buildExtracts(b, values, from);
        if (length > 1)
          return folded;
        folded.insert(folded.begin(), window.getInits().begin(),
                      window.getInits().end());
        return inlineCopy(b, window.getReducer().front(), folded);
      };
      return buildIf(b, buildAll(b, isNotEmpty), read,
                     [&] { return Values(window.getInits()); });
    });
  }

  ImplicitLocOpBuilder b;
  ReduceWindowOp window;
  std::optional<Method> forced;
  bool forGpu;
  SmallVector<WindowAxis> axes;
  SmallVector<int64_t> shape;
  ArrayRef<int64_t> resultShape;
  /// The result of the steps so far, of `shape`.
  Values values;
  /// Whether some step must read the identity where no element is.
  bool hasGaps = false;
};

struct SeparateWindowsPass
    : pane::impl::SeparateWindowsBase<SeparateWindowsPass> {
  using SeparateWindowsBase::SeparateWindowsBase;

  void runOnOperation() override {
    if (method == "general")
      return;
    std::optional<Method> forced = parseMethod(method);
    if (!method.empty() && (!forced || *forced > Method::VanHerk)) {
      emitError(getOperation()->getLoc())
          << "unknown window method '" << method
          << "'; choose direct, doubling, van-herk or general";
      return signalPassFailure();
    }
    getOperation()->walk([&](ReduceWindowOp window) {
      if (getMethod(window))
        return;
      Location loc = window.getLoc();
      std::string report =
          Separator(normalizeReducer(window), forced, forGpu).run();
      remark::passed(loc, remark::RemarkOpts::name("window").category("pane"))
          << report;
    });
  }
};

} // namespace
