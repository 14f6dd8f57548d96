// Makes Pane's dialects and passes known to MLIR.

#include "Target/Registration.h"
#include "Conversion/HostToLLVM/Passes.h"
#include "Conversion/KernelToThreads/Passes.h"
#include "Conversion/LinalgToKernel/Passes.h"
#include "Conversion/PaneToLinalg/Passes.h"
#include "Conversion/ScheduleToKernel/Passes.h"
#include "Conversion/ScheduleToPane/Passes.h"
#include "Dialect/Kernel/IR/KernelOps.h"
#include "Dialect/Kernel/Transforms/Passes.h"
#include "Dialect/Pane/PaneOps.h"
#include "Dialect/Pane/Transforms/Passes.h"
#include "Dialect/Schedule/IR/ScheduleOps.h"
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
  registry.insert<PaneDialect, sched::ScheduleDialect, kernel::KernelDialect>();
  registerImport(registry);
  registerGpu(registry);
}

namespace {
struct ChipOptions : PassPipelineOptions<ChipOptions> {
  Option<std::string> chip{
      *this, "chip",
      llvm::cl::desc("As for pane-compile; by default the host")};
  Option<std::string> windowMethod{
      *this, "window-method",
      llvm::cl::desc("direct, doubling, van-herk or general")};
};
} // namespace

/// Without a `vendor`, the chip's name tells it.
static void registerPipeline(StringRef flag, StringRef description,
                             std::optional<pane::Vendor> vendor,
                             void (*build)(OpPassManager &, const pane::Chip &,
                                           StringRef windowMethod,
                                           pane::Form from)) {
  PassPipelineRegistration<ChipOptions>(
      flag, description, [=](OpPassManager &pm, const ChipOptions &options) {
        llvm::Expected<pane::Chip> chip = pane::lookupChip(
            vendor.value_or(pane::getVendorOf(options.chip)), options.chip);
        if (!chip)
          return pm.addPass(
              pane::createFailurePass(toString(chip.takeError())));
        pane::buildImportPipeline(pm);
        build(pm, *chip, options.windowMethod, pane::Form::Core);
      });
}

void pane::registerPasses() {
  registerImportPasses();
  registerPanePasses();
  registerSchedulePasses();
  registerKernelPasses();
  registerPaneToLinalgPasses();
  registerScheduleToKernelPasses();
  registerScheduleToPanePasses();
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
  registerPipeline("pane-schedule-pipeline",
                   "From any program to the scheduled form", std::nullopt,
                   buildSchedulePipeline);
  registerPipeline("pane-kernel-pipeline",
                   "From any program to the kernel form", std::nullopt,
                   buildKernelPipeline);
  registerPipeline("pane-cpu-pipeline",
                   "From any program to the LLVM dialect for a CPU",
                   Vendor::CPU, buildCpuPipeline);
}
