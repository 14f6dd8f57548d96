// The places where a program can run.

#ifndef PANE_DRIVER_TARGET_H
#define PANE_DRIVER_TARGET_H

#include "Runtime/Device.h"
#include "Target/Common/Chip.h"

#include <optional>

namespace mlir::pane {

/// There is one object for each target, so addresses can be compared.
struct Target {
  llvm::StringRef name;
  llvm::StringRef description;
  Vendor vendor = Vendor::CPU;
  /// Buffers live on this device, if there is one.
  std::optional<PaneDeviceKind> device = std::nullopt;

  bool isInterpreter() const { return name == "interpreter"; }
  bool isSimulator() const {
    return device == PaneDeviceCudaSim || device == PaneDeviceRocmSim;
  }

  /// Whether it is a simulator, or a GPU's target on a simulated driver.
  bool isSimulated() const;

  /// Fails with status 3 and the reason if the target cannot run here.
  llvm::Error probe() const;
  /// The device that this thread's calls would use.
  llvm::Expected<PaneDeviceInfo> findDevice() const;
  /// The chip to run on: `chip` if it is not empty, or else the device's own.
  llvm::Expected<Chip> findChip(llvm::StringRef chip) const;

  /// This target if Pane has code for its device. Otherwise the CPU, and the
  /// first time a note on standard error says why.
  const Target &orElseCpu() const;

  static llvm::ArrayRef<Target> getAll();
  /// "auto" is the vendor of `chip` if that is not empty, else a GPU if there
  /// is one, else the CPU.
  static llvm::Expected<const Target *> find(llvm::StringRef name,
                                             llvm::StringRef chip = "");
};

struct CompileOptions {
  const Target *target = nullptr;
  /// Empty for the default.
  std::string chip = "";
  /// Overrides the cost model's choice, unless it is empty.
  std::string windowMethod = "";
  /// Allocates each temporary and each table of scratch alone, for guard pages.
  bool separateTemporaries = false;
  /// For a GPU, the arguments that callers have in host memory. The scalars
  /// among them then go with the launches, and are not copied.
  std::vector<bool> isOnHost = {};
};

} // namespace mlir::pane

#endif // PANE_DRIVER_TARGET_H
