// Makes Pane's dialects and passes known to MLIR.

#include "Target/Registration.h"
#include "Dialect/Pane/PaneOps.h"
#include "Import/Pipeline.h"
#include "Target/GPU/Pipelines.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/OpenMP/OpenMPToLLVMIRTranslation.h"

using namespace mlir;

void pane::registerDialects(DialectRegistry &registry) {
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerOpenMPDialectTranslation(registry);
  registry.insert<PaneDialect>();
  registerImport(registry);
  registerGpu(registry);
}

void pane::registerPasses() {
  registerImportPasses();
  registerGpuPasses();
}
