// Makes the init of each associative window the identity of its reducer.

#ifndef PANE_DIALECT_SCHEDULE_TRANSFORMS_NORMALIZEREDUCERS_H
#define PANE_DIALECT_SCHEDULE_TRANSFORMS_NORMALIZEREDUCERS_H

#include "Dialect/Pane/PaneOps.h"
#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "Utils/Builders.h"

namespace mlir::pane {

/// Whether the reducer has a loop that might not end on some values. It cannot
/// be a monoid, since kernels also combine states that no result uses.
bool mayNotEnd(Region &reducer);

/// Replaces `window` by a `sched.window`, which has signless inputs of its
/// reducer's types, and is a monoid if it is associative. Gives the new window.
sched::WindowOp normalizeReducer(ReduceWindowOp window);

} // namespace mlir::pane

#endif // PANE_DIALECT_SCHEDULE_TRANSFORMS_NORMALIZEREDUCERS_H
