// Files that appear whole and together, or not at all.

#include "Driver/OutputFiles.h"
#include "Support/Error.h"
#include "Support/Files.h"
#include "mlir/Support/LLVM.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Signals.h"

#include <filesystem>

#include <unistd.h>

using namespace mlir;
using namespace mlir::pane;
using llvm::Error;
namespace fs = llvm::sys::fs;

static Error cannotWrite(StringRef path, std::error_code code) {
  return badInput("cannot write " + path + ": " + code.message());
}

/// The file to replace rather than a link to it, even if it does not exist yet.
static std::filesystem::path resolveLinks(StringRef path,
                                          std::error_code &code) {
  // A cycle of links sets `code`.
  auto resolved = std::filesystem::weakly_canonical(
      std::filesystem::current_path(code) / path.str(), code);
  while (!code && fs::is_symlink_file(resolved.c_str()))
    resolved = std::filesystem::weakly_canonical(
        resolved.parent_path() / std::filesystem::read_symlink(resolved, code),
        code);
  return resolved;
}

bool pane::namesStandardOutput(StringRef path) {
  return llvm::is_contained(
      {"-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"}, path);
}

OutputFiles::~OutputFiles() {
  std::error_code ignored;
  for (const File &file : files)
    std::filesystem::remove(file.temporary, ignored);
}

/// Whether `path` is the file that is read as `input`, under any name.
static bool isSameFile(StringRef path, StringRef input) {
  fs::file_status written, read;
  return !fs::status(path, written) &&
         !(input == "-" ? fs::status(STDIN_FILENO, read)
                        : fs::status(input, read)) &&
         fs::equivalent(written, read);
}

Error OutputFiles::checkReplaceable(StringRef path) const {
  fs::file_status status;
  if (namesStandardOutput(path) || fs::status(path, status) ||
      !fs::is_regular_file(status))
    return Error::success();
  if (isSameFile(path, program))
    return badInput("the output " + path + " is the program itself");
  // A rename asks only the folder, and access() lets root write anything.
  if (!(status.permissions() & fs::all_write))
    return badInput("cannot write " + path + ": it is write-protected");
  if (std::error_code code = fs::access(path, fs::AccessMode::Write))
    return cannotWrite(path, code);
  return Error::success();
}

Error OutputFiles::add(StringRef path) {
  if (path.empty())
    return badInput("an output file has no name");
  if (namesStandardOutput(path))
    path = "-";
  if (fs::is_directory(path))
    return cannotWrite(path, make_error_code(std::errc::is_a_directory));
  if (path == "-" || (fs::exists(path) && !fs::is_regular_file(path))) {
    files.push_back({path.str(), ""});
    return Error::success();
  }
  if (Error error = checkReplaceable(path))
    return error;
  std::error_code code;
  std::filesystem::path resolved = resolveLinks(path, code);
  if (code)
    return cannotWrite(path, code);
  for (const File &file : files)
    if (file.path == resolved)
      return badInput(path + " is named for two outputs");

  // Only the name is a model, since the folder may hold a % of its own.
  SmallString<32> name;
  fs::createUniquePath("pane.tmp%%%%%%%%", name, /*MakeAbsolute=*/false);
  std::string temporary = resolved.parent_path() / name.c_str();
  llvm::raw_fd_ostream probe(temporary, code, fs::CD_CreateNew);
  if (code)
    return cannotWrite(path, code);
  llvm::sys::RemoveFileOnSignal(temporary);
  files.push_back({resolved, temporary});
  return Error::success();
}

bool OutputFiles::spare(StringRef input) {
  return std::erase_if(files, [&](const File &file) {
    if (file.temporary.empty() || !isSameFile(file.path, input))
      return false;
    std::ignore = fs::remove(file.temporary);
    return true;
  });
}

bool OutputFiles::hasStandardOutput() const {
  return llvm::any_of(files, [](const File &file) { return file.path == "-"; });
}

Error OutputFiles::write(size_t index, function_ref<void(raw_ostream &)> fill) {
  const File &file = files[index];
  if (file.path == "-")
    fill(printer);
  else if (std::error_code code = writeFile(
               file.temporary.empty() ? file.path : file.temporary, fill))
    return cannotWrite(file.path, code);
  return Error::success();
}

Error pane::flushStandardOutput() {
  llvm::outs().flush();
  std::error_code code = llvm::outs().error();
  llvm::outs().clear_error();
  return code ? cannotWrite("to standard output", code) : Error::success();
}

/// If standard output is a file, a failure leaves it as long as it was.
static Error printWhole(StringRef text) {
  fs::file_status before;
  bool isFile = !fs::status(STDOUT_FILENO, before) && is_regular_file(before);
  llvm::outs() << text;
  Error error = flushStandardOutput();
  if (error && isFile && !fs::resize_file(STDOUT_FILENO, before.getSize()))
    lseek(STDOUT_FILENO, 0, SEEK_END);
  return error;
}

Error OutputFiles::commit() {
  // This goes first, because it may fail for lack of room.
  if (Error error = printWhole(std::exchange(printed, "")))
    return error;
  for (const File &file : files) {
    if (file.temporary.empty())
      continue;
    if (llvm::ErrorOr<fs::perms> kept = fs::getPermissions(file.path))
      std::ignore = fs::setPermissions(file.temporary, *kept);
    if (std::error_code code = fs::rename(file.temporary, file.path))
      return cannotWrite(file.path, code);
  }
  files.clear();
  return Error::success();
}
