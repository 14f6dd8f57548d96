// Passes from tensors to the kernel form.

include "mlir/Pass/PassBase.td"

def Bufferize : Pass<"pane-bufferize", "::mlir::ModuleOp"> {
  let summary = "Turns maps into kernels and tensors into flat buffers";
  let description = [{
    Updates and loops work in place on tensors that are dead, and results are
    computed in the caller's buffers. Each temporary gets a `memref.alloc`.
  }];
  let dependentDialects = ["::mlir::linalg::LinalgDialect",
    "::mlir::scf::SCFDialect", "::mlir::complex::ComplexDialect",
    "::mlir::pane::sched::ScheduleDialect", "::mlir::pane::kernel::KernelDialect"];
}
