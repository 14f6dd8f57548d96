// The passes from the kernel form to the gpu dialect.

include "mlir/Pass/PassBase.td"

def KernelsToGpu : Pass<"pane-kernels-to-gpu", "ModuleOp"> {
  let summary = "Map kernels to blocks, warps and threads";
  let description = [{
    Moves each kernel into one `gpu.module` and leaves a launch in its place.
    A thread takes as many neighbouring iterations as fill 16 bytes, a tile
    becomes a block with shared memory, and a fold becomes warp shuffles.
  }];
  let options = [
    Option<"warpSize", "warp-size", "int64_t", "0",
           "The lanes of a warp, if not those of the target">
  ];
  let dependentDialects = ["arith::ArithDialect", "gpu::GPUDialect", "scf::SCFDialect",
                           "vector::VectorDialect", "sched::ScheduleDialect"];
}
