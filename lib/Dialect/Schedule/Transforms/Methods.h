// The cost model that chooses a method for each axis, and their order.

#ifndef PANE_LIB_DIALECT_SCHEDULE_TRANSFORMS_METHODS_H
#define PANE_LIB_DIALECT_SCHEDULE_TRANSFORMS_METHODS_H

#include "Dialect/Schedule/IR/ScheduleOps.h"

namespace mlir::pane {

/// Treating holes and padding as elements may grow the work this many times.
constexpr double maxHoleGrowth = 16;

/// A step whose levels, if it needs any, are still open.
inline sched::StepAttr makeStep(MLIRContext *context, sched::Method method,
                                ArrayRef<int64_t> axes) {
  return sched::StepAttr::get(context, method, axes, /*levels=*/{}, 0);
}

/// The steps that give the results of the monoid `window` by `axes`, which have
/// no base dilations, from an input of `shape`. `forced` wins where it applies.
SmallVector<sched::StepAttr> planSteps(sched::WindowOp window,
                                       ArrayRef<WindowAxis> axes,
                                       ArrayRef<int64_t> shape,
                                       std::optional<sched::Method> forced,
                                       sched::TargetAttr target);

} // namespace mlir::pane

#endif // PANE_LIB_DIALECT_SCHEDULE_TRANSFORMS_METHODS_H
