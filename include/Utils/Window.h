// The geometry of a window along one axis.

#ifndef PANE_UTILS_WINDOW_H
#define PANE_UTILS_WINDOW_H

#include <cstdint>
#include <optional>

namespace mlir::pane {

struct WindowAxis {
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
  /// would pass 2^60. That limit keeps all index arithmetic from overflowing.
  std::optional<int64_t> getResultSize(int64_t inputSize) const;
};

} // namespace mlir::pane

#endif // PANE_UTILS_WINDOW_H
