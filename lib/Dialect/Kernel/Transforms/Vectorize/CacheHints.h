// Prefetches and streaming stores for vector loops.

#ifndef PANE_LIB_DIALECT_KERNEL_TRANSFORMS_VECTORIZE_CACHEHINTS_H
#define PANE_LIB_DIALECT_KERNEL_TRANSFORMS_VECTORIZE_CACHEHINTS_H

#include "Dialect/Kernel/IR/KernelOps.h"

namespace mlir::pane {

struct CacheHints {
  /// Where each step of `loop` walks down a column, the hardware sees too many
  /// streams to follow. So each access there asks for what a later step needs.
  void prefetchColumns(kernel::ParallelOp loop) const;

  /// Where the steps of `loop` read along large buffers, asks for their data
  /// further ahead than the hardware does while there is work between the
  /// loads.
  void prefetchRows(kernel::ParallelOp loop) const;

  /// The same for the folds in `loop`, and for what they store too, unless
  /// that is large enough to bypass the cache.
  void prefetchFolds(kernel::ParallelOp loop) const;

  /// Makes the aligned stores of `loop` to a result of at least
  /// `streamingBytes` bypass the cache, which saves reading the lines first.
  /// Outside a column walk, the loop must also move four times as many bytes.
  /// Nothing streams unless `isWanted`.
  void streamStores(kernel::ParallelOp loop, Value isWanted) const;

  int64_t lineBytes, streamingBytes;
};

} // namespace mlir::pane

#endif // PANE_LIB_DIALECT_KERNEL_TRANSFORMS_VECTORIZE_CACHEHINTS_H
