// Splits monoid windows into axes, and builds the steps that Methods.cpp plans.

#include "Dialect/Pane/Utils/CoreBuilder.h"
#include "Dialect/Pane/Utils/Extents.h"
#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "Dialect/Schedule/Transforms/NormalizeReducers.h"
#include "Dialect/Schedule/Transforms/Passes.h"
#include "Dialect/Schedule/Transforms/Scatter.h"
#include "Dilation.h"
#include "Methods.h"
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
using sched::Method;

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

/// As flags and remarks spell it.
static std::string getName(Method method) {
  std::string name = stringifyMethod(method).str();
  llvm::replace(name, '_', '-');
  return name;
}

namespace {

class Separator {
public:
  Separator(sched::WindowOp window, std::optional<Method> forced,
            sched::TargetAttr target)
      : b(window.getLoc(), window), window(window), forced(forced),
        target(target), axes(window.getAxes()), shape(window.getInputShape()),
        resultShape(window.getResultShape()), values(window.getInputs()) {}

  /// Rewrites the window if it can, and says what it did.
  std::string run() {
    if (llvm::is_contained(shape, 0) || llvm::is_contained(resultShape, 0))
      return "window has no elements to combine";
    std::string report = window.getMonoid() ? separate() : scanLeft();
    if (!llvm::equal(values, window.getInputs())) {
      replaceWithCasts(b, window.getResults(), values);
      window.erase();
    }
    return report;
  }

private:
  /// A forward scan is linear whatever the reducer is.
  std::string scanLeft() {
    SmallVector<int64_t> active = getActiveAxes(axes);
    // Skipped lines are scanned too, and a loop might never end on those.
    bool picksLines = active.size() > 1 && !mayNotEnd(window.getReducer());
    if (picksLines)
      llvm::erase_if(active, [&](int64_t d) { return axes[d].size == 1; });
    if (active.size() != 1 ||
        !isPrefixScan(axes[active[0]], resultShape[active[0]]))
      return std::string("each window is folded element by element, because ") +
             (mayNotEnd(window.getReducer())
                  ? "a loop in the reducer is not known to end"
                  : "the reducer is not known to be associative; if it is, "
                    "mark the op `associative`");
    buildScan(active[0]);
    if (picksLines)
      pickLines(active[0]);
    return llvm::formatv("axis {0}: sequential scan", active[0]);
  }

  /// Applies the strides and padding of the axes beside `d`, whose windows hold
  /// one element or none. A result is that element, or else init.
  void pickLines(size_t d) {
    SmallVector<WindowAxis> others = axes;
    others[d] = {};
    buildWindow({}, others);
    Block &reducer =
        values.front().getDefiningOp<sched::WindowOp>().getReducer().front();
    reducer.getTerminator()->setOperands(
        reducer.getArguments().take_back(values.size()));
    while (!llvm::hasSingleElement(reducer))
      reducer.getTerminator()->getPrevNode()->erase();
  }

  std::string separate() {
    if (!forced && hasFewRealTaps(axes)) {
      values = foldRealTaps(b, window);
      return "direct, without the holes";
    }
    Sizes sizes = getSizes(values.front()), lengths;
    double growth = 1;
    for (auto [axis, size, windows] : llvm::zip(axes, sizes, resultShape)) {
      lengths.push_back(
          countWindows({.baseDilation = axis.baseDilation}, size));
      int64_t length = lengths.back().getNumber();
      growth *=
          size.isStatic()
              ? std::max(1.0 * length / std::max(size.getNumber(), windows),
                         1.0)
              : std::min(axis.baseDilation, axis.stride);
      if (size.isStatic() && !trim(axis, length, windows))
        return "window has no elements to combine";
      bool repeatsEdges =
          window.getIdempotent() && holdsEdges(axis, length, windows);
      hasGaps |= axis.baseDilation > 1 ||
                 (getPadding(axis, length, windows).any() && !repeatsEdges);
    }
    if (growth > maxHoleGrowth)
      return "each window is folded element by element, because its input is "
             "mostly holes";
    if (lengths != sizes)
      fillHoles(lengths);
    for (WindowAxis &axis : axes)
      axis.baseDilation = 1;

    SmallVector<std::string> report;
    SmallVector<sched::StepAttr> tiled;
    for (sched::StepAttr step :
         planSteps(window, axes, shape, forced, target)) {
      ArrayRef<int64_t> along = step.getAxes();
      report.push_back(llvm::formatv(
          "{0} {1:$[, ]}: {2}", along.size() == 1 ? "axis" : "axes",
          llvm::iterator_range(along), getName(step.getMethod())));
      if (step.isTiled()) {
        tiled.push_back(step);
        continue;
      }
      buildTiled(std::exchange(tiled, {}));
      if (step.getMethod() == Method::Scan)
        buildScan(along[0]);
      else
        buildTree(along[0]);
    }
    buildTiled(tiled);
    return report.empty() ? "window of one element" : llvm::join(report, "; ");
  }

  /// Puts the identity between the elements.
  void fillHoles(const Sizes &lengths) {
    values = spreadOverHoles(b, window, lengths);
    shape = lengths.getShape();
  }

  /// Without steps, the general path loops over each window.
  void buildWindow(ArrayRef<sched::StepAttr> steps, ArrayRef<WindowAxis> all) {
    sched::WindowOp next = window.buildLike(b, values, all);
    // Trees and scans start from the identity, which needs all its flags.
    if (hasGaps || steps.empty() || !steps.front().isTiled())
      next.removePresentAttr();
    if (!steps.empty())
      next.setScheduleAttr(sched::ScheduleAttr::get(steps));
    values = next.getResults();
    shape.assign(next.getResultShape().begin(), next.getResultShape().end());
  }

  void buildWindow(std::optional<Method> method, int64_t d, WindowAxis axis) {
    SmallVector<WindowAxis> all(axes.size());
    all[d] = axis;
    if (method)
      return buildWindow(makeStep(b.getContext(), *method, d), all);
    buildWindow({}, all);
  }

  /// Neighbouring steps that work on tiles share a window, and so a kernel.
  void buildTiled(ArrayRef<sched::StepAttr> steps) {
    if (!steps.empty())
      buildWindow(steps, selectAxes(axes, getAxesOf(steps)));
  }

  /// One long window is folded in chunks, which gives every core work and
  /// keeps each walk down a column short.
  void buildTree(size_t d) {
    bool isContiguous = getPitch(shape, d) == 1;
    constexpr int64_t chunkOfRow = 8192, chunkOfColumn = 64;
    int64_t chunk = isContiguous ? chunkOfRow : chunkOfColumn;
    WindowAxis axis = axes[d];
    std::optional<Method> method;
    if (isContiguous)
      method = Method::Tree;
    if (ShapedType::isDynamic(shape[d]) && axis == WindowAxis::getWhole())
      buildWindow(method, d,
                  {.size = chunk, .stride = chunk, .high = chunk - 1});
    while (ShapedType::isStatic(shape[d]) && resultShape[d] == 1 &&
           axis.windowDilation == 1 && axis.size >= 2 * chunk) {
      int64_t chunks = llvm::divideCeil(axis.size, chunk);
      int64_t end = axis.size - axis.low;
      // The last chunk is padded, which needs it to end where the input does.
      if (end != shape[d] && axis.size % chunk != 0)
        break;
      buildWindow(method, d,
                  {.size = chunk,
                   .stride = chunk,
                   .low = axis.low,
                   .high = chunks * chunk - axis.low - shape[d]});
      axis = {.size = chunks};
    }
    buildWindow(method, d, axis);
  }

  /// An inclusive scan of the whole axis, and a map that picks from it.
  void buildScan(size_t d) {
    const WindowAxis &axis = axes[d];
    int64_t length = shape[d], windows = resultShape[d];
    bool forward = isPrefixScan(axis, windows);
    int64_t first = getScanShift(axis, windows);
    if (ShapedType::isDynamic(length) ||
        (window.getMonoid() && canScanInPlace(axis, length, windows)))
      return buildWindow(Method::Scan, d, axis);
    if (length > 1)
      buildWindow(Method::Scan, d,
                  {.size = length,
                   .low = forward ? length - 1 : 0,
                   .high = forward ? 0 : length - 1});
    if (length > 1 && first == 0 && axis.stride == 1 && windows == length)
      return;
    int64_t last = first + (windows - 1) * axis.stride;
    Sizes sizes = getSizes(values.front());
    sizes[d] = shape[d] = windows;
    values = buildMap(b, sizes, [&](ValueRange at) {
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
  sched::WindowOp window;
  std::optional<Method> forced;
  sched::TargetAttr target;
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
    Operation *root = getOperation();
    std::optional<Method> forced;
    for (Method each : {Method::Direct, Method::Doubling, Method::VanHerk})
      if (method == ::getName(each))
        forced = each;
    if (!forced && !method.empty() && method != "general") {
      emitError(root->getLoc())
          << "unknown window method '" << method
          << "'; choose direct, doubling, van-herk or general";
      return signalPassFailure();
    }
    if (failed(resolveShapes(root)))
      return signalPassFailure();
    sched::TargetAttr target = sched::getTarget(root, forGpu);
    if (forGpu)
      root->setAttr(sched::attrs::target, target);
    if (method == "general")
      return;
    root->walk([](ReduceWindowOp window) { normalizeReducer(window); });
    root->walk([&](sched::WindowOp window) {
      if (window.getSchedule())
        return;
      Location loc = window.getLoc();
      std::string report = Separator(window, forced, target).run();
      remark::passed(loc, remark::RemarkOpts::name("window").category("pane"))
          << report;
    });
    root->walk([&](sched::ScatterOp scatter) {
      if (!scatter.getTile())
        scatter.setTile(chooseScatterTile(scatter, target));
    });
  }
};

} // namespace
