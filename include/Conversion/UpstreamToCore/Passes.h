// The conversion of upstream ops on tensors to the core form.

#ifndef PANE_CONVERSION_UPSTREAMTOCORE_PASSES_H
#define PANE_CONVERSION_UPSTREAMTOCORE_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::pane {

#define GEN_PASS_DECL
#include "Conversion/UpstreamToCore/Passes.h.inc"

} // namespace mlir::pane

#endif // PANE_CONVERSION_UPSTREAMTOCORE_PASSES_H
