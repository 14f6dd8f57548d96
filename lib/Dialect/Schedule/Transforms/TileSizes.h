// The cost model that chooses a tile for a window.

#ifndef PANE_LIB_DIALECT_SCHEDULE_TRANSFORMS_TILESIZES_H
#define PANE_LIB_DIALECT_SCHEDULE_TRANSFORMS_TILESIZES_H

#include "Dialect/Schedule/Transforms/Chain.h"

namespace mlir::pane {

/// Whether a tile should copy its input to a table before the first step.
bool stagesInput(const Chain &chain, sched::TargetAttr target);

/// Whether one step should walk down the columns of a tile, and the others take
/// one row at a time. That keeps their tables in the first-level cache.
bool goesByRows(const Chain &chain, sched::TargetAttr target);

/// The results in the cheapest tile, unless none fits the target.
std::optional<SmallVector<int64_t>> chooseTile(const Chain &chain,
                                               sched::TargetAttr target);

} // namespace mlir::pane

#endif // PANE_LIB_DIALECT_SCHEDULE_TRANSFORMS_TILESIZES_H
