// A program that is compiled and ready to be called.

#ifndef PANE_DRIVER_EXECUTABLE_H
#define PANE_DRIVER_EXECUTABLE_H

#include "Driver/Program.h"
#include "Driver/Target.h"

#include <functional>

namespace mlir::pane {

class JitFunction;

class Executable {
public:
  /// `program` has been imported. It can be compiled again, or dropped.
  static llvm::Expected<Executable> compile(const Program &program,
                                            const CompileOptions &options);

  const Signature &getSignature() const { return signature; }
  const Target &getTarget() const { return *target; }

  /// The donated argument whose buffer may also be passed for `result`, which
  /// is then computed in place.
  std::optional<unsigned> getAlias(unsigned result) const {
    return aliases[result];
  }

  /// Whether the buffer at `index` is in a GPU's memory, and not the host's.
  bool isOnDevice(size_t index) const {
    return target->device && !(index < isByValue.size() && isByValue[index]);
  }

  /// Loads the kernels and constants onto the thread's GPU, which the first
  /// call there would otherwise do.
  llvm::Error prepare() const;

  /// Takes the buffers of the arguments and then of the results. A GPU may
  /// still be at work afterwards. Several threads may call at once.
  llvm::Error call(void *const *buffers) const { return function(buffers); }

private:
  Signature signature;
  const Target *target = nullptr;
  std::vector<std::optional<unsigned>> aliases;
  std::vector<bool> isByValue;
  std::shared_ptr<const JitFunction> code;
  std::function<llvm::Error(void *const *)> function;
};

} // namespace mlir::pane

#endif // PANE_DRIVER_EXECUTABLE_H
