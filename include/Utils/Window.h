// The geometry of a window along one axis.

#ifndef PANE_UTILS_WINDOW_H
#define PANE_UTILS_WINDOW_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <cstdint>
#include <optional>

namespace mlir::pane {

/// What a heuristic takes a `?` for, so that it counts as many elements.
constexpr int64_t typicalExtent = 1024;

struct WindowAxis {
  /// This limit on lengths keeps all index arithmetic from overflowing.
  static constexpr int64_t maxLength = int64_t{1} << 60;

  int64_t size = 1;
  int64_t stride = 1;
  int64_t baseDilation = 1;
  int64_t windowDilation = 1;
  int64_t low = 0;
  int64_t high = 0;

  bool operator==(const WindowAxis &) const = default;

  /// The distance from a window's first position to just past its last.
  int64_t getSpan() const { return (size - 1) * windowDilation + 1; }

  /// The same for `windows` neighbours together.
  int64_t getReach(int64_t windows) const {
    return (windows - 1) * stride + getSpan();
  }

  /// The number of windows over `inputSize` elements, or nothing if a position
  /// would pass `maxLength`.
  std::optional<int64_t> getResultSize(int64_t inputSize) const;
  /// The same, if it is one number for every size that an input can have.
  std::optional<int64_t> getFixedResultSize() const;

  /// For an axis of any size: one window over all of it, or a window for each
  /// element that reaches back to the first, or on to the last.
  static WindowAxis getWhole();
  static WindowAxis getScan(bool isForward);
};

/// The positions in one window, or INT64_MAX if there are more.
int64_t countTaps(ArrayRef<WindowAxis> axes);

/// Those along which a window does anything.
SmallVector<int64_t> getActiveAxes(ArrayRef<WindowAxis> axes);
/// The first of those, or else the rank.
size_t getFirstActiveAxis(ArrayRef<WindowAxis> axes);
/// `axes`, but that those which are not `chosen` do nothing.
SmallVector<WindowAxis> selectAxes(ArrayRef<WindowAxis> axes,
                                   ArrayRef<int64_t> chosen);

/// Below, a `length` and a number of `windows` may be `ShapedType::kDynamic`.
/// What is then said to be so, or not to happen, holds for every size.

/// Whether there may be windows although there is no element.
bool mayLackElements(const WindowAxis &axis, int64_t length);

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

/// Whether a scan of the input, shifted among identities, gives these windows.
/// It must drop no element that the first fold needs.
bool canScanInPlace(const WindowAxis &axis, int64_t length, int64_t windows);

/// The elements between two neighbours along axis `d`. A `?` counts as many.
int64_t getPitch(ArrayRef<int64_t> shape, size_t d);

/// Whether one vector would hold several positions along axis `d`.
bool isLaneAxis(ArrayRef<int64_t> shape, size_t d);

} // namespace mlir::pane

#endif // PANE_UTILS_WINDOW_H
