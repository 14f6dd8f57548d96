// Where a slice or an update lies.

#ifndef PANE_DIALECT_PANE_UTILS_STARTS_H
#define PANE_DIALECT_PANE_UTILS_STARTS_H

#include "Utils/Builders.h"

namespace mlir::pane {

/// The indices at which `block` starts in `whole`.
Values clampStarts(ImplicitLocOpBuilder &b, ValueRange starts,
                   const Sizes &whole, const Sizes &block);

/// `at + offsets`.
Values addOffsets(ImplicitLocOpBuilder &b, ValueRange at, ValueRange offsets);

} // namespace mlir::pane

#endif // PANE_DIALECT_PANE_UTILS_STARTS_H
