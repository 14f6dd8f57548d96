// The geometry of a window along one axis.

#include "Utils/Window.h"
#include "Support/Limits.h"
#include "mlir/IR/BuiltinTypes.h"

#include <initializer_list>

using namespace mlir;
using namespace mlir::pane;

std::optional<int64_t> WindowAxis::getResultSize(int64_t inputSize) const {
  using Wide = __int128;
  Wide dilated = inputSize == 0 ? 0 : Wide{inputSize - 1} * baseDilation + 1;
  Wide span = Wide{size - 1} * windowDilation + 1;
  for (Wide length : {dilated, span, Wide{low}, Wide{high}, Wide{stride},
                      Wide{baseDilation}, Wide{windowDilation}})
    if (length > maxLength || length < -maxLength)
      return std::nullopt;
  Wide padded = low + dilated + high;
  return padded < span ? 0 : static_cast<int64_t>((padded - span) / stride + 1);
}

std::optional<int64_t> WindowAxis::getFixedResultSize() const {
  std::optional<int64_t> fewest = getResultSize(0);
  return fewest == getResultSize(maxExtent) ? fewest : std::nullopt;
}

WindowAxis WindowAxis::getWhole() {
  return {.size = maxExtent, .stride = 2 * maxExtent, .high = maxExtent};
}

WindowAxis WindowAxis::getScan(bool isForward) {
  int64_t rest = maxExtent - 1;
  return {.size = maxExtent,
          .low = isForward ? rest : 0,
          .high = isForward ? 0 : rest};
}

int64_t pane::countTaps(ArrayRef<WindowAxis> axes) {
  uint64_t taps = 1;
  for (const WindowAxis &axis : axes)
    taps = llvm::SaturatingMultiply<uint64_t>(taps, axis.size);
  return std::min<uint64_t>(taps, INT64_MAX);
}

SmallVector<int64_t> pane::getActiveAxes(ArrayRef<WindowAxis> axes) {
  SmallVector<int64_t> active;
  for (auto [d, axis] : llvm::enumerate(axes))
    if (axis != WindowAxis())
      active.push_back(d);
  return active;
}

size_t pane::getFirstActiveAxis(ArrayRef<WindowAxis> axes) {
  SmallVector<int64_t> active = getActiveAxes(axes);
  return active.empty() ? axes.size() : active.front();
}

SmallVector<WindowAxis> pane::selectAxes(ArrayRef<WindowAxis> axes,
                                         ArrayRef<int64_t> chosen) {
  SmallVector<WindowAxis> all(axes.size());
  for (int64_t d : chosen)
    all[d] = axes[d];
  return all;
}

bool pane::mayLackElements(const WindowAxis &axis, int64_t length) {
  return (length == 0 || ShapedType::isDynamic(length)) &&
         axis.getResultSize(0) != 0;
}

Padding pane::getPadding(const WindowAxis &axis, int64_t length,
                         int64_t windows) {
  return {axis.low > 0, ShapedType::isDynamic(length)
                            ? axis.high > 0
                            : axis.getReach(windows) - axis.low > length};
}

bool pane::holdsEdges(const WindowAxis &axis, int64_t length, int64_t windows) {
  return axis.windowDilation == 1 && axis.low < axis.size &&
         (ShapedType::isDynamic(length)
              ? axis.high < axis.size && !mayLackElements(axis, length)
              : (windows - 1) * axis.stride - axis.low < length);
}

bool pane::isPrefixScan(const WindowAxis &axis, int64_t windows) {
  if (ShapedType::isDynamic(windows))
    return axis == WindowAxis::getScan(/*isForward=*/true);
  return windows > 1 && axis.size > 1 && axis.windowDilation == 1 &&
         axis.baseDilation == 1 && axis.low >= (windows - 1) * axis.stride;
}

bool pane::isSuffixScan(const WindowAxis &axis, int64_t length,
                        int64_t windows) {
  if (ShapedType::isDynamic(length))
    return axis == WindowAxis::getScan(/*isForward=*/false);
  return windows > 1 && axis.size > 1 && axis.windowDilation == 1 &&
         axis.size - axis.low >= length;
}

int64_t pane::getScanShift(const WindowAxis &axis, int64_t windows) {
  return (isPrefixScan(axis, windows) ? axis.size - 1 : 0) - axis.low;
}

bool pane::canScanInPlace(const WindowAxis &axis, int64_t length,
                          int64_t windows) {
  int64_t shift = getScanShift(axis, windows);
  if (isPrefixScan(axis, windows))
    return axis.stride == 1 && shift <= 0;
  return isSuffixScan(axis, length, windows) && axis.stride == 1 &&
         shift + windows >= length;
}

int64_t pane::getPitch(ArrayRef<int64_t> shape, size_t d) {
  uint64_t pitch = 1;
  for (int64_t size : shape.drop_front(d + 1))
    pitch = std::min<uint64_t>(llvm::SaturatingMultiply<uint64_t>(
                                   pitch, size < 0 ? typicalExtent : size),
                               maxExtent);
  return pitch;
}

bool pane::isLaneAxis(ArrayRef<int64_t> shape, size_t d) {
  constexpr int64_t fewestLanes = 8;
  return getPitch(shape, d) < fewestLanes;
}
