// The pass that generates the kernels of the fast window methods.

include "mlir/Pass/PassBase.td"

def WindowsToKernels : Pass<"convert-windows-to-kernels", "::mlir::ModuleOp"> {
  let summary = "Turns windows that have a method into tiled and fold kernels";
  let description = [{
    A chain of windows becomes one kernel, whose intermediates are tables in a
    tile's scratch. The map that follows is computed in it too. Kernels still
    read by `tensor.extract`, so that `pane-fuse-maps` can fuse their inputs.
  }];
  let options = [
    Option<"forGpu", "gpu", "bool", "false", "Use the cost model of a GPU">,
    Option<"scratchBytes", "scratch-bytes", "int64_t", "256 << 10",
           "A core's cache, or the shared memory of a GPU's block">
  ];
  let dependentDialects = ["::mlir::bufferization::BufferizationDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::func::FuncDialect"];
}
