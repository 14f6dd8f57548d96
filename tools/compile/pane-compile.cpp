// Writes a program at any stage of compilation.

#include "Driver/Emit.h"
#include "Driver/OutputFiles.h"
#include "Flags.h"
#include "Support/Error.h"
#include "Tool.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace mlir::pane;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace {
struct Flags : CommonFlags {
  cl::opt<Stage, false, ChoiceParser<Stage>> stage{
      "emit", cl::desc("The stage to write"),
      cl::values(
          clEnumValN(Stage::Pane, "pane", "the pane dialect, after import"),
          clEnumValN(Stage::Linalg, "linalg",
                     "linalg on tensors, with schedules"),
          clEnumValN(Stage::Kernel, "kernel",
                     "host code and kernels on buffers"),
          clEnumValN(Stage::Vector, "vector", "a CPU's kernels as vector code"),
          clEnumValN(Stage::Gpu, "gpu", "host code and gpu.module kernels"),
          clEnumValN(Stage::Nvvm, "nvvm", "kernels in the NVVM dialect"),
          clEnumValN(Stage::Rocdl, "rocdl", "kernels in the ROCDL dialect"),
          clEnumValN(Stage::Llvm, "llvm", "LLVM IR for the host"),
          clEnumValN(Stage::Asm, "asm", "x86, Arm, PTX or AMDGCN text"),
          clEnumValN(Stage::Binary, "binary", "a cubin or an hsaco"),
          clEnumValN(Stage::Object, "object", "an object file and a C header"),
          clEnumValN(Stage::Shared, "shared",
                     "a shared library and a C header"))};
  cl::opt<std::string> output{
      "o", cl::init("-"), cl::value_desc("file"),
      cl::desc("The output (default: standard output)")};
  cl::opt<std::string> name{
      "name", cl::value_desc("symbol"),
      cl::desc("The C function's name (default: that of the output file)")};
  cl::list<std::string> inputTypes{
      "input-type", cl::value_desc("2x3xf32"),
      cl::desc("One for each argument, to fix ? dimensions (default: code for "
               "every extent)")};
};
} // namespace

/// Here "auto" follows the stage or the chip, and never looks for a device.
static StringRef chooseTarget(const Flags &flags, const Program &program) {
  if (flags.target != "auto" || !flags.chip.empty() ||
      !program.getChip().empty())
    return flags.target;
  if (flags.stage == Stage::Rocdl)
    return "rocm";
  return llvm::is_contained({Stage::Gpu, Stage::Nvvm, Stage::Binary},
                            flags.stage)
             ? "cuda"
             : "cpu";
}

/// The output's path without its extension, or without all of `.so.1.2`.
static std::string getOutputBase(const Flags &flags) {
  llvm::SmallString<128> path(
      llvm::Regex(R"(\.so(\.[0-9]+)+$)").sub(".so", flags.output));
  llvm::sys::path::replace_extension(path, "");
  return path.str().str();
}

/// Refuses to replace a header that the user has written, or may have.
static Error checkHeader(StringRef header) {
  if (!llvm::sys::fs::is_regular_file(header))
    return Error::success();
  auto old = llvm::MemoryBuffer::getFile(header);
  if (!old || ((*old)->getBufferSize() &&
               !(*old)->getBuffer().starts_with(headerSignature)))
    return badInput("the header would replace " + header +
                    ", which pane-compile has not made");
  return Error::success();
}

static std::string chooseSymbol(const Flags &flags) {
  if (!flags.name.empty())
    return flags.name;
  std::string base = getOutputBase(flags);
  StringRef stem = llvm::sys::path::filename(base);
  if (flags.stage == Stage::Shared && stem != "lib")
    stem.consume_front("lib");
  std::string symbol = stem.str();
  std::ranges::replace_if(symbol, std::not_fn(llvm::isAlnum), '_');
  return isUsableSymbol(symbol) ? symbol : "pane_" + symbol + "_run";
}

static Error importProgram(Program &program, const Flags &flags) {
  std::vector<ArrayType> types = program.getSignature().arguments;
  if (!flags.inputTypes.empty())
    if (Error error =
            program.parseArgumentTypes(flags.inputTypes).moveInto(types))
      return error;
  if (Error error = program.import(types))
    return error;
  if (!flags.inputTypes.empty() && !program.getSignature().isStatic())
    return badInput("the program was lowered for every extent, so --input-type "
                    "cannot apply; start from its source");
  return Error::success();
}

static Error compile(const Flags &flags) {
  bool hasHeader = flags.stage == Stage::Object || flags.stage == Stage::Shared;
  if (hasHeader && namesStandardOutput(flags.output))
    return badInput("this stage writes a header beside its output, so name a "
                    "file with -o");
  // Nothing belongs beside a device or a pipe.
  hasHeader &= !llvm::sys::fs::exists(flags.output) ||
               llvm::sys::fs::is_regular_file(flags.output);
  std::string headerPath = hasHeader ? getOutputBase(flags) + ".h" : "";
  if (Error error = checkHeader(headerPath))
    return error;
  Expected<Program> program =
      flags.loadProgram(/*liftChecks=*/false, /*useCache=*/false);
  if (!program)
    return program.takeError();
  Expected<CompileOptions> options = flags.getCompileOptions(
      chooseTarget(flags, *program), program->getChip());
  if (!options)
    return options.takeError();
  if (Error error = importProgram(*program, flags))
    return error;
  Expected<Artifact> artifact =
      emit(*program, *options, flags.stage, chooseSymbol(flags));
  if (!artifact)
    return artifact.takeError();

  OutputFiles files(flags.program);
  for (size_t index = 0; index < (hasHeader ? 2U : 1U); ++index) {
    if (Error error = files.add(index ? headerPath : flags.output.getValue()))
      return error;
    if (Error error = files.write(index, [&](llvm::raw_ostream &out) {
          out << (index ? artifact->header : artifact->contents);
        }))
      return error;
  }
  return files.commit();
}

int main(int argc, char **argv) {
  InitTool init(argc, argv);
  Flags flags;
  if (!flags.parse(argc, argv, "Compiles a Pane, StableHLO or HLO program\n"))
    return PaneBadInput;
  if (flags.stage.getNumOccurrences() == 0) {
    flags.stage.error("must be specified; " +
                      flags.stage.getParser().listChoices());
    return PaneBadInput;
  }
  return report(compile(flags));
}
