// The pass that emits the kernels of scheduled windows.

#ifndef PANE_CONVERSION_SCHEDULETOKERNEL_PASSES_H
#define PANE_CONVERSION_SCHEDULETOKERNEL_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::pane {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Conversion/ScheduleToKernel/Passes.h.inc"

} // namespace mlir::pane

#endif // PANE_CONVERSION_SCHEDULETOKERNEL_PASSES_H
