// Writes a program as it is at some stage of compilation.

#include "Driver/Emit.h"
#include "CInterface.h"
#include "Compilation.h"
#include "Dialect/Pane/Transforms/Passes.h"
#include "Support/Error.h"
#include "Support/Files.h"
#include "Target/CPU/CodeGen.h"
#include "Target/CPU/EntryPoint.h"
#include "Target/CPU/Jit.h"
#include "Target/CPU/Pipeline.h"
#include "Target/Common/Pipelines.h"
#include "Target/GPU/Pipelines.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

#include <filesystem>

using namespace mlir;
using namespace mlir::pane;
using llvm::Error;
using llvm::Expected;

static Error checkStage(Stage stage, const Target &target, Form form) {
  auto refuse = [&](StringRef name, StringRef needed) {
    return badInput("--emit=" + name + " needs " + needed + ", not " +
                    target.name);
  };
  if (stage == Stage::Nvvm && target.vendor != Vendor::NVIDIA)
    return refuse("nvvm", "the target cuda");
  if (stage == Stage::Rocdl && target.vendor != Vendor::AMD)
    return refuse("rocdl", "the target rocm");
  if ((stage == Stage::Gpu || stage == Stage::Binary) && !target.device)
    return refuse(stage == Stage::Gpu ? "gpu" : "binary",
                  "the target cuda or rocm");
  if (stage == Stage::Vector && target.device)
    return refuse("vector", "the target cpu");
  if ((stage <= Stage::Linalg && form >= Form::Kernel) ||
      (stage == Stage::Kernel && form == Form::Gpu))
    return badInput("the program is past the stage that --emit names");
  if (stage != Stage::Pane && target.isInterpreter())
    return badInput("the interpreter runs the stage pane, and has no other");
  return Error::success();
}

static std::optional<GpuStage> getGpuStage(Stage stage) {
  switch (stage) {
  case Stage::Gpu:
    return GpuStage::Gpu;
  case Stage::Nvvm:
  case Stage::Rocdl:
    return GpuStage::Vendor;
  case Stage::Asm:
    return GpuStage::Assembly;
  case Stage::Binary:
    return GpuStage::Binary;
  default:
    return std::nullopt;
  }
}

/// The stages that end in MLIR, or in a `gpu.binary`.
static Expected<Artifact> emitFromMlir(Compilation &compilation,
                                       const CompileOptions &options,
                                       const Chip &chip, Stage stage) {
  Form from = compilation.getForm();
  OwningOpRef<ModuleOp> module =
      stage == Stage::Pane ? llvm::cantFail(compilation.getReference())
                                 ->getParentOfType<ModuleOp>()
                                 .clone()
                           : compilation.getModule().clone();
  Error error = compilation.run(*module, [&](OpPassManager &pm) {
    if (std::optional<GpuStage> gpuStage = getGpuStage(stage))
      buildGpuPipeline(pm, chip, *gpuStage, options.windowMethod, from);
    else if (stage == Stage::Vector)
      buildVectorPipeline(pm, chip, options.windowMethod, from);
    else if (stage == Stage::Kernel)
      buildKernelPipeline(pm, chip, options.windowMethod, from);
    else if (stage == Stage::Linalg)
      buildSchedulePipeline(pm, chip, options.windowMethod, from);
    else
      pm.addPass(createKeepExact());
  });
  if (error)
    return error;
  if (stage == Stage::Asm || stage == Stage::Binary)
    return Artifact{getGpuObject(*module).str()};
  Artifact artifact;
  llvm::raw_string_ostream(artifact.contents) << *module << "\n";
  return artifact;
}

/// Links with the C compiler, which knows where the system's libraries are.
static Expected<std::string> linkShared(StringRef object) {
  std::string variable = llvm::sys::Process::GetEnv("CC").value_or("");
  SmallVector<StringRef> words;
  llvm::SplitString(variable, words);
  if (words.empty())
    words.push_back("cc");
  llvm::ErrorOr<std::string> compiler = llvm::sys::findProgramByName(words[0]);
  if (!compiler || !llvm::sys::fs::can_execute(*compiler))
    return makeFailure(PaneUnavailable, "--emit=shared links with '" +
                                            words[0] +
                                            "', which is not on the PATH");
  words[0] = *compiler;
  std::filesystem::path runtime = std::filesystem::canonical(getRuntimePath());
  std::string runPath = "-rpath=$ORIGIN:" + runtime.parent_path().string();
  // With -z now, a runtime that lacks a function fails the load, not a call.
  return runTool(
      words, "program.o", object,
      {"-shared", runtime.c_str(), "-lm", "-Wl,-z,now", "-Xlinker", runPath});
}

static void addConstant(llvm::Module &module, const Twine &name,
                        llvm::Constant *value) {
  module.insertGlobalVariable(new llvm::GlobalVariable(
      value->getType(), /*isConstant=*/true, llvm::GlobalValue::ExternalLinkage,
      value, name));
}

static void exportInterface(NativeProgram &native,
                            const CInterface &interface) {
  llvm::Module &module = native.module->getIR();
  hideDefinitions(module);
  StringRef symbol = interface.symbol;
  llvm::Function &body = *module.getFunction(NativeProgram::bodyName);
  if (const std::optional<ShapeRule> &rule = native.shapeRule) {
    llvm::Function &finder = *addShapeFinder(*rule, "pane.shapes");
    hideDefinitions(module);
    addPackedEntry(*addCheckedEntry(body, *rule, finder, symbol),
                   symbol + "_packed", rule->getNumExtents());
    addShapesEntry(*rule, finder, symbol + "_shapes");
  } else {
    addPackedEntry(*addEntry(body, symbol), symbol + "_packed", std::nullopt);
  }
  llvm::LLVMContext &context = module.getContext();
  addConstant(
      module, symbol + "_signature",
      llvm::ConstantDataArray::getString(context, interface.formatJson()));
  addConstant(module, symbol + "_abi_version",
              llvm::ConstantInt::get(context, APInt(32, PANE_ABI_VERSION)));
}

static Expected<Artifact> emitFromLlvm(Compilation &compilation,
                                       const Signature &signature,
                                       const CompileOptions &options,
                                       const Chip &chip, Stage stage,
                                       StringRef symbol) {
  // The host code of a GPU program does little, so it suits any machine.
  Expected<NativeProgram> native = compilation.lowerToNative(
      signature, options, chip, chip.isGpu() ? Chip() : chip);
  if (!native)
    return native.takeError();
  CpuModule &module = *native->module;
  Artifact artifact;
  if (stage == Stage::Object || stage == Stage::Shared) {
    CInterface interface{symbol,    options.target->name,
                         chip.name, chip.isGpu(),
                         signature, native->aliases};
    exportInterface(*native, interface);
    artifact.header = interface.formatHeader();
    artifact.aliases = native->aliases;
  }
  module.optimize();
  if (stage == Stage::Llvm) {
    llvm::raw_string_ostream(artifact.contents) << module.getIR();
    return artifact;
  }
  Expected<std::string> code =
      module.emit(stage == Stage::Asm ? llvm::CodeGenFileType::AssemblyFile
                                      : llvm::CodeGenFileType::ObjectFile);
  if (code && stage == Stage::Shared)
    code = linkShared(*code);
  if (Error error = std::move(code).moveInto(artifact.contents))
    return error;
  return artifact;
}

bool pane::isUsableSymbol(StringRef symbol) {
  return !llvm::errorToBool(checkSymbol(symbol));
}

Expected<Artifact> pane::emit(const Program &program,
                              const CompileOptions &options, Stage stage,
                              StringRef symbol) {
  Expected<std::shared_ptr<Compilation>> imported = program.getCompilation();
  if (!imported)
    return imported.takeError();
  Compilation &compilation = **imported;
  if (Error error = checkStage(stage, *options.target, compilation.getForm()))
    return error;
  bool isLinkable = stage == Stage::Object || stage == Stage::Shared;
  if (Error error = isLinkable ? checkSymbol(symbol) : Error::success())
    return error;
  Expected<std::string> name = compilation.chooseChip(options);
  if (!name)
    return name.takeError();
  Expected<Chip> chip = lookupChip(options.target->vendor, *name);
  if (!chip)
    return chip.takeError();
  if (stage == Stage::Shared && !chip->hasHostArchitecture())
    return badInput(
        "--emit=shared links with this machine's runtime, which " + chip->name +
        " cannot run; use --emit=object, and link that with a runtime for " +
        llvm::Triple::getArchTypeName(chip->architecture));
  if (isLinkable || stage == Stage::Llvm ||
      (stage == Stage::Asm && !chip->isGpu()))
    return emitFromLlvm(compilation, program.getSignature(), options, *chip,
                        stage, symbol);
  return emitFromMlir(compilation, options, *chip, stage);
}
