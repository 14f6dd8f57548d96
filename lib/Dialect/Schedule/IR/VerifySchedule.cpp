// The rules that make a schedule compute its window. The emitter needs no
// others, but that the scratch fits the target.

#include "VerifySchedule.h"
#include "Support/Limits.h"

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::sched;

SmallVector<int64_t> sched::getAxesOf(ArrayRef<StepAttr> steps) {
  // A direct step takes its last axis first, too.
  SmallVector<int64_t> axes;
  for (StepAttr step : steps)
    llvm::append_range(axes, llvm::reverse(step.getAxes()));
  return axes;
}

bool sched::canTileAnySize(const WindowAxis &axis) {
  // A known size would bound the reach of a tile; here the window must.
  constexpr int64_t longest = 1 << 20;
  return axis.getSpan() <= longest && axis.stride <= longest &&
         std::abs(axis.low) <= longest && std::abs(axis.high) <= longest;
}

LogicalResult StepAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                               Method method, ArrayRef<int64_t> axes,
                               ArrayRef<int64_t> levels, int64_t vanHerkLevel) {
  if (axes.empty() || (axes.size() > 1 && method != Method::Direct))
    return emitError() << "a step takes one axis, or if it is direct, several";
  if (!llvm::is_sorted(axes))
    return emitError() << "the axes of a step must ascend";
  if (!levels.empty() && method != Method::Doubling)
    return emitError() << "only doubling has levels";
  int64_t previous = 1;
  for (int64_t level : levels) {
    if (level <= previous)
      return emitError() << "levels must ascend, from 2 or more";
    if (level == vanHerkLevel && level % previous != 0)
      return emitError() << "van Herk's method needs a multiple of the level "
                         << "before, but " << level << " is none of "
                         << previous;
    previous = level;
  }
  if (vanHerkLevel != 0 && (!llvm::is_contained(levels, vanHerkLevel) ||
                            vanHerkLevel == levels.front()))
    return emitError() << "van_herk must name a level after the first";
  return success();
}

LogicalResult ScheduleAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                   ArrayRef<StepAttr> steps,
                                   ArrayRef<int64_t> tile, bool staged,
                                   bool byRows, int64_t chunk) {
  if (steps.empty())
    return emitError() << "a schedule needs a step";
  if (!llvm::all_of(steps, std::mem_fn(&StepAttr::isTiled)) &&
      (steps.size() > 1 || !tile.empty()))
    return emitError() << "a tree or a scan stands alone, and has no tile";
  if (tile.empty() && (staged || byRows))
    return emitError() << "staged and by_rows need a tile";
  if (byRows && steps.size() == 1)
    return emitError() << "by_rows needs several steps";
  if (chunk < 0 || (chunk > 0 && steps[0].getMethod() != Method::Scan))
    return emitError() << "a chunk must be positive, and that of a scan";
  return success();
}

namespace {

class ScheduleVerifier {
public:
  explicit ScheduleVerifier(WindowOp op)
      : op(op), schedule(*op.getSchedule()), axes(op.getAxes()),
        input(op.getInputShape()), result(op.getResultShape()) {}

  LogicalResult run() {
    if (llvm::is_contained(input, 0) || llvm::is_contained(result, 0))
      return op.emitOpError("is empty, and so takes no schedule");
    return success(succeeded(verifyAxes()) &&
                   llvm::all_of(schedule.getSteps(),
                                [&](StepAttr step) {
                                  return succeeded(verifyStep(step));
                                }) &&
                   succeeded(verifyTile()) && succeeded(verifyFlags()));
  }

private:
  bool isKnown(size_t d) const { return ShapedType::isStatic(input[d]); }

  LogicalResult verifyAxes() {
    SmallVector<int64_t> order = getAxesOf(schedule.getSteps());
    SmallVector<int64_t> active = getActiveAxes(axes);
    if (!std::ranges::is_permutation(order, active))
      return op.emitOpError()
             << "works along the axes [" << ArrayRef(active)
             << "], and each must be in one step of its schedule";
    if (!op.getCommutative() && !llvm::is_sorted(order, std::greater()))
      return op.emitOpError("is not commutative, so its steps must take the "
                            "last axis first");
    for (int64_t d : active)
      if (axes[d].baseDilation != 1)
        return op.emitOpError("has base dilations, which no method takes");
    return success();
  }

  LogicalResult verifyStep(StepAttr step) {
    size_t d = step.getAxes().front();
    if (step.getMethod() == Method::Scan)
      return verifyScan(d);
    if (!op.getMonoid())
      return op.emitOpError("is no monoid, so its schedule must be a scan");
    if (step.getMethod() == Method::Tree)
      return success();
    for (int64_t axis : step.getAxes())
      if (!isKnown(axis) && !canTileAnySize(axes[axis]))
        return op.emitOpError() << "reaches too far along axis " << axis
                                << ", whose size is unknown, for any tile";
    if (step.getMethod() == Method::Direct)
      return verifyTaps(countTaps(selectAxes(axes, step.getAxes())));
    if (axes[d].size == 1)
      return op.emitOpError() << "has one element along axis " << d
                              << ", which needs the direct method";
    ArrayRef<int64_t> levels = step.getLevels();
    if (!levels.empty() && levels.back() != axes[d].size)
      return op.emitOpError()
             << "has " << axes[d].size << " elements along axis " << d
             << ", but its last level has " << levels.back();
    int64_t piece = 1;
    for (int64_t level : levels) {
      int64_t rest = level % piece;
      if (level != step.getVanHerkLevel() &&
          failed(verifyTaps(level / piece +
                            (op.getIdempotent() ? rest > 0 : rest))))
        return failure();
      piece = level;
    }
    return success();
  }

  LogicalResult verifyTaps(int64_t taps) {
    if (taps > maxUnrolledTaps)
      return op.emitOpError() << "would unroll " << taps
                              << " taps, but the limit is " << maxUnrolledTaps;
    return success();
  }

  LogicalResult verifyScan(size_t d) {
    const WindowAxis &axis = axes[d];
    if (!canScanInPlace(axis, input[d], result[d]))
      return op.emitOpError()
             << "is no scan along axis " << d
             << ": the windows must be neighbours, reach one end, and leave "
                "out no element there";
    int64_t chunk = schedule.getChunk();
    int64_t longest = isKnown(d) ? result[d] : maxExtent;
    if (!op.getMonoid() &&
        (!isPrefixScan(axis, result[d]) || getScanShift(axis, result[d]) != 0 ||
         result[d] > input[d] || (chunk != 0 && chunk < longest)))
      return op.emitOpError("is no monoid, so its scan must be inclusive, "
                            "forward and in one chunk");
    return success();
  }

  LogicalResult verifyTile() {
    ArrayRef<int64_t> tile = schedule.getTile();
    if (tile.empty())
      return success();
    if (tile.size() != result.size())
      return op.emitOpError() << "has rank " << result.size()
                              << ", but its tile has rank " << tile.size();
    // The limit keeps the reach of a tile from overflowing.
    constexpr int64_t mostOfUnknown = 1 << 30;
    for (auto [d, size, known] : llvm::enumerate(tile, result))
      if (int64_t whole = ShapedType::isStatic(known) ? known : mostOfUnknown;
          size < 1 || size > whole)
        return op.emitOpError()
               << "tile size " << size << " in dimension " << d
               << " is not from 1 to the result's size " << whole;
    return success();
  }

  LogicalResult verifyFlags() {
    if (!op.getPresent())
      return success();
    if (!schedule.getSteps().front().isTiled())
      return op.emitOpError("starts a tree or a scan from its identity, so it "
                            "cannot have `present` flags");
    for (auto [d, axis] : llvm::enumerate(axes))
      if (getPadding(axis, input[d], result[d]).any() &&
          !(op.getIdempotent() && holdsEdges(axis, input[d], result[d])))
        return op.emitOpError() << "cannot repeat the edge for the padding of "
                                << "axis " << d << ", as `present` flags need";
    return success();
  }

  WindowOp op;
  ScheduleAttr schedule;
  SmallVector<WindowAxis> axes;
  ArrayRef<int64_t> input, result;
};

} // namespace

LogicalResult sched::verifySchedule(WindowOp op) {
  return ScheduleVerifier(op).run();
}
