// The geometry of a window along one axis.

#include "Utils/Window.h"
#include "mlir/IR/BuiltinTypes.h"

#include <initializer_list>

using namespace mlir;
using namespace mlir::pane;

std::optional<int64_t> WindowAxis::getResultSize(int64_t inputSize) const {
  using Wide = __int128;
  constexpr Wide limit = Wide{1} << 60;
  Wide dilated = inputSize == 0 ? 0 : Wide{inputSize - 1} * baseDilation + 1;
  Wide span = Wide{size - 1} * windowDilation + 1;
  for (Wide length : {dilated, span, Wide{low}, Wide{high}, Wide{stride},
                      Wide{baseDilation}, Wide{windowDilation}})
    if (length > limit || length < -limit)
      return std::nullopt;
  Wide padded = low + dilated + high;
  return padded < span ? 0 : static_cast<int64_t>((padded - span) / stride + 1);
}

SmallVector<int64_t> pane::getActiveAxes(ArrayRef<WindowAxis> axes) {
  SmallVector<int64_t> active;
  for (auto [d, axis] : llvm::enumerate(axes))
    if (axis != WindowAxis())
      active.push_back(d);
  return active;
}

SmallVector<WindowAxis> pane::selectAxes(ArrayRef<WindowAxis> axes,
                                         ArrayRef<int64_t> chosen) {
  SmallVector<WindowAxis> all(axes.size());
  for (int64_t d : chosen)
    all[d] = axes[d];
  return all;
}

Padding pane::getPadding(const WindowAxis &axis, int64_t length,
                         int64_t windows) {
  return {axis.low > 0, axis.getReach(windows) - axis.low > length};
}

bool pane::holdsEdges(const WindowAxis &axis, int64_t length, int64_t windows) {
  return axis.windowDilation == 1 && axis.low < axis.size &&
         (windows - 1) * axis.stride - axis.low < length;
}

bool pane::isPrefixScan(const WindowAxis &axis, int64_t windows) {
  return windows > 1 && axis.size > 1 && axis.windowDilation == 1 &&
         axis.baseDilation == 1 && axis.low >= (windows - 1) * axis.stride;
}

bool pane::isSuffixScan(const WindowAxis &axis, int64_t length,
                        int64_t windows) {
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
  return ShapedType::getNumElements(shape.drop_front(d + 1));
}

bool pane::isLaneAxis(ArrayRef<int64_t> shape, size_t d) {
  constexpr int64_t fewestLanes = 8;
  return getPitch(shape, d) < fewestLanes;
}
