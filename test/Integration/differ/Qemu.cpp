// Calls of Arm code under qemu, through test/AArch64/Inputs/call.c.

#include "Callee.h"
#include "Support/Error.h"
#include "Support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <cstring>

using namespace mlir;
using namespace mlir::pane;
using llvm::Error;
using llvm::Expected;
namespace fs = llvm::sys::fs;

static Expected<std::string> findProgram(StringRef name) {
  if (llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name))
    return *path;
  return makeFailure(PaneUnavailable,
                     name + " is not on the PATH; run scripts/test --aarch64");
}

static std::string readFile(StringRef path) {
  auto file = llvm::MemoryBuffer::getFile(path);
  return file ? (*file)->getBuffer().str() : "";
}

/// The size of each `?` of the arguments.
static llvm::SmallVector<int64_t> findExtents(const Signature &signature,
                                              const Arrays &arguments) {
  llvm::SmallVector<int64_t> extents;
  for (auto [type, array] : llvm::zip_equal(signature.arguments, arguments))
    for (auto [own, size] : llvm::zip_equal(type.shape, array.getType().shape))
      if (own == ArrayType::dynamic)
        extents.push_back(size);
  return extents;
}

namespace {

class QemuCallee : public Callee {
public:
  QemuCallee(Signature signature, Way way)
      : signature(std::move(signature)), way(std::move(way)) {}
  ~QemuCallee() override { std::ignore = fs::remove_directories(folder); }

  Error link(StringRef object) {
    Expected<std::string> linker = findProgram("aarch64-linux-gnu-gcc");
    Expected<std::string> library =
        linker ? runTool({*linker}, "program.o", object, {"-shared", "-lm"})
               : linker.takeError();
    if (!library)
      return library.takeError();
    if (std::error_code code = fs::createUniqueDirectory("pane", folder))
      return llvm::errorCodeToError(code);
    return write("program.so", *library);
  }

  Error call(Arrays &arguments, Arrays &results,
             PaneGuardPages guard) const override {
    std::vector<std::string> buffers;
    SmallVector<const Array *> unshared;
    SmallVector<std::pair<const Array *, const Array *>> shared;
    auto add = [&](const Array &array) {
      buffers.push_back(std::to_string(array.getType().getBytes()));
      unshared.push_back(&array);
    };
    llvm::for_each(arguments, add);
    for (auto [result, alias] : llvm::zip_equal(results, aliases))
      if (way.donates && alias &&
          arguments[*alias].getType().getBytes() ==
              result.getType().getBytes()) {
        buffers.push_back("=" + std::to_string(*alias));
        shared.emplace_back(&result, &arguments[*alias]);
      } else {
        add(result);
      }
    if (Error error = run(arguments, unshared, buffers, guard))
      return error;
    for (auto [result, argument] : shared)
      std::memcpy(result->data(), argument->data(),
                  result->getType().getBytes());
    return Error::success();
  }

  Error callWithoutResults(Arrays &arguments) const override {
    Arrays results;
    ArrayType empty = {arguments.front().getType().element, {0}};
    while (results.size() < aliases.size())
      results.push_back(llvm::cantFail(Array::allocate(empty)));
    return call(arguments, results, PaneGuardAfter);
  }

private:
  std::string locate(StringRef name) const {
    return (folder + "/" + name).str();
  }

  Error write(StringRef name, StringRef contents) const {
    return llvm::errorCodeToError(writeFile(
        locate(name), [&](llvm::raw_ostream &out) { out << contents; }));
  }

  /// Sends `arrays` to the emulated process, and takes them back.
  Error run(const Arrays &arguments, ArrayRef<const Array *> arrays,
            ArrayRef<std::string> buffers, PaneGuardPages guard) const {
    Expected<std::string> emulator = findProgram("emulate");
    if (!emulator)
      return emulator.takeError();
    std::string caller =
        (llvm::sys::path::parent_path(*emulator) + "/pane-call").str();
    std::string data, log = locate("log");
    for (const Array *array : arrays)
      data.append(array->data(), array->getType().getBytes());
    if (Error error = write("data", data))
      return error;

    std::vector<std::string> words = {*emulator,
                                      way.emulatedChip,
                                      caller,
                                      locate("program.so"),
                                      locate("data"),
                                      std::to_string(way.threads),
                                      std::to_string(guard)};
    for (int64_t extent : findExtents(signature, arguments))
      words.push_back(std::to_string(extent));
    words.emplace_back("--");
    llvm::append_range(words, buffers);
    constexpr unsigned mostSeconds = 600;
    std::string crash;
    std::ignore = fs::remove(log);
    int status = llvm::sys::ExecuteAndWait(
        *emulator, llvm::to_vector_of<StringRef>(words), std::nullopt,
        {"", log, log}, mostSeconds, 0, &crash);
    if (status != PaneSuccess)
      return makeFailure(status == PaneBadInput ? PaneBadInput
                                                : PaneCheckFailed,
                         readFile(log) + crash);

    data = readFile(locate("data"));
    const char *next = data.data();
    for (const Array *array : arrays) {
      std::memcpy(array->data(), next, array->getType().getBytes());
      next += array->getType().getBytes();
    }
    return Error::success();
  }

  Signature signature;
  Way way;
  llvm::SmallString<128> folder;
};

} // namespace

Expected<std::unique_ptr<Callee>> pane::compileForQemu(const Program &program,
                                                       const Way &way) {
  Expected<Artifact> object = emit(program, way.options, Stage::Object, "f");
  if (!object)
    return object.takeError();
  auto callee = std::make_unique<QemuCallee>(program.getSignature(), way);
  callee->aliases = object->aliases;
  if (Error error = callee->link(object->contents))
    return error;
  return callee;
}
