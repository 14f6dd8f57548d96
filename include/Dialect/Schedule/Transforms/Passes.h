// Passes that decide how each window is computed.

#ifndef PANE_DIALECT_SCHEDULE_TRANSFORMS_PASSES_H
#define PANE_DIALECT_SCHEDULE_TRANSFORMS_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::pane {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Dialect/Schedule/Transforms/Passes.h.inc"

} // namespace mlir::pane

#endif // PANE_DIALECT_SCHEDULE_TRANSFORMS_PASSES_H
