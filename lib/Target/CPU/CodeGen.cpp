// From the LLVM dialect to machine code for a CPU.

#include "Target/CPU/CodeGen.h"
#include "Arm.h"
#include "Avx512.h"
#include "Target/Common/Backends.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

using namespace mlir;
using namespace mlir::pane;
using llvm::Expected;

static Expected<std::unique_ptr<llvm::TargetMachine>>
createMachine(const Chip &chip) {
  initializeLLVMTargets();
  llvm::Triple triple(llvm::sys::getProcessTriple());
  if (!chip.hasHostArchitecture())
    triple.setArch(chip.architecture);
  std::string problem;
  const llvm::Target *target =
      llvm::TargetRegistry::lookupTarget(triple, problem);
  if (!target)
    return llvm::createStringError(problem);
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  options.UseInitArray = true;
  // A version of Arm's architecture is no core, and its features say it all.
  StringRef core =
      chip.name.starts_with("armv") ? StringRef("generic") : chip.name;
  return std::unique_ptr<llvm::TargetMachine>(target->createTargetMachine(
      triple, core, chip.features, options, llvm::Reloc::PIC_));
}

CpuModule::CpuModule() = default;
CpuModule::~CpuModule() = default;

Expected<std::unique_ptr<CpuModule>> CpuModule::translate(ModuleOp source,
                                                          const Chip &chip) {
  std::unique_ptr<CpuModule> result(new CpuModule);
  if (llvm::Error error = createMachine(chip).moveInto(result->machine))
    return error;
  llvm::DataLayout layout = result->machine->createDataLayout();
  Builder builder(source);
  source->setAttr("llvm.data_layout",
                  builder.getStringAttr(layout.getStringRepresentation()));
  source->setAttr(
      "llvm.target_triple",
      builder.getStringAttr(result->machine->getTargetTriple().str()));
  result->module = translateModuleToLLVMIR(source, result->context, "pane");
  if (!result->module)
    return llvm::createStringError("cannot translate the program to LLVM IR");
  for (llvm::Function &function : *result->module) {
    if (function.isDeclaration())
      continue;
    if (chip.isArm())
      chooseSve(function, chip.vectorBytes);
    else
      function.addFnAttr("prefer-vector-width",
                         std::to_string(8 * chip.vectorBytes));
    function.setDoesNotThrow();
    // A function's features would replace the chip's, but should amend them.
    if (llvm::Attribute own = function.getFnAttribute("target-features");
        own.isValid())
      function.addFnAttr("target-features",
                         (chip.features + "," + own.getValueAsString()).str());
  }
  return result;
}

std::optional<std::string> CpuModule::findMissingFeature() const {
  llvm::StringMap<bool> host = llvm::sys::getHostCPUFeatures();
  for (const llvm::SubtargetFeatureKV &feature :
       machine->getMCSubtargetInfo()->getEnabledProcessorFeatures()) {
    // Virtual machines hide system instructions, which kernels never use.
    StringRef name = feature.Key;
    bool matters = llvm::any_of(
        ArrayRef<StringRef>{"avx", "sse", "bmi", "fma", "f16c", "gfni", "xop"},
        [&](StringRef family) { return name.contains(family); });
    // On Arm, LLVM leaves out what the host lacks.
    bool isSve = name == "sve" || name == "sve2";
    if ((isSve || (matters && host.contains(name))) && !host.lookup(name))
      return name.str();
  }
  return std::nullopt;
}

void CpuModule::optimize() {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(machine.get());
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  llvm::ModulePassManager passes;
  llvm::cantFail(builder.parsePassPipeline(
      passes, "always-inline,function(sroa,early-cse,simplifycfg,"
              "instcombine<no-verify-fixpoint>,"
              "loop-mssa(loop-rotate,licm),simplifycfg),globaldce"));
  passes.run(*module, modules);
  if (machine->getTargetTriple().isAArch64())
    llvm::for_each(*module, prepareForArm);
  else if (machine->getMCSubtargetInfo()->checkFeatures("+avx512bw"))
    llvm::for_each(*module, fenceByteShuffles);
}

Expected<std::string> CpuModule::emit(llvm::CodeGenFileType type) {
  // Without a handler, LLVM ends the process at an error.
  std::string problems;
  context.setDiagnosticHandlerCallBack(
      [](const llvm::DiagnosticInfo *info, void *text) {
        llvm::raw_string_ostream out(*static_cast<std::string *>(text));
        llvm::DiagnosticPrinterRawOStream printer(out);
        if (info->getSeverity() == llvm::DS_Error)
          info->print(printer);
      },
      &problems);
  SmallString<0> code;
  llvm::raw_svector_ostream out(code);
  llvm::legacy::PassManager passes;
  if (machine->addPassesToEmitFile(passes, out, nullptr, type))
    return llvm::createStringError("LLVM cannot emit code for this CPU");
  passes.run(*module);
  if (!problems.empty())
    return llvm::createStringError("LLVM failed: " + problems);
  return std::string(code);
}
