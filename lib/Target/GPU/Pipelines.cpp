// The way from the core form to GPU binaries.

#include "Target/GPU/Pipelines.h"

using namespace mlir;

void pane::registerGpu(DialectRegistry &) {}
void pane::registerGpuPasses() {}
