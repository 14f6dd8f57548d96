// Files that appear whole and together, or not at all.

#include "Driver/OutputFiles.h"
#include "Driver/Error.h"
#include "mlir/Support/LLVM.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Signals.h"

#include <filesystem>

using namespace mlir;
using namespace mlir::pane;
using llvm::Error;
namespace fs = llvm::sys::fs;

static Error cannotWrite(StringRef path, std::error_code code) {
  return badInput("cannot write " + path + ": " + code.message());
}

OutputFiles::~OutputFiles() {
  std::error_code ignored;
  for (const File &file : files)
    std::filesystem::remove(file.temporary, ignored);
}

Error OutputFiles::add(StringRef path) {
  if (path.empty())
    return badInput("an output file has no name");
  if (fs::is_directory(path))
    return cannotWrite(path, make_error_code(std::errc::is_a_directory));
  if (path == "-" || (fs::exists(path) && !fs::is_regular_file(path))) {
    files.push_back({path.str(), ""});
    return Error::success();
  }
  // Resolving links lets the file be replaced rather than the link.
  std::error_code code;
  std::string resolved = std::filesystem::weakly_canonical(
      std::filesystem::current_path(code) / path.str(), code);
  if (code)
    return cannotWrite(path, code);
  for (const File &file : files)
    if (file.path == resolved)
      return badInput(path + " is named for two outputs");

  // Only the suffix is a model, since the path may hold a % of its own.
  SmallString<16> suffix;
  fs::createUniquePath(".tmp%%%%%%%%", suffix, /*MakeAbsolute=*/false);
  std::string temporary = resolved + suffix.c_str();
  llvm::raw_fd_ostream probe(temporary, code, fs::CD_CreateNew);
  if (code)
    return cannotWrite(path, code);
  llvm::sys::RemoveFileOnSignal(temporary);
  files.push_back({resolved, temporary});
  return Error::success();
}

Error OutputFiles::write(size_t index, function_ref<void(raw_ostream &)> fill) {
  const File &file = files[index];
  std::error_code code;
  llvm::raw_fd_ostream out(file.temporary.empty() ? file.path : file.temporary,
                           code);
  if (!code) {
    fill(out);
    out.flush();
    code = out.error();
    out.clear_error();
  }
  return code ? cannotWrite(file.path, code) : Error::success();
}

Error OutputFiles::commit() {
  for (const File &file : files)
    if (!file.temporary.empty())
      if (std::error_code code = fs::rename(file.temporary, file.path))
        return cannotWrite(file.path, code);
  files.clear();
  return Error::success();
}
