// The sizes of buffers, which may be known only at run time.

#ifndef PANE_DIALECT_KERNEL_UTILS_BUFFERS_H
#define PANE_DIALECT_KERNEL_UTILS_BUFFERS_H

#include "Dialect/Kernel/IR/Builders.h"
#include "Utils/Types.h"
#include "mlir/IR/IRMapping.h"

namespace mlir::pane {

inline bool hasStaticSize(Value buffer) {
  return cast<MemRefType>(buffer.getType()).hasStaticShape();
}

/// Whether `kernel::buildSize` can tell.
bool hasKnownSize(Value buffer);

Index buildBytes(ImplicitLocOpBuilder &b, Value buffer);

/// Whether `function` is the `kernel.shapes` of another, and so stays on the
/// host with its buffer.
bool isShapeFunction(Operation *function);

/// Computes `size` again at the builder, from the arguments of its function or
/// what `copies` has for them. Gives null if it depends on anything else.
Value recomputeSize(ImplicitLocOpBuilder &b, Value size, IRMapping &copies);

/// A buffer becomes a bare pointer only if its type is static. These give each
/// `?` the largest size; allocations keep their operands.
MemRefType eraseSize(MemRefType type);
void eraseSizes(Operation *root);

} // namespace mlir::pane

#endif // PANE_DIALECT_KERNEL_UTILS_BUFFERS_H
