// Makes Pane's dialects and passes known to MLIR.

#include "Target/Registration.h"
#include "Conversion/HostToLLVM/Passes.h"
#include "Conversion/KernelToThreads/Passes.h"
#include "Conversion/LinalgToKernel/Passes.h"
#include "Conversion/PaneToLinalg/Passes.h"
#include "Conversion/ScheduleToKernel/Passes.h"
#include "Dialect/Kernel/Transforms/Passes.h"
#include "Dialect/Pane/PaneOps.h"
#include "Dialect/Pane/Transforms/Passes.h"
#include "Dialect/Schedule/Transforms/Passes.h"
#include "Import/Pipeline.h"
#include "Target/CPU/Pipeline.h"
#include "Target/Common/Pipelines.h"
#include "Target/GPU/Pipelines.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"

using namespace mlir;

void pane::registerDialects(DialectRegistry &registry) {
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registry.insert<PaneDialect>();
  registerImport(registry);
  registerGpu(registry);
}

namespace {
struct CpuOptions : PassPipelineOptions<CpuOptions> {
  Option<std::string> chip{
      *this, "chip",
      llvm::cl::desc("LLVM's name of the CPU; by default the host")};
  Option<std::string> windowMethod{
      *this, "window-method",
      llvm::cl::desc("direct, doubling, van-herk or general")};
};
} // namespace

static void buildWholeCpuPipeline(OpPassManager &pm,
                                  const CpuOptions &options) {
  llvm::Expected<pane::Chip> chip =
      pane::lookupChip(pane::Vendor::CPU, options.chip);
  if (!chip)
    return pm.addPass(pane::createFailurePass(toString(chip.takeError())));
  pane::buildImportPipeline(pm);
  pane::buildCpuPipeline(pm, *chip, options.windowMethod);
}

void pane::registerPasses() {
  registerImportPasses();
  registerPanePasses();
  registerSchedulePasses();
  registerKernelPasses();
  registerPaneToLinalgPasses();
  registerScheduleToKernelPasses();
  registerLinalgToKernelPasses();
  registerKernelToThreadsPasses();
  registerHostToLLVMPasses();
  registerGpuPasses();
  PassPipelineRegistration<>("pane-linalg-pipeline",
                             "From any program to linalg on tensors",
                             [](OpPassManager &pm) {
                               buildImportPipeline(pm);
                               buildLinalgPipeline(pm);
                             });
  PassPipelineRegistration<CpuOptions>(
      "pane-cpu-pipeline", "From any program to the LLVM dialect for a CPU",
      buildWholeCpuPipeline);
}
