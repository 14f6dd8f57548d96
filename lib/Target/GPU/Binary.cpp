// Compiles NVVM and ROCDL modules with LLVM.

#include "Binary.h"
#include "Safeguards.h"
#include "Support/Error.h"
#include "Target/Common/Backends.h"
#include "Toolkit.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/TargetParser.h"

using namespace mlir;
using namespace mlir::pane;
using llvm::Error;
using llvm::Expected;

namespace {

/// ROCm loads this version from release 5.2 on.
constexpr int codeObjectVersion = 500;

Expected<std::unique_ptr<llvm::TargetMachine>> createMachine(const Chip &chip) {
  initializeLLVMTargets();
  llvm::Triple triple(chip.vendor == Vendor::AMD ? "amdgcn-amd-amdhsa"
                                                 : "nvptx64-nvidia-cuda");
  std::string reason;
  const llvm::Target *target =
      llvm::TargetRegistry::lookupTarget(triple, reason);
  if (!target)
    return makeFailure(PaneUnavailable,
                       "cannot find LLVM's back end: " + reason);
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  options.MCOptions.AsmVerbose = true;
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, chip.name, chip.features, options, llvm::Reloc::PIC_,
      std::nullopt, llvm::CodeGenOptLevel::Default));
}

/// Defines the switches that OCML reads: every shortcut is off.
void configureOcml(llvm::Module &module, const Chip &chip) {
  llvm::AMDGPU::IsaVersion isa = llvm::AMDGPU::getIsaVersion(chip.name);
  llvm::StringMap<int64_t> values = {
      {"__oclc_ISA_version", isa.Major * 1000 + isa.Minor * 100 + isa.Stepping},
      {"__oclc_ABI_version", codeObjectVersion},
      {"__oclc_correctly_rounded_sqrt32", 1},
      {"__oclc_wavefrontsize64", chip.warpSize == 64}};
  for (llvm::GlobalVariable &global : module.globals())
    if (global.isDeclaration() && global.getName().starts_with("__oclc_"))
      global.setInitializer(llvm::ConstantInt::get(
          global.getValueType(), values.lookup(global.getName())));
}

Expected<std::unique_ptr<llvm::Module>>
readMathLibrary(llvm::LLVMContext &context, Vendor vendor) {
  Expected<std::string> path = findMathLibrary(vendor);
  if (!path)
    return path.takeError();
  llvm::SMDiagnostic diagnostic;
  if (auto library = llvm::getLazyIRFileModule(*path, diagnostic, context))
    return library;
  return llvm::createStringError("cannot read " + *path + ": " +
                                 diagnostic.getMessage());
}

/// Links the vendor's math library, if `module` calls it. A simulator can do
/// without, and then calls the host's.
Error linkMathLibrary(llvm::Module &module, const Chip &chip, GpuStage stage) {
  auto needed = llvm::find_if(module, [](llvm::Function &function) {
    return function.isDeclaration() && !function.isIntrinsic();
  });
  if (needed == module.end())
    return Error::success();
  std::unique_ptr<llvm::Module> library;
  if (Error error =
          readMathLibrary(module.getContext(), chip.vendor).moveInto(library)) {
    Failure failure = Failure::from(std::move(error));
    if (stage == GpuStage::Simulator)
      return Error::success();
    return makeFailure(failure.status, failure.message + " (a kernel calls " +
                                           needed->getName() + ")");
  }
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  if (llvm::Linker::linkModules(module, std::move(library),
                                llvm::Linker::LinkOnlyNeeded))
    return llvm::createStringError("cannot link the math library");
  if (chip.vendor == Vendor::AMD)
    configureOcml(module, chip);

  for (llvm::GlobalObject &object : module.global_objects()) {
    auto *function = dyn_cast<llvm::Function>(&object);
    if (!object.isDeclaration() &&
        !(function && function->hasKernelCallingConv()))
      object.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  return Error::success();
}

/// A call would need a stack, which is slow memory on a GPU.
void inlineEverything(llvm::Module &module) {
  for (llvm::Function &function : module) {
    if (function.isDeclaration() || function.hasKernelCallingConv())
      continue;
    function.removeFnAttr(llvm::Attribute::NoInline);
    function.removeFnAttr(llvm::Attribute::OptimizeNone);
    function.addFnAttr(llvm::Attribute::AlwaysInline);
  }
}

void optimize(llvm::Module &module, llvm::TargetMachine &machine) {
  // A kernel's switches are tiny, and an indirect branch is slow on a GPU.
  for (llvm::Function &function : module)
    function.addFnAttr("no-jump-tables", "true");
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PipelineTuningOptions tuning;
  tuning.LoopVectorization = false;
  llvm::PassBuilder builder(&machine, tuning);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  llvm::ModulePassManager passes =
      builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O2);
  // This is the back end's step, done early for `unmaskAccesses`.
  if (machine.getTargetTriple().isNVPTX())
    llvm::cantFail(
        builder.parsePassPipeline(passes, "function(load-store-vectorizer)"));
  passes.run(module, modules);
}

/// LLVM's own handler would end the process.
void collectError(const llvm::DiagnosticInfo *diagnostic, void *errors) {
  if (diagnostic->getSeverity() != llvm::DS_Error)
    return;
  llvm::raw_string_ostream stream(*static_cast<std::string *>(errors));
  llvm::DiagnosticPrinterRawOStream printer(stream << " ");
  diagnostic->print(printer);
}

/// The simulator takes AMD's kernels before the back end.
std::string printForSimulator(llvm::Module &module, const Chip &chip) {
  for (llvm::Function &function : module)
    if (function.hasKernelCallingConv())
      function.addFnAttr("target-features", chip.features);
  std::string text;
  llvm::raw_string_ostream(text) << module;
  return text;
}

/// Gives text, or for an AMD binary an object file.
Expected<std::string> compile(gpu::GPUModuleOp source, const Chip &chip,
                              GpuStage stage) {
  auto machine = createMachine(chip);
  if (!machine)
    return machine.takeError();
  // Accesses get their alignment from the layout, while they are translated.
  source->setAttr(
      LLVM::LLVMDialect::getDataLayoutAttrName(),
      StringAttr::get(
          source.getContext(),
          (*machine)->createDataLayout().getStringRepresentation()));
  llvm::LLVMContext context;
  std::string errors;
  context.setDiagnosticHandlerCallBack(collectError, &errors);
  std::unique_ptr<llvm::Module> module =
      translateModuleToLLVMIR(source, context, source.getName());
  if (!module)
    return llvm::createStringError("cannot translate the kernels to LLVM IR");
  module->setTargetTriple((*machine)->getTargetTriple());
  if (Error error = linkMathLibrary(*module, chip, stage))
    return error;
  if (chip.vendor == Vendor::AMD) {
    module->setModuleFlag(llvm::Module::Error, "amdhsa_code_object_version",
                          codeObjectVersion);
    llvm::for_each(*module, separateHalfConversions);
  }
  inlineEverything(*module);
  optimize(*module, **machine);
  llvm::for_each(*module, selectZerosAsIntegers);
  if (chip.vendor == Vendor::NVIDIA) {
    llvm::for_each(*module, separateFloatPairs);
    llvm::for_each(*module, unmaskAccesses);
  } else if (stage == GpuStage::Simulator) {
    return printForSimulator(*module, chip);
  }

  SmallString<0> code;
  llvm::raw_svector_ostream stream(code);
  llvm::legacy::PassManager passes;
  if ((*machine)->addPassesToEmitFile(passes, stream, nullptr,
                                      stage == GpuStage::Assembly ||
                                              chip.vendor == Vendor::NVIDIA
                                          ? llvm::CodeGenFileType::AssemblyFile
                                          : llvm::CodeGenFileType::ObjectFile))
    return llvm::createStringError("LLVM cannot emit code for " + chip.name);
  passes.run(*module);
  if (!errors.empty())
    return llvm::createStringError("LLVM cannot compile the kernels:" + errors);
  return code.str().str();
}

struct Image {
  std::string bytes;
  gpu::CompilationTarget format;
};

Expected<Image> buildImage(gpu::GPUModuleOp source, const Chip &chip,
                           GpuStage stage) {
  Expected<std::string> code = compile(source, chip, stage);
  if (!code)
    return code.takeError();
  if (stage == GpuStage::Assembly || stage == GpuStage::Simulator)
    return Image{*code, gpu::CompilationTarget::Assembly};
  Expected<std::string> binary = runBinaryTool(chip, *code);
  if (stage == GpuStage::Executable && chip.vendor == Vendor::NVIDIA) {
    // The driver compiles the PTX itself if `ptxas` is absent or does not know
    // the chip, or if the cubin is too new for the driver or is another chip's.
    if (llvm::errorToBool(binary.takeError()))
      return Image{*code, gpu::CompilationTarget::Assembly};
    *binary += '\0' + *code + '\0';
  }
  if (!binary)
    return binary.takeError();
  return Image{*binary, gpu::CompilationTarget::Binary};
}

struct GpuBinaryPass : PassWrapper<GpuBinaryPass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(GpuBinaryPass)

  GpuBinaryPass(Chip chip, GpuStage stage)
      : chip(std::move(chip)), stage(stage) {}

  StringRef getName() const override { return "GpuBinary"; }

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<NVVM::NVVMDialect, ROCDL::ROCDLDialect>();
  }

  Attribute getTarget() {
    if (chip.vendor == Vendor::AMD)
      return ROCDL::ROCDLTargetAttr::get(&getContext(), 2, "amdgcn-amd-amdhsa",
                                         chip.name, chip.features,
                                         std::to_string(codeObjectVersion));
    return NVVM::NVVMTargetAttr::get(&getContext(), 2, "nvptx64-nvidia-cuda",
                                     chip.name, chip.features);
  }

  void runOnOperation() override {
    for (auto source : llvm::make_early_inc_range(
             getOperation().getOps<gpu::GPUModuleOp>())) {
      Expected<Image> image = buildImage(source, chip, stage);
      if (!image) {
        (void)emitFailure(source.getLoc(), image.takeError());
        return signalPassFailure();
      }
      OpBuilder builder(source);
      Attribute object = gpu::ObjectAttr::get(
          getTarget(), image->format, builder.getStringAttr(image->bytes));
      gpu::BinaryOp::create(builder, source.getLoc(), source.getName(),
                            /*offloadingHandler=*/nullptr,
                            builder.getArrayAttr(object));
      source.erase();
    }
  }

  Chip chip;
  GpuStage stage;
};

} // namespace

std::unique_ptr<Pass> mlir::pane::createGpuBinaryPass(const Chip &chip,
                                                      GpuStage stage) {
  return std::make_unique<GpuBinaryPass>(chip, stage);
}

StringRef mlir::pane::getGpuObject(ModuleOp module) {
  for (auto binary : module.getOps<gpu::BinaryOp>())
    return cast<gpu::ObjectAttr>(binary.getObjects()[0]).getObject();
  return {};
}
