// Describes processors by name.

#include "Target/Common/Chip.h"
#include "CpuChips.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using mlir::pane::Chip;
using mlir::pane::Vendor;

namespace {

struct GpuModel {
  Vendor vendor;
  StringLiteral name;
  /// For NVIDIA, the oldest PTX that has what we use, so old drivers load it.
  StringLiteral features;
  int64_t warpSize;
  bool nativeBF16, nativeF8;
};

/// Each vendor's default comes first.
constexpr GpuModel gpuModels[] = {
    {Vendor::NVIDIA, "sm_80", "+ptx71", 32, true, false},
    {Vendor::NVIDIA, "sm_75", "+ptx64", 32, false, false},
    {Vendor::NVIDIA, "sm_70", "+ptx60", 32, false, false},
    {Vendor::NVIDIA, "sm_50", "+ptx60", 32, false, false},
    {Vendor::NVIDIA, "sm_86", "+ptx71", 32, true, false},
    {Vendor::NVIDIA, "sm_87", "+ptx74", 32, true, false},
    {Vendor::NVIDIA, "sm_89", "+ptx81", 32, true, true},
    {Vendor::NVIDIA, "sm_90", "+ptx81", 32, true, true},
    {Vendor::NVIDIA, "sm_100", "+ptx86", 32, true, true},
    {Vendor::NVIDIA, "sm_103", "+ptx88", 32, true, true},
    {Vendor::NVIDIA, "sm_110", "+ptx90", 32, true, true},
    {Vendor::NVIDIA, "sm_120", "+ptx87", 32, true, true},
    {Vendor::NVIDIA, "sm_121", "+ptx88", 32, true, true},
    {Vendor::AMD, "gfx942", "+wavefrontsize64", 64, false, true},
    {Vendor::AMD, "gfx90a", "+wavefrontsize64", 64, false, false},
    {Vendor::AMD, "gfx950", "+wavefrontsize64", 64, false, false},
    {Vendor::AMD, "gfx1030", "+wavefrontsize32", 32, false, false},
    {Vendor::AMD, "gfx1100", "+wavefrontsize32", 32, false, false},
    {Vendor::AMD, "gfx1101", "+wavefrontsize32", 32, false, false},
    {Vendor::AMD, "gfx1102", "+wavefrontsize32", 32, false, false},
    {Vendor::AMD, "gfx1151", "+wavefrontsize32", 32, false, false},
    {Vendor::AMD, "gfx1200", "+wavefrontsize32", 32, false, false},
    {Vendor::AMD, "gfx1201", "+wavefrontsize32", 32, false, false},
};

Expected<Chip> lookupGpu(Vendor vendor, StringRef name) {
  SmallVector<StringRef> known;
  for (const GpuModel &model : gpuModels) {
    if (model.vendor != vendor)
      continue;
    if (name.empty() || name == model.name)
      return Chip{.vendor = vendor,
                  .name = model.name.str(),
                  .features = model.features.str(),
                  .warpSize = model.warpSize,
                  .nativeF16 = true,
                  .nativeBF16 = model.nativeBF16,
                  .nativeF8 = model.nativeF8};
    known.push_back(model.name);
  }
  return createStringError(
      Twine("unknown ") + (vendor == Vendor::NVIDIA ? "NVIDIA" : "AMD") +
      " chip '" + name + "'; the known ones are " + join(known, ", "));
}

} // namespace

Vendor mlir::pane::getVendorOf(StringRef chip) {
  if (chip.starts_with("sm_"))
    return Vendor::NVIDIA;
  return chip.starts_with("gfx") ? Vendor::AMD : Vendor::CPU;
}

Expected<Chip> mlir::pane::lookupChip(Vendor vendor, StringRef name) {
  return vendor == Vendor::CPU ? lookupCpu(name) : lookupGpu(vendor, name);
}

Expected<Chip> mlir::pane::matchDevice(Vendor vendor, StringRef name,
                                       int driverVersion) {
  if (vendor == Vendor::AMD)
    return lookupGpu(vendor, name);
  auto getNumber = [](StringRef text) {
    int number = 0;
    to_integer(text.drop_until(isDigit), number, 10);
    return number;
  };
  // CUDA 12.4 brought PTX 8.4, and so on, except that 12.6 brought none.
  int major = driverVersion / 1000, minor = driverVersion % 1000 / 10;
  int newestPtx = (major - 4) * 10 + minor - (major == 12 && minor >= 6);
  StringRef best;
  for (const GpuModel &model : gpuModels)
    if (model.vendor == vendor && getNumber(model.name) <= getNumber(name) &&
        getNumber(model.name) > getNumber(best) &&
        getNumber(model.features) <= newestPtx)
      best = model.name;
  if (best.empty())
    return createStringError("Pane has no code for " + name + " under CUDA " +
                             Twine(major) + "." + Twine(minor));
  return lookupGpu(vendor, best);
}
