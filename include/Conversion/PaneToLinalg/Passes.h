// Passes from the core form to fused linalg on tensors.

#ifndef PANE_CONVERSION_PANETOLINALG_PASSES_H
#define PANE_CONVERSION_PANETOLINALG_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::pane {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Conversion/PaneToLinalg/Passes.h.inc"

} // namespace mlir::pane

#endif // PANE_CONVERSION_PANETOLINALG_PASSES_H
