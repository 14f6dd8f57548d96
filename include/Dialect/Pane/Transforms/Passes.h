// Passes on maps and on the four ops.

#ifndef PANE_DIALECT_PANE_TRANSFORMS_PASSES_H
#define PANE_DIALECT_PANE_TRANSFORMS_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::pane {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Dialect/Pane/Transforms/Passes.h.inc"

} // namespace mlir::pane

#endif // PANE_DIALECT_PANE_TRANSFORMS_PASSES_H
