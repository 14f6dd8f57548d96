// The pass that takes host code to the LLVM dialect.

include "mlir/Pass/PassBase.td"

def HostToLLVM : Pass<"convert-host-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Lowers host code to the LLVM dialect and calls to the runtime";
  let description = [{
    Buffers become bare pointers. The code after a failed allocation is skipped,
    and a failed `cf.assert` is recorded as the status of the call. A call marked
    `kernel.tasks` goes to the runtime's threads.

    A loop that may run for long polls the runtime, after every few million
    ops. If the call has failed or was interrupted, its function frees its
    memory and returns, and so do the functions that called it.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect",
    "::mlir::cf::ControlFlowDialect", "::mlir::scf::SCFDialect",
    "::mlir::func::FuncDialect", "::mlir::vector::VectorDialect",
    "::mlir::arith::ArithDialect", "::mlir::ub::UBDialect"];
}
