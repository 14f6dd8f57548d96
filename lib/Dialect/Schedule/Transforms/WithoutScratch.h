// Windows of one step as plain linalg, which needs no tile.

#ifndef PANE_LIB_DIALECT_SCHEDULE_TRANSFORMS_WITHOUTSCRATCH_H
#define PANE_LIB_DIALECT_SCHEDULE_TRANSFORMS_WITHOUTSCRATCH_H

#include "Dialect/Schedule/Transforms/Chain.h"

namespace mlir::pane {

/// A direct step as a `linalg.generic` with a reduction loop for each axis.
Values buildReduction(ImplicitLocOpBuilder &b, const Chain &chain,
                      sched::TargetAttr target);

/// Any other step as a map for each level of a sparse table.
Values buildLevelMaps(ImplicitLocOpBuilder &b, const Chain &chain,
                      sched::TargetAttr target);

} // namespace mlir::pane

#endif // PANE_LIB_DIALECT_SCHEDULE_TRANSFORMS_WITHOUTSCRATCH_H
