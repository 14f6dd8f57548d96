// Short ways to build kernels.

#ifndef PANE_DIALECT_KERNEL_IR_BUILDERS_H
#define PANE_DIALECT_KERNEL_IR_BUILDERS_H

#include "Dialect/Kernel/IR/KernelOps.h"
#include "Utils/Builders.h"

namespace mlir::pane::kernel {

/// One dimension of a launch or a stage.
struct Extent {
  Extent(int64_t size) : limit(size) {}
  Extent(Size size) : size(size.getValue()), limit(size.getNumber()) {}
  Extent(Value size, int64_t limit);

  Index build(ImplicitLocOpBuilder &b) const {
    return size ? Index(b, size) : Index(b, limit);
  }

  bool hasLimit() const { return ShapedType::isStatic(limit); }
  /// What it never exceeds: the limit, or without one, itself.
  Size getBound() const { return hasLimit() ? Size(limit) : Size(size); }
  /// The extent of its groups of `count`, whose number is `groups`.
  Extent inGroups(Value groups, int64_t count) const;

  /// Null if it is always `limit`.
  Value size;
  /// `kDynamic` if nothing is known.
  int64_t limit;
};

SmallVector<Extent> getExtents(ParallelOp op);
/// The bound of each extent. None is negative.
Sizes getBounds(ImplicitLocOpBuilder &b, ParallelOp op);
/// Whether the leading `indices`, which are below those bounds, are also below
/// the extents.
Value buildIsInside(ImplicitLocOpBuilder &b, ParallelOp op, ValueRange indices);

using BodyBuilder = function_ref<void(ValueRange indices)>;

/// Without dimensions, these run once.
LaunchOp buildLaunch(ImplicitLocOpBuilder &b, const Sizes &shape,
                     BodyBuilder body);
StageOp buildStage(ImplicitLocOpBuilder &b, ArrayRef<Extent> extents,
                   BodyBuilder body);
/// An op of the kind of `model`, which is not tiled, and with its clauses.
ParallelOp buildLike(ImplicitLocOpBuilder &b, ParallelOp model,
                     ArrayRef<Extent> extents, BodyBuilder body);

/// The elements of a flat buffer. A function's last arguments are the bytes of
/// its buffers that have a `?`, in their order.
Size buildSize(ImplicitLocOpBuilder &b, Value buffer);
/// A flat buffer.
Value buildAlloc(ImplicitLocOpBuilder &b, Size elements, Type type);

/// A kernel that copies `source` to `target`.
void buildCopy(ImplicitLocOpBuilder &b, Value source, Value target);

} // namespace mlir::pane::kernel

#endif // PANE_DIALECT_KERNEL_IR_BUILDERS_H
