// The pass that spreads kernels over a CPU's cores.

include "mlir/Pass/PassBase.td"

def KernelsToOpenMP : Pass<"convert-kernels-to-openmp", "::mlir::ModuleOp"> {
  let summary = "Turns kernels into loops, and shares large ones among threads";
  let description = [{
    A small kernel runs on the calling thread. The scratch of a tiled kernel
    becomes one allocation for each thread.
  }];
  let dependentDialects = ["::mlir::omp::OpenMPDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::arith::ArithDialect"];
}
