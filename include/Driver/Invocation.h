// Calls of an executable on arrays that may have to be copied to a device.

#ifndef PANE_DRIVER_INVOCATION_H
#define PANE_DRIVER_INVOCATION_H

#include "Driver/Executable.h"

namespace mlir::pane {

/// The caller's memory for an argument or a result.
struct Buffer {
  void *data;
  /// Whether it is on the target's device already.
  bool onDevice = false;
  /// Whether a call may overwrite it, if the program donates this argument.
  bool writable = true;
};

/// Holds the buffers of a call in the target's memory.
class Invocation {
public:
  explicit Invocation(const Executable &executable) : executable(executable) {}
  Invocation(const Invocation &) = delete;
  ~Invocation();

  /// Takes the arguments and then the results, and copies to the device what is
  /// not there yet.
  llvm::Error bind(llvm::ArrayRef<Buffer> memory);

  /// Calls, and waits for the device unless told not to.
  llvm::Error run(bool wait = true);

  /// Brings the results of `run` to the memory that was bound.
  llvm::Error fetch();

  /// The median time of a call in milliseconds, after a warm-up. Each donated
  /// argument is the result of the call before.
  llvm::Expected<double> benchmark();

private:
  void *allocate(const ArrayType &type);
  llvm::Error onTarget(llvm::function_ref<void()> work);
  void passOnDonations();

  const Executable &executable;
  llvm::SmallVector<Buffer, 8> bound;
  llvm::SmallVector<void *, 8> buffers;
  llvm::SmallVector<void *> deviceBuffers;
};

} // namespace mlir::pane

#endif // PANE_DRIVER_INVOCATION_H
