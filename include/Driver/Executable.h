// A program that is compiled and ready to be called.

#ifndef PANE_DRIVER_EXECUTABLE_H
#define PANE_DRIVER_EXECUTABLE_H

#include "Driver/Program.h"
#include "Driver/Target.h"

#include <functional>

namespace mlir::pane {

class JitFunction;

/// The static types of one call. Small ones take no memory from the heap.
struct CallTypes {
  /// The size of each `?` of the arguments, in order. Empty without any.
  llvm::SmallVector<int64_t, 8> extents;
  llvm::SmallVector<ArrayType, 4> arguments, results;
};

/// A program with `?` in its signature runs on any shapes that fit:
///
///   CallTypes types;
///   executable.findTypes(argumentTypes, types);  // or from the extents alone
///   ... allocate types.results ...
///   executable.call(buffers, types.extents);     // or Invocation::bind
///
/// The same steps suit a static program.
class Executable {
public:
  /// `program` has been imported. It can be compiled again, or dropped. The
  /// code comes from the disk cache if it can; see `LoadOptions::useCache`.
  static llvm::Expected<Executable> compile(const Program &program,
                                            const CompileOptions &options);

  const Signature &getSignature() const { return signature; }
  const Target &getTarget() const { return *target; }

  /// Fills in `types` for a call with `arguments`. Shapes that do not fit the
  /// signature or each other are bad input, and the message names them. This
  /// compiles nothing, needs no device, and may run on several threads at once.
  llvm::Error findTypes(llvm::ArrayRef<ArrayType> arguments,
                        CallTypes &types) const;
  /// The same, given only the size of each `?` of the arguments.
  llvm::Error findTypesFromExtents(llvm::ArrayRef<int64_t> extents,
                                   CallTypes &types) const;

  /// The donated argument whose buffer may also be passed for `result`, which
  /// is then computed in place. With `?`, only if both have as many bytes.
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
  /// `extents` are as in `CallTypes`, and are checked before anything is
  /// written.
  llvm::Error call(void *const *buffers,
                   llvm::ArrayRef<int64_t> extents = {}) const;

private:
  llvm::Expected<std::string> compileToObject(const Program &program,
                                              const CompileOptions &options,
                                              const Chip &chip,
                                              const Chip &machine);
  llvm::Error checkCount(llvm::ArrayRef<int64_t> extents) const;

  Signature signature;
  const Target *target = nullptr;
  std::vector<std::optional<unsigned>> aliases;
  std::vector<bool> isByValue;
  std::shared_ptr<const JitFunction> code;
  std::function<llvm::Error(void *const *)> interpreter;
  /// How many numbers the program's `kernel.shapes` takes, and gives.
  size_t numExtents = 0, numSizes = 0;
};

} // namespace mlir::pane

#endif // PANE_DRIVER_EXECUTABLE_H
