// Integer division that never traps.

#ifndef PANE_DIALECT_PANE_UTILS_DIVISION_H
#define PANE_DIALECT_PANE_UTILS_DIVISION_H

#include "Dialect/Pane/Utils/CoreBuilder.h"

namespace mlir::pane {

/// Whether `op` is a scalar division or remainder whose divisor has no guard.
bool mayTrap(Operation *op);

/// Builds a copy of the division `op` with XLA's results: by zero, a quotient
/// has all bits set and a remainder is the dividend; an overflow wraps.
Value guardDivision(CoreBuilder &b, Operation *op);

} // namespace mlir::pane

#endif // PANE_DIALECT_PANE_UTILS_DIVISION_H
