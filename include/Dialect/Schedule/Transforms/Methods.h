// The ways to compute a window, and the geometry that they share.

#ifndef PANE_DIALECT_SCHEDULE_TRANSFORMS_METHODS_H
#define PANE_DIALECT_SCHEDULE_TRANSFORMS_METHODS_H

#include "Dialect/Pane/PaneOps.h"

namespace mlir::pane {

enum class Method {
  /// Combines each window's elements, unrolled.
  Direct,
  /// Builds a long window from a ladder of shorter ones.
  Doubling,
  /// Combines a suffix of one block with a prefix of the next.
  VanHerk,
  /// Folds windows that hardly overlap, with the lanes inside a window.
  Tree,
  /// Each window extends the one before it, or the one after.
  Scan,
};

StringRef getName(Method method);
std::optional<Method> parseMethod(StringRef name);

/// The `pane.method` of a window. Other ops have none.
std::optional<Method> getMethod(Operation *op);
void setMethod(ReduceWindowOp window, Method method);

/// The axes along which `window` does anything.
SmallVector<size_t> getActiveAxes(ReduceWindowOp window);

/// Whether some window reaches before the first position, or after the last.
struct Padding {
  bool before, after;
  bool any() const { return before || after; }
};
Padding getPadding(const WindowAxis &axis, int64_t length, int64_t windows);

/// Whether each window that passes an edge holds that edge's element. To an
/// idempotent reducer, its padding is then the same as repeats of that element.
bool holdsEdges(const WindowAxis &axis, int64_t length, int64_t windows);

/// Whether each window reaches back to the first element, or on to the last.
bool isPrefixScan(const WindowAxis &axis, int64_t windows);
bool isSuffixScan(const WindowAxis &axis, int64_t length, int64_t windows);
/// The position of the last element of a scan's first prefix, or of the first
/// element of its first suffix. It is 0 in an inclusive scan.
int64_t getScanShift(const WindowAxis &axis, int64_t windows);

/// The elements between two neighbours along axis `d`.
int64_t getPitch(ArrayRef<int64_t> shape, size_t d);

/// Whether one vector would hold several positions along axis `d`.
bool isLaneAxis(ArrayRef<int64_t> shape, size_t d);

} // namespace mlir::pane

#endif // PANE_DIALECT_SCHEDULE_TRANSFORMS_METHODS_H
