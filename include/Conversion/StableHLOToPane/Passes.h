// The conversion of StableHLO to the core form.

#ifndef PANE_CONVERSION_STABLEHLOTOPANE_PASSES_H
#define PANE_CONVERSION_STABLEHLOTOPANE_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::pane {

#define GEN_PASS_DECL
#include "Conversion/StableHLOToPane/Passes.h.inc"

} // namespace mlir::pane

#endif // PANE_CONVERSION_STABLEHLOTOPANE_PASSES_H
