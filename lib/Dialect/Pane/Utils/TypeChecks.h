// The types and sizes that the core form can hold.

#ifndef PANE_LIB_DIALECT_PANE_UTILS_TYPECHECKS_H
#define PANE_LIB_DIALECT_PANE_UTILS_TYPECHECKS_H

#include "Dialect/Pane/Utils/CoreBuilder.h"

namespace mlir::pane {

/// Checks that Pane computes on the elements of `value`, whatever its sizes.
LogicalResult requireElementType(Value value);

/// Checks that `block` is the first of its region, as no other is allowed.
LogicalResult requireEntryBlock(Block *block);

} // namespace mlir::pane

#endif // PANE_LIB_DIALECT_PANE_UTILS_TYPECHECKS_H
