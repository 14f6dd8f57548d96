// The way from the core form to GPU binaries.

#include "Target/GPU/Pipelines.h"
#include "Binary.h"
#include "Conversion/GpuToRuntime/Passes.h"
#include "Conversion/GpuToVendor/Passes.h"
#include "Conversion/KernelToGpu/Passes.h"
#include "Dialect/GPU/Transforms/Passes.h"
#include "Import/Pipeline.h"
#include "Target/CPU/Pipeline.h"
#include "Target/Common/Pipelines.h"
#include "mlir/Conversion/ConvertToLLVM/ToLLVMPass.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/GPUToROCDL/GPUToROCDLPass.h"
#include "mlir/Conversion/ReconcileUnrealizedCasts/ReconcileUnrealizedCasts.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/ROCDL/ROCDLToLLVMIRTranslation.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::pane;

namespace {

void addCleanup(OpPassManager &pm) {
  pm.addPass(createCanonicalizerPass());
  pm.addPass(createCSEPass());
}

/// From the kernel form to the gpu dialect.
void addMapping(OpPassManager &pm, const Chip &chip) {
  pm.addPass(createKernelsToGpu({chip.warpSize}));
  OpPassManager &kernels = pm.nest<gpu::GPUModuleOp>();
  addCleanup(kernels);
  kernels.addPass(createAlignGpuAccesses());
  addCleanup(kernels);
  kernels.addPass(createNarrowGpuIndices());
  addCleanup(kernels);
}

/// The seam between the vendors: all before it differs only in the warp's size.
void addVendorLowering(OpPassManager &kernels, const Chip &chip) {
  kernels.addPass(createLowerExactGpuOps({chip.vendor == Vendor::AMD}));
  if (chip.vendor == Vendor::AMD)
    kernels.addPass(createConvertGpuOpsToROCDLOps(
        {.chipset = chip.name, .useBarePtrCallConv = true}));
  else
    kernels.addPass(createConvertGpuOpsToNVVMOps({.useBarePtrCallConv = true}));
  // Loops stay structured until here. Those two passes merge equal blocks, even
  // ones with barriers, and threads would then go round a loop apart.
  kernels.addPass(createSCFToControlFlowPass());
  kernels.addPass(createConvertToLLVMPass({.filterDialects = {"arith", "cf"}}));
  kernels.addPass(createReconcileUnrealizedCastsPass());
  addCleanup(kernels);
}

/// From the gpu dialect to `stage`.
void addLowering(OpPassManager &pm, const Chip &chip, GpuStage stage) {
  if (stage == GpuStage::Gpu)
    return;
  addVendorLowering(pm.nest<gpu::GPUModuleOp>(), chip);
  if (stage == GpuStage::Vendor)
    return;
  bool simulated = stage == GpuStage::Simulator;
  pm.addPass(createGpuToRuntime({chip.vendor == Vendor::AMD, simulated}));
  pm.addPass(createGpuBinaryPass(chip, stage));
  buildHostToLLVMPipeline(pm);
}

struct GpuOptions : PassPipelineOptions<GpuOptions> {
  Option<std::string> chip{*this, "chip",
                           llvm::cl::desc("The GPU, such as sm_90 or gfx942")};
  Option<std::string> windowMethod{
      *this, "window-method",
      llvm::cl::desc("A method that overrides the cost model for windows")};
};

/// Without a `vendor`, the chip's name tells it.
void registerPipeline(StringRef flag, StringRef description,
                      std::optional<Vendor> vendor,
                      void (*build)(OpPassManager &, const Chip &,
                                    StringRef windowMethod)) {
  PassPipelineRegistration<GpuOptions>(
      flag, description, [=](OpPassManager &pm, const GpuOptions &options) {
        bool isAmd = getVendorOf(options.chip) == Vendor::AMD;
        llvm::Expected<Chip> chip =
            lookupChip(vendor.value_or(isAmd ? Vendor::AMD : Vendor::NVIDIA),
                       options.chip);
        if (chip)
          build(pm, *chip, options.windowMethod);
        else
          pm.addPass(createFailurePass(llvm::toString(chip.takeError())));
      });
}

template <GpuStage Stage>
void buildFromProgram(OpPassManager &pm, const Chip &chip,
                      StringRef windowMethod) {
  buildImportPipeline(pm);
  buildGpuPipeline(pm, chip, Stage, windowMethod);
}

} // namespace

void pane::buildGpuPipeline(OpPassManager &pm, const Chip &chip, GpuStage stage,
                            StringRef windowMethod, Form from) {
  buildKernelPipeline(pm, chip, windowMethod, from);
  if (from < Form::Gpu)
    addMapping(pm, chip);
  addLowering(pm, chip, stage);
}

void pane::registerGpu(DialectRegistry &registry) {
  registerGPUDialectTranslation(registry);
  registerNVVMDialectTranslation(registry);
  registerROCDLDialectTranslation(registry);
  gpu::registerOffloadingLLVMTranslationInterfaceExternalModels(registry);
}

void pane::registerGpuPasses() {
  registerKernelToGpuPasses();
  pane::registerGPUPasses();
  registerGpuToVendorPasses();
  registerGpuToRuntimePasses();
  registerPipeline("pane-gpu-pipeline",
                   "Lower any program to host code and gpu.module kernels",
                   std::nullopt, buildFromProgram<GpuStage::Gpu>);
  registerPipeline("pane-nvvm-pipeline",
                   "Lower any program to LLVM host code and an NVIDIA binary",
                   Vendor::NVIDIA, buildFromProgram<GpuStage::Executable>);
  registerPipeline("pane-rocdl-pipeline",
                   "Lower any program to LLVM host code and an AMD binary",
                   Vendor::AMD, buildFromProgram<GpuStage::Executable>);
  registerPipeline("pane-kernels-to-gpu-pipeline",
                   "Lower the kernel form to the gpu dialect", std::nullopt,
                   [](OpPassManager &pm, const Chip &chip, StringRef) {
                     addMapping(pm, chip);
                   });
  registerPipeline("pane-gpu-to-simulator-pipeline",
                   "Lower the gpu dialect to a program for a simulator",
                   std::nullopt,
                   [](OpPassManager &pm, const Chip &chip, StringRef) {
                     addLowering(pm, chip, GpuStage::Simulator);
                   });
}
