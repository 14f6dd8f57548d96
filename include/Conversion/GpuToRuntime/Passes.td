// The pass from host code that launches kernels to calls of the device runtime.

include "mlir/Pass/PassBase.td"

def GpuToRuntime : Pass<"pane-gpu-to-runtime", "ModuleOp"> {
  let summary = "Put the host code's buffers on the device";
  let description = [{
    Allocations come from the device's pool, constants are uploaded once, loads
    become copies, and launches take bare pointers and the thread's stream.
    A function `pane.prepare` loads the kernels and constants ahead of a call.
    Kernels must already be in the LLVM dialect.
  }];
  let options = [
    Option<"amd", "amd", "bool", "false", "Select AMD's device, not NVIDIA's">,
    Option<"simulated", "simulated", "bool", "false", "Select that device's simulator">
  ];
  let dependentDialects = ["arith::ArithDialect", "cf::ControlFlowDialect", "func::FuncDialect",
                           "LLVM::LLVMDialect"];
}
