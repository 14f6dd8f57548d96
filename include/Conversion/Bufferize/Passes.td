// Passes from tensors to the kernel form.

include "mlir/Pass/PassBase.td"

def Bufferize : Pass<"pane-bufferize", "::mlir::ModuleOp"> {
  let summary = "Turns maps into kernels and tensors into flat buffers";
  let description = [{
    Updates and loops work in place on tensors that are dead, and results are
    computed in the caller's buffers. Each temporary gets a `memref.alloc`.
  }];
  let dependentDialects = ["::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::linalg::LinalgDialect"];
}

def SplitLoops : Pass<"pane-split-loops"> {
  let summary = "Turns a loop around kernels into one kernel";
  let description = [{
    Where each column of the buffers depends only on itself, a tile takes some
    columns through the whole loop. Threads then start once, and a tile's data
    stays in its cache. On a GPU, a loop of up to 16 small maps fits in one
    block.
  }];
  let options = [
    Option<"forGpu", "gpu", "bool", "false", "Size the tiles for a GPU">
  ];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def SinkScalars : Pass<"pane-sink-scalars"> {
  let summary = "Keeps the scalars that come from a GPU's buffers on that GPU";
  let description = [{
    Each kernel reads its starts itself, so that the host does not wait. A
    scalar that a loop carries, that is about to be overwritten, or that is too
    much work to repeat, is computed by a kernel of one thread. The host loads
    only what steers its control flow and what it returns.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
    "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect"];
}

def PlanMemory : Pass<"pane-plan-memory"> {
  let summary = "Places all temporaries of a function in one allocation";
  let description = [{
    Temporaries share bytes where their lifetimes do not overlap.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}
