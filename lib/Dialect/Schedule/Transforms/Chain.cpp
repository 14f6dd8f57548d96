// A scheduled window as a chain of steps, and the scalar code of each.

#include "Dialect/Schedule/Transforms/Chain.h"
#include "Dialect/Pane/Utils/Extents.h"
#include "Utils/MathLibrary.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::pane;

Chain::Chain(sched::WindowOp window)
    : window(window), schedule(*window.getSchedule()), axes(window.getAxes()),
      inputShape(window.getInputShape()), resultShape(window.getResultShape()),
      inputSizes(getSizes(window.getInputs().front())),
      resultSizes(getSizes(window.getResult(0))), inputs(window.getInputs()),
      identity(window.getInits()), isIdempotent(window.getIdempotent()),
      presence(window.getPresent().value_or(ArrayRef<int64_t>())) {
  for (sched::StepAttr step : schedule.getSteps())
    steps.push_back(
        {step.getMethod(), step.getAxes(), readLevels(step, isIdempotent)});
}

size_t Chain::getOutermostStep() const {
  auto getAxis = [](const Step &step) { return step.axes.front(); };
  return std::ranges::min_element(steps, {}, getAxis) - steps.begin();
}

Value Chain::paysToSplitScan(ImplicitLocOpBuilder &b, sched::TargetAttr target,
                             int64_t chunk) const {
  // Workers need several tasks each to end together, and a few chunks would not
  // win back the second pass.
  constexpr int64_t linesInTask = 32, fewestTasksOfWorker = 4, fewestChunks = 4;
  size_t d = steps.front().axes.front();
  ArrayRef<Size> sizes = inputSizes;
  Index tasks =
      Index(b, countElements(b, sizes.drop_front(d + 1))).ceilDiv(linesInTask) *
      countElements(b, sizes.take_front(d));
  // Each warp of a block takes a task.
  int64_t warps = target.getTileThreads() / target.getWarpSize();
  int64_t wanted = target.getWorkers() * std::max(warps, fewestTasksOfWorker);
  return buildAll(b,
                  {tasks.isBelow(wanted),
                   (Index(b, resultSizes[d]) / fewestChunks).isAtLeast(chunk)});
}

bool Chain::hasCostlyCombine() const { return isCostly(window->getRegion(0)); }

Values Chain::withConstants(ImplicitLocOpBuilder &b, ValueRange state) const {
  Values known = state;
  for (int64_t i : presence)
    known[i] = arith::ConstantIntOp::create(b, identity[i].getType(), -1);
  return known;
}

Values Chain::getStart(ImplicitLocOpBuilder &b, const Step &step,
                       Values at) const {
  for (size_t d : step.axes)
    at[d] = Index(b, at[d]) * axes[d].stride;
  return at;
}

bool Chain::canRepeatEdge(size_t d) const {
  return isIdempotent && holdsEdges(axes[d], inputShape[d], resultShape[d]);
}

Values Chain::read(ImplicitLocOpBuilder &b, ValueRange at) const {
  return withConstants(b, buildExtracts(b, inputs, at));
}

Values Chain::readPadded(ImplicitLocOpBuilder &b, ValueRange at,
                         bool branches) const {
  Values inside, clamped = at;
  bool repeatsEdge = true;
  for (size_t d : steps.front().axes) {
    Padding padding = getPadding(d);
    Index index(b, at[d]);
    if (padding.before) {
      inside.push_back(index.isAtLeast(0));
      clamped[d] = index.max(0);
    }
    if (padding.after) {
      inside.push_back(index.isBelow(inputSizes[d]));
      clamped[d] = Index(b, clamped[d]).min(Index(b, inputSizes[d]) - 1);
    }
    branches |= mayLackElements(axes[d], inputShape[d]);
    repeatsEdge &= !padding.any() || canRepeatEdge(d);
  }
  if (branches)
    return buildIf(
        b, buildAll(b, inside), [&] { return read(b, at); },
        [&] { return hasConstants() ? read(b, clamped) : identity; });
  Values elements = read(b, clamped);
  return repeatsEdge ? elements
                     : buildSelect(b, buildAll(b, inside), elements, identity);
}

Values Chain::combine(ImplicitLocOpBuilder &b, ValueRange left,
                      ValueRange right) const {
  Values arguments = withConstants(b, left);
  arguments.append(withConstants(b, right));
  return withConstants(b,
                       inlineCopy(b, window->getRegion(0).front(), arguments));
}

Values Chain::foldDirect(ImplicitLocOpBuilder &b, const Step &step,
                         const Reader &source, ValueRange at) const {
  auto sizes =
      llvm::map_to_vector(step.axes, [&](size_t d) { return axes[d].size; });
  Values folded;
  for (int64_t tap : llvm::seq(ShapedType::getNumElements(sizes))) {
    Values position = at;
    for (size_t d : llvm::reverse(step.axes)) {
      position[d] =
          Index(b, at[d]) + tap % axes[d].size * axes[d].windowDilation;
      tap /= axes[d].size;
    }
    Values elements = source(position);
    folded = folded.empty() ? elements : combine(b, folded, elements);
  }
  return folded;
}

Values Chain::foldLevel(ImplicitLocOpBuilder &b, const Level &level, size_t d,
                        const Reader &previous, const Reader &elements,
                        ValueRange at) const {
  Values folded;
  for (auto [taps, source] : {std::pair(&level.longTaps, &previous),
                              std::pair(&level.shortTaps, &elements)})
    for (int64_t tap : *taps) {
      Values position = at;
      position[d] = Index(b, at[d]) + tap * axes[d].windowDilation;
      Values piece = (*source)(position);
      folded = folded.empty() ? piece : combine(b, folded, piece);
    }
  return folded;
}
