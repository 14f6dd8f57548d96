// The part of the lowering to NVVM and ROCDL that upstream does not do exactly.

include "mlir/Pass/PassBase.td"

def LowerExactGpuOps : Pass<"pane-lower-exact-gpu-ops", "gpu::GPUModuleOp"> {
  let summary = "Lower the ops whose results must be exact";
  let description = [{
    Upstream sends `math.sqrt`, `math.floor` and their like to the vendor's
    library, where some are approximate and all need a toolkit. This pass makes
    them LLVM intrinsics first. It also turns 8-bit float conversions into
    NVIDIA's packed instructions, and undoes their saturation.
  }];
  let options = [
    Option<"amd", "amd", "bool", "false", "Send all other math to AMD's library">
  ];
  let dependentDialects = ["arith::ArithDialect", "LLVM::LLVMDialect", "math::MathDialect",
                           "NVVM::NVVMDialect", "ROCDL::ROCDLDialect", "vector::VectorDialect"];
}
