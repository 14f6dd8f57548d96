// Declares the passes of Passes.td.

#ifndef PANE_CONVERSION_KERNELTOGPU_PASSES_H
#define PANE_CONVERSION_KERNELTOGPU_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::pane {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Conversion/KernelToGpu/Passes.h.inc"

} // namespace mlir::pane

#endif // PANE_CONVERSION_KERNELTOGPU_PASSES_H
