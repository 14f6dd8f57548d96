// The way from the core form to GPU binaries.

#ifndef PANE_TARGET_GPU_PIPELINES_H
#define PANE_TARGET_GPU_PIPELINES_H

#include "Target/Common/Pipelines.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/DialectRegistry.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::pane {

/// Where a GPU pipeline ends. From `Assembly` on, host code is in the LLVM
/// dialect and takes device pointers. It calls the runtime, and its global
/// constructors and destructors must run.
enum class GpuStage {
  /// Host code and a `gpu.module` of kernels.
  Gpu,
  /// The same with the kernels in the NVVM or ROCDL dialect.
  Vendor,
  /// A `gpu.binary` of PTX or AMDGCN text.
  Assembly,
  /// A `gpu.binary` of a cubin or hsaco.
  Binary,
  /// What a device runs: an hsaco, or PTX behind its cubin if `ptxas` can make
  /// one.
  Executable,
  /// What a simulator runs: PTX, or optimised LLVM IR for AMD.
  Simulator,
};

/// From the form `from` to `stage`.
void buildGpuPipeline(OpPassManager &pm, const Chip &chip, GpuStage stage,
                      StringRef windowMethod = "", Form from = Form::Core);

/// The text or ELF file in the module's `gpu.binary`.
StringRef getGpuObject(ModuleOp module);

void registerGpu(DialectRegistry &registry);
void registerGpuPasses();

} // namespace mlir::pane

#endif // PANE_TARGET_GPU_PIPELINES_H
