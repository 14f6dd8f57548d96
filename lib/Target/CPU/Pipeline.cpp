// The way from the core form to LLVM for a CPU.

#include "Target/CPU/Pipeline.h"
#include "Conversion/HostToLLVM/Passes.h"
#include "Conversion/KernelToThreads/Passes.h"
#include "Dialect/Kernel/Transforms/Passes.h"
#include "Target/Common/Pipelines.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"

using namespace mlir;

void pane::buildVectorPipeline(OpPassManager &pm, const Chip &chip,
                               StringRef windowMethod, Form from) {
  buildKernelPipeline(pm, chip, windowMethod, from);
  pm.addPass(createVectorizeKernels());
}

void pane::buildCpuPipeline(OpPassManager &pm, const Chip &chip,
                            StringRef windowMethod, Form from) {
  buildVectorPipeline(pm, chip, windowMethod, from);
  pm.addPass(createKernelsToThreads());
  buildHostToLLVMPipeline(pm);
}

void pane::buildHostToLLVMPipeline(OpPassManager &pm) {
  pm.addPass(createHostToLLVM());
  pm.addPass(createReconcileUnrealizedCastsPass());
}
