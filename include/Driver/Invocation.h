// Calls of an executable on arrays that come from host memory.

#ifndef PANE_DRIVER_INVOCATION_H
#define PANE_DRIVER_INVOCATION_H

#include "Driver/Executable.h"

namespace mlir::pane {

/// Holds the buffers of a call in the target's memory.
class Invocation {
public:
  explicit Invocation(const Executable &executable) : executable(executable) {}
  Invocation(const Invocation &) = delete;
  ~Invocation();

  /// Takes the host memory of the arguments and then of the results, and copies
  /// the arguments to the device if there is one. On the host, a call may
  /// overwrite a donated argument.
  llvm::Error bind(llvm::ArrayRef<void *> memory);

  /// Calls, and waits for the device.
  llvm::Error run();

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
  std::vector<void *> host;
  std::vector<void *> buffers;
  std::vector<void *> deviceBuffers;
};

} // namespace mlir::pane

#endif // PANE_DRIVER_INVOCATION_H
