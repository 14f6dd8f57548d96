// The pass that generates the kernels of the fast window methods.

#ifndef PANE_CONVERSION_SCHEDULETOKERNEL_PASSES_H
#define PANE_CONVERSION_SCHEDULETOKERNEL_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::pane {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Conversion/ScheduleToKernel/Passes.h.inc"

} // namespace mlir::pane

#endif // PANE_CONVERSION_SCHEDULETOKERNEL_PASSES_H
