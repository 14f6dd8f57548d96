// The pass that spreads kernels over a CPU's cores.

#ifndef PANE_CONVERSION_KERNELTOTHREADS_PASSES_H
#define PANE_CONVERSION_KERNELTOTHREADS_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::pane {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Conversion/KernelToThreads/Passes.h.inc"

} // namespace mlir::pane

#endif // PANE_CONVERSION_KERNELTOTHREADS_PASSES_H
