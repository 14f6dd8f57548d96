// The pass that leaves only scalars that every back end handles exactly.

#ifndef PANE_CONVERSION_LEGALIZESCALARS_PASSES_H
#define PANE_CONVERSION_LEGALIZESCALARS_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::pane {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Conversion/LegalizeScalars/Passes.h.inc"

} // namespace mlir::pane

#endif // PANE_CONVERSION_LEGALIZESCALARS_PASSES_H
