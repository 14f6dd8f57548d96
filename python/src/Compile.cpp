// The compiler's steps, such that a lack of memory is an error.

#include "Compile.h"
#include "Driver/Emit.h"
#include "Rehearsal.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace mlir::pane;
using llvm::Error;
using llvm::Expected;

Expected<Program> python::load(llvm::StringRef text, llvm::StringRef file,
                               const std::string &entry) {
  std::optional<Program> program;
  auto work = [&] {
    return Program::load(llvm::MemoryBuffer::getMemBufferCopy(text, file),
                         {.entry = entry})
        .moveInto(program);
  };
  if (Error error = runIfMemorySuffices(work, work))
    return error;
  return std::move(*program);
}

Expected<Executable> python::compile(Program &program,
                                     llvm::ArrayRef<ArrayType> arguments,
                                     const CompileOptions &options) {
  std::optional<Executable> executable;
  auto work = [&]() -> Error {
    if (Error error = program.import(arguments))
      return error;
    return Executable::compile(program, options).moveInto(executable);
  };
  // A forked process cannot use a GPU's driver, so it only writes the code.
  const Target &target = *options.target;
  bool needsDriver = target.device && !target.isSimulator();
  CompileOptions offline = options;
  if (needsDriver) {
    Expected<Chip> chip = target.findChip(options.chip);
    if (!chip)
      return chip.takeError();
    offline.chip = chip->name;
  }
  auto rehearsal = [&]() -> Error {
    if (!needsDriver)
      return work();
    if (Error error = program.import(arguments))
      return error;
    return emit(program, offline, Stage::Object, "rehearsal").takeError();
  };
  if (Error error = runIfMemorySuffices(rehearsal, work))
    return error;
  return std::move(*executable);
}
