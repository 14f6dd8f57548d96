// Passes within the gpu dialect.

#ifndef PANE_DIALECT_GPU_TRANSFORMS_PASSES_H
#define PANE_DIALECT_GPU_TRANSFORMS_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::pane {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Dialect/GPU/Transforms/Passes.h.inc"

} // namespace mlir::pane

#endif // PANE_DIALECT_GPU_TRANSFORMS_PASSES_H
