// What the mapping and the passes on a GPU's kernels know of its memory.

#ifndef PANE_DIALECT_GPU_TRANSFORMS_MEMORY_H
#define PANE_DIALECT_GPU_TRANSFORMS_MEMORY_H

#include "Utils/Types.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pane {

/// The most bytes that a thread moves at once, and the alignment of buffers.
constexpr int64_t accessBytes = 16;

inline bool isShared(Value buffer) {
  return gpu::GPUDialect::hasWorkgroupMemoryAddressSpace(
      cast<MemRefType>(buffer.getType()));
}

/// Whether `buffer` is global memory that the kernel stores to. No barrier
/// holds back another block, so it may do that at any time.
inline bool isWrittenByBlocks(Value buffer) {
  return !isShared(buffer) &&
         llvm::any_of(buffer.getUsers(),
                      llvm::IsaPred<memref::StoreOp, vector::StoreOp>);
}

} // namespace mlir::pane

#endif // PANE_DIALECT_GPU_TRANSFORMS_MEMORY_H
