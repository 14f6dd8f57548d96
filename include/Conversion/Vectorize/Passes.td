// The pass that vectorises kernels for a CPU.

include "mlir/Pass/PassBase.td"

def VectorizeKernels : Pass<"pane-vectorize", "::mlir::ModuleOp"> {
  let summary = "Runs neighbouring iterations of each kernel as vector lanes";
  let description = [{
    Maps and stages get lanes along their innermost dimensions. Fold loops become
    in-register scans and trees.
  }];
  let options = [
    Option<"vectorBytes", "vector-bytes", "int64_t", "32",
           "The size of a vector register">,
    Option<"streamingBytes", "streaming-bytes", "int64_t", "24 << 20",
           "Write results of this size past the cache">
  ];
  let dependentDialects = ["::mlir::vector::VectorDialect",
    "::mlir::arith::ArithDialect", "::mlir::scf::SCFDialect",
    "::mlir::memref::MemRefDialect"];
}
