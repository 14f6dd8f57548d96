// Short ways to build kernels.

#ifndef PANE_DIALECT_KERNEL_IR_BUILDERS_H
#define PANE_DIALECT_KERNEL_IR_BUILDERS_H

#include "Dialect/Kernel/IR/KernelOps.h"
#include "Utils/Builders.h"

namespace mlir::pane::kernel {

/// One dimension of a launch or a stage.
struct Extent {
  Extent(int64_t size) : limit(size) {}
  Extent(Value size, int64_t limit);

  Index build(ImplicitLocOpBuilder &b) const {
    return size ? Index(b, size) : Index(b, limit);
  }

  /// Null if it is always `limit`.
  Value size;
  int64_t limit;
};

SmallVector<Extent> getExtents(ParallelOp op);

using BodyBuilder = function_ref<void(ValueRange indices)>;

/// Without dimensions, these run once.
LaunchOp buildLaunch(ImplicitLocOpBuilder &b, ArrayRef<int64_t> shape,
                     BodyBuilder body);
StageOp buildStage(ImplicitLocOpBuilder &b, ArrayRef<Extent> extents,
                   BodyBuilder body);
/// An op of the kind of `model`, which is not tiled, and with its clauses.
ParallelOp buildLike(ImplicitLocOpBuilder &b, ParallelOp model,
                     ArrayRef<Extent> extents, BodyBuilder body);

/// A kernel that copies `source` to `target`.
void buildCopy(ImplicitLocOpBuilder &b, Value source, Value target);

} // namespace mlir::pane::kernel

#endif // PANE_DIALECT_KERNEL_IR_BUILDERS_H
