// Passes within the kernel form.

include "mlir/Pass/PassBase.td"

def SplitLoops : Pass<"pane-split-loops"> {
  let summary = "Turns a loop around kernels into one kernel";
  let description = [{
    Where each column of the buffers depends only on itself, a tile takes some
    columns through the whole loop. Threads then start once, and a tile's data
    stays in its cache. On a GPU, a loop of up to 16 small maps fits in one
    block.
  }];
  let options = [
    Option<"forGpu", "gpu", "bool", "false", "If the module has no target, size the tiles for a GPU">
  ];
  let dependentDialects = ["::mlir::pane::sched::ScheduleDialect"];
}

def SinkScalars : Pass<"pane-sink-scalars"> {
  let summary = "Keeps the scalars that come from a GPU's buffers on that GPU";
  let description = [{
    Each kernel reads its starts itself, so that the host does not wait. A
    scalar that a loop carries, that is about to be overwritten, or that is too
    much work to repeat, is computed by a kernel of one thread. The host loads
    only what steers its control flow and what it returns.
  }];
  let dependentDialects = ["::mlir::pane::kernel::KernelDialect"];
}

def PlanMemory : Pass<"pane-plan-memory"> {
  let summary = "Places all temporaries of a function in one allocation";
  let description = [{
    Temporaries share bytes where their lifetimes do not overlap.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def LegalizeScalars : Pass<"pane-legalize-scalars", "::mlir::ModuleOp"> {
  let summary = "Rewrites narrow floats, complex numbers and stored booleans";
  let description = [{
    In the kernel form, a boolean in a buffer becomes a byte, a complex number
    becomes two floats, and a float narrower than `f32` becomes its bits. An op
    on such a float is done in `f32` and rounded. Each conversion becomes
    branch-free code that rounds once, unless the target or an option says that
    the chip has an instruction for it. Then, in kernels, it is left
    as `bitcast(truncf)` from `f32`, or as `extf(bitcast)` to `f32`.
  }];
  let options = [
    Option<"nativeF16", "native-f16", "bool", "false",
           "The chip converts between f32 and f16">,
    Option<"nativeBF16", "native-bf16", "bool", "false",
           "The chip rounds f32 to bf16, subnormals included">,
    Option<"nativeF8", "native-f8", "bool", "false",
           "The chip converts between f32 and both f8E4M3FN and f8E5M2">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::math::MathDialect",
    "::mlir::pane::sched::ScheduleDialect"
  ];
}

def VectorizeKernels : Pass<"pane-vectorize", "::mlir::ModuleOp"> {
  let summary = "Runs neighbouring iterations of each kernel as vector lanes";
  let description = [{
    Maps and stages get lanes along their innermost dimensions. Folds become
    in-register scans and trees.
  }];
  let options = [
    Option<"vectorBytes", "vector-bytes", "int64_t", "0",
           "The size of a vector register, if not that of the target">,
    Option<"streamingBytes", "streaming-bytes", "int64_t", "24 << 20",
           "Write results of this size past the cache">
  ];
  let dependentDialects = ["::mlir::vector::VectorDialect",
    "::mlir::pane::kernel::KernelDialect", "::mlir::pane::sched::ScheduleDialect"];
}
