// The way from the core form to LLVM for a CPU.

#ifndef PANE_TARGET_CPU_PIPELINE_H
#define PANE_TARGET_CPU_PIPELINE_H

#include "Target/Common/Pipelines.h"
#include "mlir/Pass/PassManager.h"

namespace mlir::pane {

/// From the form `from` to the LLVM dialect.
void buildCpuPipeline(OpPassManager &pm, const Chip &chip,
                      StringRef windowMethod = "", Form from = Form::Core);
/// Its first part, which ends with the lanes of each kernel as vectors.
void buildVectorPipeline(OpPassManager &pm, const Chip &chip,
                         StringRef windowMethod = "", Form from = Form::Core);

/// From host code without kernels to the LLVM dialect, with bare pointers.
/// Allocations and assertions become calls to the runtime.
void buildHostToLLVMPipeline(OpPassManager &pm);

} // namespace mlir::pane

#endif // PANE_TARGET_CPU_PIPELINE_H
