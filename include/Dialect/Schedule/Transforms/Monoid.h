// Windows whose init is the identity of an associative reducer.

#ifndef PANE_DIALECT_SCHEDULE_TRANSFORMS_MONOID_H
#define PANE_DIALECT_SCHEDULE_TRANSFORMS_MONOID_H

#include "Dialect/Pane/PaneOps.h"
#include "Utils/Builders.h"

namespace mlir::pane {

namespace marks {
constexpr llvm::StringLiteral monoid = "pane.monoid";
constexpr llvm::StringLiteral idempotent = "pane.idempotent";
/// The positions of flags that are set in every element.
constexpr llvm::StringLiteral presence = "pane.presence";
} // namespace marks

/// Whether the reducer has a loop that might not end on some values. It cannot
/// be a monoid, since kernels also combine states that no result uses.
bool mayNotEnd(ReduceWindowOp window);

/// Replaces `window` by one that has signless inputs of its reducer's types,
/// and that is a monoid if it is associative. Gives the new window.
ReduceWindowOp normalizeReducer(ReduceWindowOp window);

} // namespace mlir::pane

#endif // PANE_DIALECT_SCHEDULE_TRANSFORMS_MONOID_H
