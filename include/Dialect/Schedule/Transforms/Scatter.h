// A scatter as seen from its result: each element looks at the windows over it.

#ifndef PANE_DIALECT_SCHEDULE_TRANSFORMS_SCATTER_H
#define PANE_DIALECT_SCHEDULE_TRANSFORMS_SCATTER_H

#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "Utils/Builders.h"

namespace mlir::pane {

/// The element of the result at `at`. `read` gives a window's choice and value.
Value gatherChosen(ImplicitLocOpBuilder &b, sched::ScatterOp op, ValueRange at,
                   function_ref<Values(ValueRange window)> read);

/// The most windows that hold one of `count` neighbours along `axis`.
int64_t countWindowsOver(const WindowAxis &axis, int64_t count);

/// Nothing if the scatter is better off as a map.
std::optional<SmallVector<int64_t>> chooseScatterTile(sched::ScatterOp op,
                                                      sched::TargetAttr target);

} // namespace mlir::pane

#endif // PANE_DIALECT_SCHEDULE_TRANSFORMS_SCATTER_H
