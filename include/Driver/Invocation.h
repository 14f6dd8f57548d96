// Calls of an executable on arrays that may have to be copied to a device.

#ifndef PANE_DRIVER_INVOCATION_H
#define PANE_DRIVER_INVOCATION_H

#include "Driver/Executable.h"

namespace mlir::pane {

/// The caller's memory for an argument or a result.
struct Buffer {
  void *data;
  /// Whether it is in a GPU's memory.
  bool onDevice = false;
  /// Whether a call may overwrite it, if the program donates this argument.
  bool writable = true;
};

/// Sets where this thread's calls run, while it lives.
class DeviceScope {
public:
  explicit DeviceScope(const PaneDeviceSettings &settings)
      : previous(paneDeviceExchangeSettings(settings)) {}
  DeviceScope(const DeviceScope &) = delete;
  ~DeviceScope() { paneDeviceExchangeSettings(previous); }

private:
  PaneDeviceSettings previous;
};

/// Holds the buffers of a call in the target's memory.
class Invocation {
public:
  /// `home` is the kind of GPU that buffers are on, if the target is the host.
  explicit Invocation(const Executable &executable,
                      std::optional<PaneDeviceKind> home = std::nullopt)
      : executable(executable), home(home) {}
  Invocation(const Invocation &) = delete;
  ~Invocation();

  /// Takes the arguments and then the results, and copies those that are not in
  /// the memory where the executable needs them. `extents` are as in
  /// `CallTypes`, and are checked first.
  llvm::Error bind(llvm::ArrayRef<Buffer> memory,
                   llvm::ArrayRef<int64_t> extents = {});

  /// Calls, and waits for the device unless told not to.
  llvm::Error run(bool wait = true);

  /// Brings the results of `run` to the memory that was bound.
  llvm::Error fetch();

  /// The median time of a call in milliseconds, after a warm-up. Each donated
  /// argument is the result of the call before.
  llvm::Expected<double> benchmark();

private:
  void *allocate(size_t index, int64_t bytes);
  llvm::Error onTarget(llvm::function_ref<void()> work);
  void passOnDonations();

  const Executable &executable;
  std::optional<PaneDeviceKind> home;
  CallTypes types;
  llvm::SmallVector<Buffer, 8> bound;
  llvm::SmallVector<void *, 8> buffers;
  llvm::SmallVector<void *> deviceBuffers, hostBuffers;
};

} // namespace mlir::pane

#endif // PANE_DRIVER_INVOCATION_H
