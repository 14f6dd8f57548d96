// The conversion of StableHLO to the core form.

include "Dialect/Pane/Utils/CoreDialects.td"

def ConvertStableHLOToPane : CoreFormPass<"convert-stablehlo-to-pane"> {
  let summary = "Converts StableHLO and CHLO to pane and upstream ops";
  let description = [{
    Calls must be inlined and tuples flattened. Arithmetic on
    rank-0 tensors becomes scalar code between `tensor.extract` and
    `tensor.from_elements`; `--pane-simplify-scalars` cancels those pairs.
  }];
  let dependentDialects = !listconcat(
      coreDialects, ["::mlir::pane::stablehlo::StableHLODialect",
                     "::mlir::pane::sched::ScheduleDialect"]);
}
