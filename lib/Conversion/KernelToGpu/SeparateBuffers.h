// Tells LLVM which of a kernel's buffers overlap no other.

#ifndef PANE_LIB_CONVERSION_KERNELTOGPU_SEPARATEBUFFERS_H
#define PANE_LIB_CONVERSION_KERNELTOGPU_SEPARATEBUFFERS_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"

namespace mlir::pane {

/// Lets loads pass stores, and use the cache for read-only data. `operands` are
/// what the host code passes to `function`.
void markSeparateBuffers(gpu::GPUFuncOp function, ArrayRef<Value> operands,
                         bool hasBarriers);

} // namespace mlir::pane

#endif // PANE_LIB_CONVERSION_KERNELTOGPU_SEPARATEBUFFERS_H
