// The way from the core form to GPU binaries.

#include "Target/GPU/Pipelines.h"

using namespace mlir;

void pane::buildGpuPipeline(OpPassManager &pm, const Chip &chip, GpuStage stage,
                            StringRef windowMethod) {}

StringRef pane::getGpuObject(ModuleOp module) { return {}; }

void pane::registerGpu(DialectRegistry &registry) {}
void pane::registerGpuPasses() {}
