// The pass that emits the kernels of scheduled windows.

include "mlir/Pass/PassBase.td"

def ScheduleToKernel : Pass<"convert-schedule-to-kernel", "::mlir::ModuleOp"> {
  let summary = "Emits the kernel of each window, as its schedule says";
  let description = [{
    The steps of a window become stages, whose intermediates are tables in a
    tile's scratch. A tree or a scan becomes a `kernel.fold`. The map that follows
    is computed in the kernel too. Kernels still read by `tensor.extract`, so that
    `pane-fuse-maps` can fuse their inputs.

    ```text
    %y = sched.window %x ... schedule <[<doubling [0] levels [4, 16]>] tile [512]>
    // becomes
    kernel.launch tiled (%tile < 8) {
      kernel.stage (%i < 527) { ... }   // %x to a table
      kernel.stage (%i < 524) { ... }   // folds of 4, to another
      kernel.stage (%i < 512) { ... }   // folds of 16, to the buffer of %y
    }
    ```
  }];
  let dependentDialects = ["::mlir::linalg::LinalgDialect",
    "::mlir::scf::SCFDialect", "::mlir::complex::ComplexDialect",
    "::mlir::pane::sched::ScheduleDialect",
    "::mlir::bufferization::BufferizationDialect",
    "::mlir::pane::kernel::KernelDialect"];
}
