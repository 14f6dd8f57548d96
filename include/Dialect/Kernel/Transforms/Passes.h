// Passes within the kernel form.

#ifndef PANE_DIALECT_KERNEL_TRANSFORMS_PASSES_H
#define PANE_DIALECT_KERNEL_TRANSFORMS_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::pane {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Dialect/Kernel/Transforms/Passes.h.inc"

} // namespace mlir::pane

#endif // PANE_DIALECT_KERNEL_TRANSFORMS_PASSES_H
