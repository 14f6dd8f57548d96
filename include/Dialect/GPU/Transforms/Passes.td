// Passes within the gpu dialect.

include "mlir/Pass/PassBase.td"

def AlignGpuAccesses : Pass<"pane-align-gpu-accesses", "gpu::GPUModuleOp"> {
  let summary = "Leave only vector accesses that are aligned to their size";
  let description = [{
    A GPU moves up to 16 bytes at once, from a multiple of that size. A load
    that may be misaligned becomes two aligned loads and a shift. Other such
    accesses test their address, and fall back on single elements.
  }];
  let dependentDialects = ["arith::ArithDialect", "memref::MemRefDialect", "scf::SCFDialect",
                           "vector::VectorDialect"];
}

def NarrowGpuIndices : Pass<"pane-narrow-gpu-indices", "gpu::GPUModuleOp"> {
  let summary = "Compute indices in 32 bits where they are proved to fit";
  let description = [{
    A GPU needs two registers and several instructions for 64-bit arithmetic.
    Range analysis decides for each op and loop counter, so the indices of a
    tensor of more than 2^31 elements stay wide.
  }];
  let dependentDialects = ["arith::ArithDialect"];
}
