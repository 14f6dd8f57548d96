// A scheduled window as a chain of steps, and the scalar code of each.

#ifndef PANE_DIALECT_SCHEDULE_TRANSFORMS_CHAIN_H
#define PANE_DIALECT_SCHEDULE_TRANSFORMS_CHAIN_H

#include "Dialect/Schedule/Transforms/Doubling.h"
#include "Utils/Builders.h"

namespace mlir::pane {

/// The elements at some indices, one for each part of the reducer's state.
using Reader = std::function<Values(ValueRange)>;
using Writer = std::function<void(ValueRange at, ValueRange state)>;

/// `at`, but for `index` in dimension `d`.
inline Values with(Values at, size_t d, Value index) {
  at[d] = index;
  return at;
}

/// Each step reduces other axes, and reads the results of the one before.
class Chain {
public:
  struct Step {
    sched::Method method;
    ArrayRef<int64_t> axes;
    /// Those of the doubling method.
    SmallVector<Level> levels;
  };

  explicit Chain(sched::WindowOp window);

  /// The step whose rows a schedule `by_rows` takes one by one.
  size_t getOutermostStep() const;

  /// Whether a scan's lines are too few to occupy `target`, and long enough to
  /// be split into chunks, at the price of reading them twice. This never
  /// depends on the number of threads, and so neither does the result.
  Value paysToSplitScan(ImplicitLocOpBuilder &b, sched::TargetAttr target,
                        int64_t chunk) const;

  bool hasCostlyCombine() const;

  Padding getPadding(size_t d) const {
    return pane::getPadding(axes[d], inputShape[d], resultShape[d]);
  }
  /// Whether the padding of axis `d` may read as the nearest element.
  bool canRepeatEdge(size_t d) const;
  /// Whether part `i` of the state is a flag that is always set.
  bool isConstant(size_t i) const { return llvm::is_contained(presence, i); }

  /// Without its flags the identity is not one, so padding repeats the edge.
  bool hasConstants() const { return !presence.empty(); }
  Values withConstants(ImplicitLocOpBuilder &b, ValueRange state) const;

  /// The position at which the window of `step` for the result `at` starts.
  Values getStart(ImplicitLocOpBuilder &b, const Step &step, Values at) const;
  /// Reads the input, where all indices are in bounds.
  Values read(ImplicitLocOpBuilder &b, ValueRange at) const;
  /// The same, but the first step's padding reads as the identity. A branch
  /// loads nothing for it, and works where the lanes of a vector differ.
  Values readPadded(ImplicitLocOpBuilder &b, ValueRange at,
                    bool branches) const;
  Values combine(ImplicitLocOpBuilder &b, ValueRange left,
                 ValueRange right) const;
  /// The fold of a direct step's window at `at`, from its first position on.
  Values foldDirect(ImplicitLocOpBuilder &b, const Step &step,
                    const Reader &source, ValueRange at) const;
  /// The fold of `level` along `d`, from the level before it and the elements.
  Values foldLevel(ImplicitLocOpBuilder &b, const Level &level, size_t d,
                   const Reader &previous, const Reader &elements,
                   ValueRange at) const;

  sched::WindowOp window;
  sched::ScheduleAttr schedule;
  SmallVector<Step> steps;
  SmallVector<WindowAxis> axes;
  ArrayRef<int64_t> inputShape, resultShape;
  Sizes inputSizes, resultSizes;
  Values inputs, identity;
  bool isIdempotent;

private:
  ArrayRef<int64_t> presence;
};

} // namespace mlir::pane

#endif // PANE_DIALECT_SCHEDULE_TRANSFORMS_CHAIN_H
