// A program that is compiled and ready to be called.

#include "Driver/Executable.h"
#include "Compilation.h"
#include "DiskCache.h"
#include "Fingerprint.h"
#include "Interpreter/Interpreter.h"
#include "Record.h"
#include "Support/Error.h"
#include "Target/CPU/CodeGen.h"
#include "Target/CPU/Jit.h"
#include "Target/GPU/ToolkitFiles.h"

#include <mutex>

using namespace mlir;
using namespace mlir::pane;
using llvm::Error;
using llvm::Expected;

static Expected<std::function<Error(void *const *)>>
bindInterpreter(const Program &program) {
  std::shared_ptr<Compilation> compilation;
  if (Error error = program.getCompilation().moveInto(compilation))
    return error;
  func::FuncOp entry;
  if (Error error = compilation->getReference().moveInto(entry))
    return error;
  if (!program.getSignature().isStatic())
    return badInput("the interpreter needs the size of every ?");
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

static Expected<Chip> chooseChip(const Program &program,
                                 const CompileOptions &options) {
  // A program that may be cached holds no decision, and need not be parsed.
  if (program.getCacheEntry())
    return options.target->findChip(options.chip);
  Expected<std::string> name =
      llvm::cantFail(program.getCompilation())->chooseChip(options);
  if (!name)
    return name.takeError();
  return options.target->findChip(*name);
}

/// `machine` is this one, since code for another chip may not run on all.
static std::optional<CacheEntry> locateCode(const Program &program,
                                            const CompileOptions &options,
                                            const Chip &chip,
                                            const Chip &machine) {
  if (!program.getCacheEntry())
    return std::nullopt;
  // A new option does not compile until it is named here.
  const auto &[target, chipName, windowMethod, separateTemporaries, isOnHost] =
      options;
  std::vector<std::string> toolkit;
  if (chip.isGpu())
    for (const std::string &path : findToolkitFiles(chip.vendor))
      toolkit.push_back(fingerprintFile(path));
  return program.getCacheEntry()->extend(
      {"code", target->name, chip.getKey(), chip.features, machine.name,
       machine.features, windowMethod, llvm::toStringRef(separateTemporaries),
       record::encode(isOnHost, toolkit), std::to_string(chip.vectorBytes)});
}

Expected<std::string> Executable::compileToObject(const Program &program,
                                                  const CompileOptions &options,
                                                  const Chip &chip,
                                                  const Chip &machine) {
  std::optional<CacheEntry> entry = locateCode(program, options, chip, machine);
  std::string object;
  if (auto known = entry ? entry->read() : std::nullopt) {
    record::decode(*known, aliases, isByValue, object);
    return object;
  }
  std::shared_ptr<Compilation> compilation;
  if (Error error = program.getCompilation().moveInto(compilation))
    return error;
  Expected<NativeProgram> native = compilation->lowerToNative(
      signature, options, chip, chip.isGpu() ? machine : chip);
  if (!native)
    return native.takeError();
  if (std::optional<std::string> missing = native->module->findMissingFeature())
    return makeFailure(PaneUnavailable,
                       "code for " + chip.name +
                           " cannot run here: this CPU lacks " + *missing);
  if (Error error = JitFunction::compile(
                        *native->module, NativeProgram::bodyName,
                        native->shapeRule ? &*native->shapeRule : nullptr)
                        .moveInto(object))
    return error;
  aliases = std::move(native->aliases);
  isByValue = std::move(native->isByValue);
  if (entry && !compilation->hasWarned())
    entry->write(record::encode(aliases, isByValue, object));
  return object;
}

Expected<Executable> Executable::compile(const Program &program,
                                         const CompileOptions &options) {
  Executable executable;
  executable.signature = program.getSignature();
  executable.target = options.target;
  if (options.target->isInterpreter()) {
    executable.aliases.resize(executable.signature.results.size());
    if (Error error = bindInterpreter(program).moveInto(executable.interpreter))
      return error;
    return executable;
  }

  Expected<Chip> chip = chooseChip(program, options);
  if (!chip)
    return chip.takeError();
  if (!chip->hasHostArchitecture())
    return makeFailure(
        PaneUnavailable,
        "code for " + chip->name + " cannot run here: this CPU is " +
            llvm::Triple::getArchTypeName(getHostArchitecture()) +
            "; pane-compile --emit=object makes it for another machine");
  Expected<std::string> object = executable.compileToObject(
      program, options, *chip,
      chip->isHost ? *chip : llvm::cantFail(lookupChip(Vendor::CPU, "")));
  if (!object)
    return object.takeError();
  if (Error error = JitFunction::load(*object).moveInto(executable.code))
    return error;
  for (const ArrayType &type : executable.signature.arguments) {
    executable.numExtents += llvm::count(type.shape, ArrayType::dynamic);
    executable.numSizes += !type.isStatic();
  }
  for (const ArrayType &type : executable.signature.results)
    executable.numSizes +=
        llvm::count(type.shape, ArrayType::dynamic) + !type.isStatic();
  return executable;
}

Error Executable::checkCount(ArrayRef<int64_t> extents) const {
  if (extents.size() == numExtents)
    return Error::success();
  return badInput("the program takes " + countOf(numExtents, "extent") +
                  ", but got " + Twine(extents.size()));
}

/// Sets `types` to `declared`, with the next of `sizes` for each `?`.
static void fillIn(ArrayRef<ArrayType> declared, const int64_t *sizes,
                   SmallVectorImpl<ArrayType> &types) {
  types.assign(declared.begin(), declared.end());
  for (ArrayType &type : types)
    for (int64_t &size : type.shape)
      if (size == ArrayType::dynamic)
        size = *sizes++;
}

Error Executable::findTypesFromExtents(ArrayRef<int64_t> extents,
                                       CallTypes &types) const {
  if (Error error = checkCount(extents))
    return error;
  SmallVector<int64_t, 16> sizes(numSizes);
  if (numSizes > 0)
    if (Error error = checkCall(code->findShapes(extents.data(), sizes.data())))
      return error;
  fillIn(signature.arguments, extents.data(), types.arguments);
  fillIn(signature.results, sizes.data(), types.results);
  if (extents.data() != types.extents.data())
    types.extents.assign(extents.begin(), extents.end());
  return Error::success();
}

Error Executable::findTypes(ArrayRef<ArrayType> arguments,
                            CallTypes &types) const {
  if (arguments.size() != signature.arguments.size())
    return badInput("the program takes " +
                    countOf(signature.arguments.size(), "argument") +
                    ", but got " + Twine(arguments.size()));
  types.extents.clear();
  for (auto [index, declared, actual] :
       llvm::enumerate(signature.arguments, arguments)) {
    if (!declared.accepts(actual))
      return badInput("argument " + Twine(index) + " is " + actual.str() +
                      ", but the program takes " + declared.str());
    for (auto [own, size] : llvm::zip(declared.shape, actual.shape))
      if (own == ArrayType::dynamic)
        types.extents.push_back(size);
  }
  return findTypesFromExtents(types.extents, types);
}

Error Executable::prepare() const {
  return code ? checkCall(code->prepare()) : Error::success();
}

Error Executable::call(void *const *buffers, ArrayRef<int64_t> extents) const {
  if (Error error = checkCount(extents))
    return error;
  return code ? checkCall((*code)(buffers, extents.data()))
              : interpreter(buffers);
}
