// Machine code loaded into this process.

#ifndef PANE_TARGET_CPU_JIT_H
#define PANE_TARGET_CPU_JIT_H

#include "llvm/Support/Error.h"

namespace llvm::orc {
class ExecutionSession;
class ObjectLinkingLayer;
} // namespace llvm::orc

namespace mlir::pane {

class CpuModule;
struct ShapeRule;

/// The file that this process loaded the runtime from.
std::string getRuntimePath();

/// Whether the runtime, or a library that it needs, defines `name`.
bool isRuntimeSymbol(llvm::StringRef name);

class JitFunction {
public:
  /// Gives the object file that `load` takes. The function `name` is the entry
  /// of the kernel form, and `rule` is null unless it has a `?`.
  static llvm::Expected<std::string>
  compile(CpuModule &module, llvm::StringRef name, const ShapeRule *rule);
  static llvm::Expected<std::unique_ptr<JitFunction>>
  load(llvm::StringRef object);
  ~JitFunction();

  /// Gives the status of the call.
  int32_t operator()(void *const *buffers, const int64_t *extents) const {
    return entry(buffers, extents);
  }
  /// See `addShapeFinder`. Only for a program with a `?`.
  int32_t findShapes(const int64_t *extents, int64_t *sizes) const {
    return shapeFinder(extents, sizes);
  }
  /// Brings a GPU program's kernels and constants to the thread's device.
  int32_t prepare() const { return preparation ? preparation() : 0; }

private:
  JitFunction();

  std::unique_ptr<llvm::orc::ExecutionSession> session;
  std::unique_ptr<llvm::orc::ObjectLinkingLayer> linker;
  int32_t (*entry)(void *const *, const int64_t *) = nullptr;
  int32_t (*shapeFinder)(const int64_t *, int64_t *) = nullptr;
  int32_t (*preparation)() = nullptr;
  void (*unload)() = nullptr;
};

} // namespace mlir::pane

#endif // PANE_TARGET_CPU_JIT_H
