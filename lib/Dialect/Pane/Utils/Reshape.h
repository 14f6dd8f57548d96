// Gives a tensor another shape, through views.

#ifndef PANE_LIB_DIALECT_PANE_UTILS_RESHAPE_H
#define PANE_LIB_DIALECT_PANE_UTILS_RESHAPE_H

#include "Dialect/Pane/Utils/CoreBuilder.h"

namespace mlir::pane {

/// Neither shape may be all ones, and both must hold equally many elements.
Value buildReshape(CoreBuilder &b, Value tensor, const Sizes &sizes);

} // namespace mlir::pane

#endif // PANE_LIB_DIALECT_PANE_UTILS_RESHAPE_H
