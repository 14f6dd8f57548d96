// Windows of a monoid over an input with holes between its elements.

#ifndef PANE_LIB_DIALECT_SCHEDULE_TRANSFORMS_DILATION_H
#define PANE_LIB_DIALECT_SCHEDULE_TRANSFORMS_DILATION_H

#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "Utils/Builders.h"

namespace mlir::pane {

/// Whether there are holes, and a window holds so few elements that it is best
/// to visit just those.
bool hasFewRealTaps(ArrayRef<WindowAxis> axes);
/// The results of such a window, as a map.
Values foldRealTaps(ImplicitLocOpBuilder &b, sched::WindowOp window);

/// The inputs with the identity in their holes, which makes them `lengths`
/// long.
Values spreadOverHoles(ImplicitLocOpBuilder &b, sched::WindowOp window,
                       const Sizes &lengths);

} // namespace mlir::pane

#endif // PANE_LIB_DIALECT_SCHEDULE_TRANSFORMS_DILATION_H
