// Finds and runs the parts of the CUDA Toolkit and of ROCm that Pane can use.

#include "Toolkit.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace llvm;
using mlir::pane::Vendor;

namespace {

/// The folder that the user names, alone, or else the usual ones.
SmallVector<std::string> getToolkitFolders(Vendor vendor) {
  if (vendor == Vendor::AMD) {
    if (std::optional<std::string> folder = sys::Process::GetEnv("ROCM_PATH"))
      return {*folder};
    return {"/opt/rocm", "/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib"};
  }
  for (StringRef variable : {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"})
    if (std::optional<std::string> folder = sys::Process::GetEnv(variable))
      return {*folder};
  SmallVector<std::string> folders = {"/usr/local/cuda", "/usr/lib/cuda"};
  if (ErrorOr<std::string> ptxas = sys::findProgramByName("ptxas"))
    folders.insert(
        folders.begin(),
        sys::path::parent_path(sys::path::parent_path(*ptxas)).str());
  return folders;
}

Expected<std::string> findInToolkit(Vendor vendor, StringRef title,
                                    ArrayRef<StringRef> places) {
  for (const std::string &folder : getToolkitFolders(vendor))
    for (StringRef place : places)
      if (std::string path = folder + "/" + place.str(); sys::fs::exists(path))
        return path;
  return createStringError(
      "cannot find " + title +
      (vendor == Vendor::AMD
           ? "; install it, or set ROCM_PATH to ROCm's folder"
           : "; install the CUDA Toolkit, or set CUDA_HOME to its folder"));
}

Expected<std::string> readFile(const Twine &path) {
  auto buffer = MemoryBuffer::getFile(path);
  if (!buffer)
    return createFileError(path, buffer.getError());
  return (*buffer)->getBuffer().str();
}

} // namespace

Expected<std::string> mlir::pane::findBinaryTool(Vendor vendor) {
  if (vendor == Vendor::NVIDIA)
    return findInToolkit(vendor, "ptxas", {"bin/ptxas"});
  for (StringRef name : {"ld.lld-22", "ld.lld"})
    if (ErrorOr<std::string> path = sys::findProgramByName(name))
      return *path;
  return findInToolkit(vendor, "ld.lld", {"llvm/bin/ld.lld"});
}

Expected<std::string> mlir::pane::findMathLibrary(Vendor vendor) {
  if (vendor == Vendor::NVIDIA)
    return findInToolkit(vendor, "libdevice",
                         {"nvvm/libdevice/libdevice.10.bc"});
  return findInToolkit(
      vendor, "ocml.bc, of the ROCm device libraries",
      {"amdgcn/bitcode/ocml.bc", "lib/amdgcn/bitcode/ocml.bc"});
}

Expected<std::string> mlir::pane::runBinaryTool(const Chip &chip,
                                                StringRef input) {
  Expected<std::string> tool = findBinaryTool(chip.vendor);
  if (!tool)
    return tool.takeError();
  SmallString<128> folder;
  if (std::error_code error = sys::fs::createUniqueDirectory("pane", folder))
    return createStringError("cannot make a temporary folder: " +
                             error.message());
  scope_exit cleanUp(
      [&] { std::ignore = sys::fs::remove_directories(folder); });

  std::string source = (folder + "/in").str(), binary = (folder + "/out").str(),
              log = (folder + "/log").str();
  if (Error error = writeToOutput(source, [&](raw_ostream &stream) {
        stream << input;
        return Error::success();
      }))
    return error;

  SmallVector<StringRef> command = {*tool, source, "-o", binary};
  if (chip.vendor == Vendor::NVIDIA)
    command.append({"--gpu-name", chip.name, "--fmad=false"});
  else
    command.append({"-shared", "--no-undefined"});
  std::string failure;
  if (sys::ExecuteAndWait(*tool, command, std::nullopt, {"", log, log}, 0, 0,
                          &failure) == 0)
    return readFile(binary);
  return createStringError(*tool + " failed: " + failure +
                           expectedToOptional(readFile(log)).value_or(""));
}
