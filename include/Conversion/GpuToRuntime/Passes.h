// Declares the passes of Passes.td.

#ifndef PANE_CONVERSION_GPUTORUNTIME_PASSES_H
#define PANE_CONVERSION_GPUTORUNTIME_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::pane {

/// The function that loads a GPU program ahead of its first call.
constexpr llvm::StringLiteral prepareName = "pane.prepare";

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Conversion/GpuToRuntime/Passes.h.inc"

} // namespace mlir::pane

#endif // PANE_CONVERSION_GPUTORUNTIME_PASSES_H
