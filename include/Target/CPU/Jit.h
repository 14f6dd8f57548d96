// Machine code loaded into this process.

#ifndef PANE_TARGET_CPU_JIT_H
#define PANE_TARGET_CPU_JIT_H

#include "llvm/Support/Error.h"

namespace llvm::orc {
class LLJIT;
} // namespace llvm::orc

namespace mlir::pane {

class CpuModule;

/// The file that this process loaded the runtime from.
std::string getRuntimePath();

/// Whether the runtime, or a library that it needs, defines `name`.
bool isRuntimeSymbol(llvm::StringRef name);

class JitFunction {
public:
  /// Compiles `module`, in which the function `name` takes only buffers.
  static llvm::Expected<std::unique_ptr<JitFunction>>
  compile(CpuModule &module, llvm::StringRef name);
  ~JitFunction();

  /// Gives the status of the call.
  int32_t operator()(void *const *buffers) const { return entry(buffers); }
  /// Brings a GPU program's kernels and constants to the thread's device.
  int32_t prepare() const { return preparation ? preparation() : 0; }

private:
  JitFunction();

  std::unique_ptr<llvm::orc::LLJIT> jit;
  int32_t (*entry)(void *const *) = nullptr;
  int32_t (*preparation)() = nullptr;
  void (*unload)() = nullptr;
};

} // namespace mlir::pane

#endif // PANE_TARGET_CPU_JIT_H
