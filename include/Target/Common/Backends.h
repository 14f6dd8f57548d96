// LLVM's back ends.

#ifndef PANE_TARGET_COMMON_BACKENDS_H
#define PANE_TARGET_COMMON_BACKENDS_H

namespace mlir::pane {

/// Registers them all, once. Any thread may call this.
void initializeLLVMTargets();

} // namespace mlir::pane

#endif // PANE_TARGET_COMMON_BACKENDS_H
