// Copies a kernel into a function of its own, for a GPU or a CPU.

#ifndef PANE_DIALECT_KERNEL_UTILS_OUTLINE_H
#define PANE_DIALECT_KERNEL_UTILS_OUTLINE_H

#include "Dialect/Kernel/IR/KernelOps.h"

namespace mlir::pane {

/// The values that `kernel` takes from the host code, but for constants.
SmallVector<Value> getKernelOperands(kernel::LaunchOp kernel);

/// A text that is the same for two kernels only if they do the same with their
/// operands, so that one function can serve both.
std::string describeKernel(kernel::LaunchOp kernel);

/// Copies `kernel` and its constants into `body`, whose arguments stand for its
/// operands.
void copyKernel(kernel::LaunchOp kernel, Block &body);

} // namespace mlir::pane

#endif // PANE_DIALECT_KERNEL_UTILS_OUTLINE_H
