// The pass that vectorises kernels for a CPU.

#ifndef PANE_CONVERSION_VECTORIZE_PASSES_H
#define PANE_CONVERSION_VECTORIZE_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::pane {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Conversion/Vectorize/Passes.h.inc"

} // namespace mlir::pane

#endif // PANE_CONVERSION_VECTORIZE_PASSES_H
