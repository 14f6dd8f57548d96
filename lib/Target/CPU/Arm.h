// Steers LLVM's back end for AArch64 around what it does slowly or wrongly.

#ifndef PANE_LIB_TARGET_CPU_ARM_H
#define PANE_LIB_TARGET_CPU_ARM_H

#include "llvm/IR/Function.h"

namespace mlir::pane {

/// Lets `function` keep vectors of `vectorBytes` whole in SVE's registers, if
/// that suits it. Otherwise LLVM splits them into NEON's.
void chooseSve(llvm::Function &function, int64_t vectorBytes);

/// The last rewrites before the back end, which an optimiser would undo.
void prepareForArm(llvm::Function &function);

} // namespace mlir::pane

#endif // PANE_LIB_TARGET_CPU_ARM_H
