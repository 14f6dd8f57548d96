// The pass that takes host code to the LLVM dialect.

include "mlir/Pass/PassBase.td"

def HostToLLVM : Pass<"convert-host-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Lowers host code to the LLVM dialect and calls to the runtime";
  let description = [{
    Buffers become bare pointers. The code after a failed allocation is skipped,
    and a failed `cf.assert` is recorded as the status of the call.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect",
    "::mlir::cf::ControlFlowDialect", "::mlir::scf::SCFDialect",
    "::mlir::func::FuncDialect", "::mlir::vector::VectorDialect",
    "::mlir::arith::ArithDialect", "::mlir::ub::UBDialect"];
}
