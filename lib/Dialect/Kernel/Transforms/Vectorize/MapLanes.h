// Vector code for maps and stages.

#ifndef PANE_LIB_DIALECT_KERNEL_TRANSFORMS_VECTORIZE_MAPLANES_H
#define PANE_LIB_DIALECT_KERNEL_TRANSFORMS_VECTORIZE_MAPLANES_H

#include "CacheHints.h"

namespace mlir::pane {

/// Replaces `loop` by a loop over vectors, and perhaps one over the rest.
void vectorizeMap(kernel::ParallelOp loop, int64_t vectorBytes,
                  CacheHints hints);

/// If `loop` reads across the rows that it writes, gives it square blocks of
/// lanes, which load and store whole rows.
LogicalResult vectorizeTranspose(kernel::ParallelOp loop, int64_t vectorBytes);

} // namespace mlir::pane

#endif // PANE_LIB_DIALECT_KERNEL_TRANSFORMS_VECTORIZE_MAPLANES_H
