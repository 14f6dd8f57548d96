// mlir-opt with Pane's dialects, passes and pipelines, and with its limits and
// exit codes.

#include "Driver/OutputFiles.h"
#include "Import/Hlo.h"
#include "Import/Text.h"
#include "Support/Error.h"
#include "Support/Files.h"
#include "Target/Registration.h"
#include "Tool.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "llvm/Support/CommandLine.h"

using namespace mlir;
using namespace mlir::pane;
using llvm::MemoryBuffer;
namespace cl = llvm::cl;

static LogicalResult checkText(llvm::MemoryBufferRef text) {
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(MemoryBuffer::getMemBuffer(text), SMLoc());
  MLIRContext context(MLIRContext::Threading::DISABLED);
  // Without the line of text, which tends to be very long here.
  ScopedDiagnosticHandler print(&context, [](Diagnostic &error) {
    auto place = cast<FileLineColLoc>(error.getLocation());
    llvm::errs() << place.getFilename().getValue() << ":" << place.getLine()
                 << ":" << place.getColumn() << ": error: " << error << "\n";
  });
  return checkTextLimits(sources, &context);
}

/// The files that flags of MLIR and LLVM name, and that they write themselves.
static SmallVector<std::string> findSideOutputs(ArrayRef<const char *> words) {
  static constexpr StringLiteral flags[] = {
      "info-output-file",         "log-actions-to",
      "mlir-generate-reproducer", "mlir-pass-pipeline-crash-reproducer",
      "profile-actions-to",       "remarks-output-file"};
  SmallVector<std::string> paths;
  for (auto [index, word] : llvm::enumerate(words)) {
    auto [flag, value] = StringRef(word).ltrim('-').split('=');
    if (llvm::is_contained(flags, flag))
      paths.emplace_back(
          value.empty() && index + 1 < words.size() ? words[index + 1] : value);
  }
  return paths;
}

static int optimize(StringRef input, StringRef output,
                    DialectRegistry &registry) {
  auto config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return failed(MlirOptMain(llvm::outs(), MemoryBuffer::getMemBuffer(""),
                              registry, config));
  std::unique_ptr<MemoryBuffer> text;
  if (llvm::Error error = readProgramFile(input).moveInto(text))
    return report(std::move(error));
  if (isHloText(text->getBuffer()))
    return report(
        badInput(text->getBufferIdentifier() +
                 " is HLO text; pane-compile --emit=pane gives MLIR"));
  if (!isBytecode(*text)) {
    if (failed(checkText(*text)))
      return PaneBadInput;
    if (std::unique_ptr<MemoryBuffer> adapted = adaptMlirText(*text))
      text = std::move(adapted);
  }

  OutputFiles files(input);
  if (llvm::Error error = files.add(output))
    return report(std::move(error));
  LogicalResult result = failure();
  if (llvm::Error error = files.write(0, [&](raw_ostream &out) {
        result = MlirOptMain(out, std::move(text), registry, config);
      }))
    return report(std::move(error));
  return failed(result) ? PaneBadInput : report(files.commit());
}

int main(int argc, char **argv) {
  InitTool init(argc, argv);
  DialectRegistry registry;
  registerDialects(registry);
  registerAllPasses();
  pane::registerPasses();
  cl::opt<std::string> input(cl::Positional, cl::init("-"),
                             cl::desc("PROGRAM"));
  cl::opt<std::string> output(
      "o", cl::init("-"), cl::value_desc("file"),
      cl::desc("The output (default: standard output)"));
  std::string overview = registerCLIOptions("Pane optimizer\n", registry);
  if (!cl::ParseCommandLineOptions(argc, argv, overview, &llvm::errs()))
    return PaneBadInput;
  for (const std::string &path : findSideOutputs({argv + 1, argv + argc}))
    if (llvm::Error error = OutputFiles(input).checkReplaceable(path))
      return report(std::move(error));
  return optimize(input, output, registry);
}
