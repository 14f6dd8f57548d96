// What the pipelines need to know about a processor.

#ifndef PANE_TARGET_COMMON_CHIP_H
#define PANE_TARGET_COMMON_CHIP_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include "llvm/TargetParser/Triple.h"

#include <string>

namespace mlir::pane {

enum class Vendor { CPU, NVIDIA, AMD };

/// The size of a NEON vector. That of an SVE vector is a multiple.
constexpr int64_t neonBytes = 16;

llvm::Triple::ArchType getHostArchitecture();

struct Chip {
  Vendor vendor = Vendor::CPU;
  /// LLVM's names for the processor and its features.
  std::string name;
  std::string features;
  /// That of a CPU, or of the host that drives a GPU.
  llvm::Triple::ArchType architecture = getHostArchitecture();
  /// Whether the features are those of this machine, and not of its model.
  bool isHost = false;
  /// The widest load of one thread.
  int64_t vectorBytes = 16;
  int64_t warpSize = 1;
  /// Whether instructions convert between f32 and these types.
  bool nativeF16 = false;
  bool nativeBF16 = false;
  /// Those of NVIDIA are f8E4M3FN and f8E5M2, and those of AMD the FNUZ types.
  bool nativeF8 = false;

  bool isGpu() const { return vendor != Vendor::CPU; }
  bool isArm() const { return architecture == llvm::Triple::aarch64; }
  /// Whether this machine could run its code, given the features.
  bool hasHostArchitecture() const {
    return architecture == getHostArchitecture();
  }
  /// What `lookupChip` finds it by.
  llvm::StringRef getKey() const {
    return isHost ? "native" : llvm::StringRef(name);
  }
};

Vendor getVendorOf(llvm::StringRef chip);

/// An empty name means the host, or the vendor's default GPU.
llvm::Expected<Chip> lookupChip(Vendor vendor, llvm::StringRef name);

/// The chip to compile for, given a GPU's own and its driver's version. PTX
/// runs on all later chips, so for NVIDIA that may be an earlier one.
llvm::Expected<Chip> matchDevice(Vendor vendor, llvm::StringRef name,
                                 int driverVersion);

} // namespace mlir::pane

#endif // PANE_TARGET_COMMON_CHIP_H
