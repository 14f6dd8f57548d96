// Keeps the scalars that come from a GPU's buffers on that GPU.

#ifndef PANE_LIB_DIALECT_KERNEL_TRANSFORMS_DEVICESCALARS_H
#define PANE_LIB_DIALECT_KERNEL_TRANSFORMS_DEVICESCALARS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::pane {

/// Makes the host's loops and branches pass such scalars on in buffers. That
/// leaves stores in the host code.
void carryScalarsInBuffers(func::FuncOp function);

/// Moves the host's stores, and its work on such scalars, into kernels of one
/// thread. The host then loads only what steers it or what it returns.
void moveScalarsToKernels(func::FuncOp function);

} // namespace mlir::pane

#endif // PANE_LIB_DIALECT_KERNEL_TRANSFORMS_DEVICESCALARS_H
