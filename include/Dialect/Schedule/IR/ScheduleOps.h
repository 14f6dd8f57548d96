// The sched dialect, with its attributes and ops.

#ifndef PANE_DIALECT_SCHEDULE_IR_SCHEDULEOPS_H
#define PANE_DIALECT_SCHEDULE_IR_SCHEDULEOPS_H

#include "Utils/Types.h"
#include "Utils/Window.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "Dialect/Schedule/IR/ScheduleDialect.h.inc"
#include "Dialect/Schedule/IR/ScheduleEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "Dialect/Schedule/IR/ScheduleAttrs.h.inc"
#define GET_OP_CLASSES
#include "Dialect/Schedule/IR/ScheduleOps.h.inc"

namespace mlir::pane::sched {

namespace attrs {
constexpr StringLiteral target = "sched.target";
constexpr StringLiteral chip = "sched.chip";
} // namespace attrs

/// Of one step or level, since LLVM's time grows with the square of this.
constexpr int64_t maxUnrolledTaps = 256;

/// The target of the module around `op`, or else any CPU or any GPU. The
/// dialect must be loaded.
TargetAttr getTarget(Operation *op, bool orElseGpu = false);

/// Those that `steps` reduce, in that order.
SmallVector<int64_t> getAxesOf(ArrayRef<StepAttr> steps);

/// Whether the tiles along an axis of unknown size would be of a sane size.
bool canTileAnySize(const WindowAxis &axis);

} // namespace mlir::pane::sched

#endif // PANE_DIALECT_SCHEDULE_IR_SCHEDULEOPS_H
