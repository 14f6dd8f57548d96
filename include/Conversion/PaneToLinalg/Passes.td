// Passes from the core form to fused linalg on tensors.

include "mlir/Pass/PassBase.td"

def PaneToLinalg : Pass<"convert-pane-to-linalg"> {
  let summary = "Lowers the pane ops to linalg.generic and tensor.insert_slice";
  let description = [{
    An update becomes a `tensor.insert_slice` where it can run in place, and
    otherwise a map that chooses between its operands. Windows become loops over
    their real elements, unless they have a schedule.
  }];
  let dependentDialects = ["::mlir::linalg::LinalgDialect",
    "::mlir::scf::SCFDialect", "::mlir::math::MathDialect",
    "::mlir::complex::ComplexDialect", "::mlir::pane::sched::ScheduleDialect"];
}
