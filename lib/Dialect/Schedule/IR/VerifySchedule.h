// The rules that make a schedule compute its window.

#ifndef PANE_LIB_DIALECT_SCHEDULE_IR_VERIFYSCHEDULE_H
#define PANE_LIB_DIALECT_SCHEDULE_IR_VERIFYSCHEDULE_H

#include "Dialect/Schedule/IR/ScheduleOps.h"

namespace mlir::pane::sched {

LogicalResult verifySchedule(WindowOp op);

} // namespace mlir::pane::sched

#endif // PANE_LIB_DIALECT_SCHEDULE_IR_VERIFYSCHEDULE_H
