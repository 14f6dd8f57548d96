// The attributes of a window, which Pane's op shares with StableHLO's.

#ifndef PANE_UTILS_WINDOWATTRIBUTES_H
#define PANE_UTILS_WINDOWATTRIBUTES_H

#include "Utils/Window.h"
#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Location.h"

namespace mlir::pane {

/// A null attribute has its default. Errors are emitted if there is a `loc`.
struct WindowAttributes {
  DenseI64ArrayAttr sizes, strides, baseDilations, windowDilations;
  DenseIntElementsAttr padding;

  FailureOr<SmallVector<WindowAxis>>
  readAxes(int64_t rank, std::optional<Location> loc) const;

  /// The number of windows in each dimension of `input`.
  FailureOr<SmallVector<int64_t>>
  countWindows(ArrayRef<int64_t> input, std::optional<Location> loc) const;
};

} // namespace mlir::pane

#endif // PANE_UTILS_WINDOWATTRIBUTES_H
