// Which tensors share their elements, and when one may be overwritten.

#ifndef PANE_ANALYSIS_ALIASING_H
#define PANE_ANALYSIS_ALIASING_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Operation.h"

namespace mlir::pane {

inline bool isTensor(Value value) { return isa<TensorType>(value.getType()); }

/// Whether `op` gives its operand's elements, in order, another shape or type.
bool isView(Operation *op);

/// The tensor behind any number of views.
Value skipViews(Value tensor);

/// The uses of `tensor` and of its views, other than by those views.
SmallVector<OpOperand *> getUsesThroughViews(Value tensor);

/// Whether `tensor` is neither a constant nor an argument that the caller
/// keeps.
bool isWritable(Value tensor);

/// Whether the owner of `use` may change that tensor in place: it is writable,
/// and nothing reads it from then on.
bool canOverwrite(OpOperand &use);

/// The first and last ops of `block` that hold a use of `buffer`.
std::pair<Operation *, Operation *> getLifetime(Value buffer, Block *block);

} // namespace mlir::pane

#endif // PANE_ANALYSIS_ALIASING_H
