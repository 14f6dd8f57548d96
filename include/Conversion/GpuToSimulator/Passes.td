// The pass from NVVM or ROCDL kernels to host code.

include "mlir/Pass/PassBase.td"

def GpuToSimulator : Pass<"pane-gpu-to-simulator", "ModuleOp"> {
  let summary = "Turn NVVM or ROCDL kernels into functions that the simulator runs";
  let description = [{
    Thread ids, barriers, shuffles and conversion instructions become calls to
    the runtime, and the vendor's math library becomes the host's. The runtime
    checks each load and store. Runs after `pane-gpu-to-runtime`.
  }];
  let options = [
    Option<"warpSize", "warp-size", "int64_t", "32", "The lanes of a warp">
  ];
  let dependentDialects = ["LLVM::LLVMDialect"];
}
