// The way from the core form to LLVM for a CPU.

#include "Target/CPU/Pipeline.h"
#include "Conversion/HostToLLVM/Passes.h"
#include "Conversion/KernelToThreads/Passes.h"
#include "Dialect/Kernel/Transforms/Passes.h"
#include "Target/Common/Pipelines.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"

using namespace mlir;

void pane::buildCpuPipeline(OpPassManager &pm, const Chip &chip,
                            StringRef windowMethod) {
  buildKernelPipeline(pm, chip, windowMethod);
  pm.addPass(createVectorizeKernels({chip.vectorBytes}));
  pm.addPass(createKernelsToThreads());
  buildHostToLLVMPipeline(pm);
}

void pane::buildHostToLLVMPipeline(OpPassManager &pm) {
  pm.addPass(createHostToLLVM());
  pm.addPass(createReconcileUnrealizedCastsPass());
}
