// A program that is compiled and ready to be called.

#include "Driver/Executable.h"
#include "Compilation.h"
#include "Interpreter/Interpreter.h"
#include "Support/Error.h"
#include "Target/CPU/CodeGen.h"
#include "Target/CPU/Jit.h"

#include <mutex>

using namespace mlir;
using namespace mlir::pane;
using llvm::Error;
using llvm::Expected;

static std::function<Error(void *const *)>
bindInterpreter(const std::shared_ptr<Compilation> &compilation,
                func::FuncOp entry) {
  // The context is not made for use by several threads.
  auto turn = std::make_shared<std::mutex>();
  return [compilation, entry, turn](void *const *buffers) mutable -> Error {
    std::scoped_lock lock(*turn);
    unsigned count = entry.getNumArguments();
    paneBeginCall();
    InterpreterStatus status =
        interpret(entry, ArrayRef<const void *>(buffers, count),
                  ArrayRef(buffers + count, entry.getNumResults()));
    if (Error interruption = checkCall(paneEndCall()))
      return interruption;
    if (status == InterpreterStatus::Success)
      return Error::success();
    return compilation->takeFailure(static_cast<PaneStatus>(status));
  };
}

Expected<Executable> Executable::compile(const Program &program,
                                         const CompileOptions &options) {
  Executable executable;
  executable.signature = program.getSignature();
  executable.target = options.target;
  if (options.target->isInterpreter()) {
    executable.aliases.resize(executable.signature.results.size());
    Expected<func::FuncOp> entry = program.getCompilation()->getReference();
    if (!entry)
      return entry.takeError();
    executable.function = bindInterpreter(program.getCompilation(), *entry);
    return executable;
  }

  Expected<std::string> name = program.getCompilation()->chooseChip(options);
  if (!name)
    return name.takeError();
  Expected<Chip> chip = options.target->findChip(*name);
  if (!chip)
    return chip.takeError();
  Expected<NativeProgram> native = program.getCompilation()->lowerToNative(
      options, *chip,
      chip->isGpu() ? llvm::cantFail(lookupChip(Vendor::CPU, "")) : *chip);
  if (!native)
    return native.takeError();
  if (std::optional<std::string> missing = native->module->findMissingFeature())
    return makeFailure(PaneUnavailable,
                       "code for " + chip->name +
                           " cannot run here: this CPU lacks " + *missing);
  std::shared_ptr<JitFunction> function;
  if (Error error =
          JitFunction::compile(*native->module, NativeProgram::bodyName)
              .moveInto(function))
    return error;
  executable.aliases = std::move(native->aliases);
  executable.isByValue = std::move(native->isByValue);
  executable.code = function;
  executable.function = [function](void *const *buffers) {
    return checkCall((*function)(buffers));
  };
  return executable;
}

Error Executable::prepare() const {
  return code ? checkCall(code->prepare()) : Error::success();
}
