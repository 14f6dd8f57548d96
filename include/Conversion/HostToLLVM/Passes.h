// The pass that takes host code to the LLVM dialect.

#ifndef PANE_CONVERSION_HOSTTOLLVM_PASSES_H
#define PANE_CONVERSION_HOSTTOLLVM_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::pane {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Conversion/HostToLLVM/Passes.h.inc"

} // namespace mlir::pane

#endif // PANE_CONVERSION_HOSTTOLLVM_PASSES_H
