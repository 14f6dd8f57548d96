// A program that is compiled and ready to be called.

#ifndef PANE_DRIVER_EXECUTABLE_H
#define PANE_DRIVER_EXECUTABLE_H

#include "Driver/Program.h"
#include "Driver/Target.h"

#include <functional>

namespace mlir::pane {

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

  /// Takes the buffers of the arguments and then of the results. They are in
  /// the target's memory, and a GPU may still be at work afterwards. Several
  /// threads may call at once.
  llvm::Error call(void *const *buffers) const { return function(buffers); }

private:
  Signature signature;
  const Target *target = nullptr;
  std::vector<std::optional<unsigned>> aliases;
  std::function<llvm::Error(void *const *)> function;
};

} // namespace mlir::pane

#endif // PANE_DRIVER_EXECUTABLE_H
