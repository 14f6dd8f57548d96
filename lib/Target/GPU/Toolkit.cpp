// Finds and runs the parts of the CUDA Toolkit and of ROCm that Pane can use.

#include "Toolkit.h"
#include "Support/Error.h"
#include "Support/Files.h"
#include "Target/GPU/ToolkitFiles.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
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
    SmallVector<std::string> folders = {
        "/opt/rocm", "/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu",
        "/usr/lib64", "/usr/lib"};
    // From Debian 13 on, each is beside the clang that built it. LLVM reads the
    // bitcode of its own version and of those before.
    constexpr int oldestPackaged = 17;
    for (int version = LLVM_VERSION_MAJOR; version >= oldestPackaged; --version)
      folders.push_back(formatv("/usr/lib/llvm-{0}/lib/clang/{0}", version));
    return folders;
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
  return mlir::pane::makeFailure(
      PaneUnavailable,
      "cannot find " + title +
          (vendor == Vendor::AMD
               ? "; install it, or set ROCM_PATH to ROCm's folder"
               : "; install the CUDA Toolkit, or set CUDA_HOME to its folder"));
}

} // namespace

/// The program that finishes a binary: `ptxas` or `ld.lld`.
static Expected<std::string> findBinaryTool(Vendor vendor) {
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
  if (chip.vendor == Vendor::NVIDIA)
    return runTool({*tool}, "in", input,
                   {"--gpu-name", chip.name, "--fmad=false"});
  return runTool({*tool}, "in", input, {"-shared", "--no-undefined"});
}

SmallVector<std::string> mlir::pane::findToolkitFiles(Vendor vendor) {
  SmallVector<std::string> paths;
  for (auto find : {findBinaryTool, findMathLibrary})
    if (std::optional<std::string> path = expectedToOptional(find(vendor)))
      paths.push_back(*path);
  return paths;
}
