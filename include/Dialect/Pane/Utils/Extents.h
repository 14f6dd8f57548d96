// Finds the run-time sizes of the core form's tensors.
//
// An *extent* is a value of a function's own block that region-free `arith` ops
// compute from constants and from `tensor.dim` of the arguments. Each `?` has
// one, so all shapes are known before any element is read.

#ifndef PANE_DIALECT_PANE_UTILS_EXTENTS_H
#define PANE_DIALECT_PANE_UTILS_EXTENTS_H

#include "Utils/Builders.h"
#include "Utils/Window.h"

namespace mlir::pane {

/// Builds any arithmetic that this needs as early as it can, so the sizes are
/// there before the op that makes `tensor`. Only for an op that is not of the
/// core form does it give a `tensor.dim` of `tensor` itself.
Sizes getSizes(Value tensor);

/// Their product, built as early as it can be.
Size getNumElements(Value tensor);

/// The number of windows over `length` elements, built as early as it can be.
Size countWindows(const WindowAxis &axis, Size length);

/// Replaces each `tensor.dim` under `root` that is not of an argument.
void resolveDims(Operation *root);

/// Does that, and checks that each tensor under `root` has a type that Pane
/// computes on and extents for its `?`, and that each region is one block.
LogicalResult resolveShapes(Operation *root);

/// The ops that compute `values`, each after its operands, or nothing if one of
/// those is no extent.
std::optional<SetVector<Operation *>> findExtentOps(ValueRange values);

/// `tensor` as `type`, which may know more or fewer of its sizes, and may have
/// the element type that `tensor` stores. This checks nothing.
Value castToType(ImplicitLocOpBuilder &b, Value tensor, Type type);
/// Replaces the uses of each of `old` by a tensor that is cast to its type.
void replaceWithCasts(ImplicitLocOpBuilder &b, ValueRange old,
                      ValueRange tensors);

} // namespace mlir::pane

#endif // PANE_DIALECT_PANE_UTILS_EXTENTS_H
