// The pass that spreads kernels over a CPU's cores.

include "mlir/Pass/PassBase.td"

def KernelsToThreads : Pass<"convert-kernels-to-threads", "::mlir::ModuleOp"> {
  let summary = "Turns kernels into loops, and shares large ones among threads";
  let description = [{
    A large kernel becomes a function that runs a range of *tasks*, and a call
    of it that is marked `kernel.tasks`. Its tasks depend on its shape alone, and
    not on the number of threads. If they are many, a second function calls the
    first for a batch at a time, and can poll the runtime in between.

    ```text
    kernel.launch (%i < 1000000) { ... }
    // becomes
    call @pane_kernel_0_batches(%c0, %c123, %buffer) {kernel.tasks}
    ```

    A small kernel runs on the calling thread, in a function of its own if the
    program has many kernels. The scratch of a tiled kernel becomes one
    allocation for each thread.
  }];
  let dependentDialects = ["::mlir::func::FuncDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::pane::sched::ScheduleDialect"];
}
