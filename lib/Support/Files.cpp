// Reads and writes whole files, and runs tools on them.

#include "Support/Files.h"
#include "Support/Limits.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

using namespace llvm;
using namespace mlir::pane;
namespace fs = llvm::sys::fs;

static Error tooLong() {
  return createStringError("it passes the limit of 4 GiB for a program");
}

/// A stream may never end, so its length is checked on the way.
static Expected<std::unique_ptr<MemoryBuffer>> readStream(fs::file_t file,
                                                          StringRef name) {
  SmallVector<char, 0> text;
  std::array<char, fs::DefaultReadChunkSize> chunk;
  while (true) {
    Expected<size_t> count = fs::readNativeFile(file, chunk);
    if (!count)
      return count.takeError();
    if (*count == 0)
      return std::make_unique<SmallVectorMemoryBuffer>(std::move(text), name);
    if (text.size() + *count > maxProgramBytes)
      return tooLong();
    text.append(chunk.begin(), chunk.begin() + *count);
  }
}

static Expected<std::unique_ptr<MemoryBuffer>> readAnyFile(StringRef path) {
  if (path == "-")
    return readStream(fs::getStdinHandle(), "<stdin>");
  Expected<fs::file_t> file = fs::openNativeFileForRead(path);
  if (!file)
    return file.takeError();
  scope_exit close([&] { std::ignore = fs::closeFile(*file); });
  fs::file_status status;
  if (fs::status(*file, status) || !fs::is_regular_file(status))
    return readStream(*file, path);
  if (status.getSize() > maxProgramBytes)
    return tooLong();
  return errorOrToExpected(
      MemoryBuffer::getOpenFile(*file, path, status.getSize()));
}

Expected<std::unique_ptr<MemoryBuffer>>
mlir::pane::readProgramFile(StringRef path) {
  Expected<std::unique_ptr<MemoryBuffer>> text = readAnyFile(path);
  if (!text)
    return createStringError("cannot read " + path + ": " +
                             toString(text.takeError()));
  return text;
}

std::error_code mlir::pane::writeFile(StringRef path,
                                      function_ref<void(raw_ostream &)> fill) {
  std::error_code code;
  raw_fd_ostream out(path, code);
  if (code)
    return code;
  fill(out);
  // Some file systems report a full disk only now.
  out.close();
  code = out.error();
  out.clear_error();
  return code;
}

static Expected<std::string> readFile(const Twine &path) {
  auto buffer = MemoryBuffer::getFile(path);
  if (!buffer)
    return createFileError(path, buffer.getError());
  return (*buffer)->getBuffer().str();
}

Expected<std::string> mlir::pane::runTool(ArrayRef<StringRef> tool,
                                          StringRef inputName, StringRef input,
                                          ArrayRef<StringRef> flags) {
  SmallString<128> folder;
  if (std::error_code code = fs::createUniqueDirectory("pane", folder))
    return createStringError("cannot make a temporary folder: " +
                             code.message());
  scope_exit cleanUp([&] { std::ignore = fs::remove_directories(folder); });

  std::string source = (folder + "/" + inputName).str();
  std::string output = (folder + "/out").str(), log = (folder + "/log").str();
  if (std::error_code code =
          writeFile(source, [&](raw_ostream &out) { out << input; }))
    return createStringError("cannot write " + source + ": " + code.message());

  SmallVector<StringRef> command(tool);
  command.append({source, "-o", output});
  append_range(command, flags);
  std::string failure;
  if (sys::ExecuteAndWait(tool.front(), command, std::nullopt, {"", log, log},
                          0, 0, &failure) == 0)
    return readFile(output);
  failure += expectedToOptional(readFile(log)).value_or("");
  return createStringError(tool.front() +
                           " failed: " + StringRef(failure).rtrim());
}
