// Passes from tensors to the kernel form.

#ifndef PANE_CONVERSION_LINALGTOKERNEL_PASSES_H
#define PANE_CONVERSION_LINALGTOKERNEL_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::pane {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Conversion/LinalgToKernel/Passes.h.inc"

} // namespace mlir::pane

#endif // PANE_CONVERSION_LINALGTOKERNEL_PASSES_H
