// The pass that takes scheduled windows back to the pane dialect.

include "mlir/Pass/PassBase.td"

def ScheduleToPane : Pass<"convert-schedule-to-pane"> {
  let summary = "Drops every schedule, and the target";
  let description = [{
    Each `sched.window` becomes a `pane.reduce_window` again. The result can be
    imported like any program, and so the interpreter can check an edited
    schedule.
  }];
  let dependentDialects = ["::mlir::pane::PaneDialect"];
}
