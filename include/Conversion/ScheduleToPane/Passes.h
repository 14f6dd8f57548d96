// The pass that takes scheduled windows back to the pane dialect.

#ifndef PANE_CONVERSION_SCHEDULETOPANE_PASSES_H
#define PANE_CONVERSION_SCHEDULETOPANE_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::pane {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "Conversion/ScheduleToPane/Passes.h.inc"

} // namespace mlir::pane

#endif // PANE_CONVERSION_SCHEDULETOPANE_PASSES_H
