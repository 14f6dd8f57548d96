// The ways to compute a window, and the geometry that they share.

#include "Dialect/Schedule/Transforms/Methods.h"

using namespace mlir;
using namespace mlir::pane;

static constexpr StringLiteral methodMark = "pane.method";
static constexpr StringLiteral methodNames[] = {"direct", "doubling",
                                                "van-herk", "tree", "scan"};

StringRef pane::getName(Method method) {
  return methodNames[static_cast<size_t>(method)];
}

std::optional<Method> pane::parseMethod(StringRef name) {
  const auto *found = llvm::find(methodNames, name);
  if (found == std::end(methodNames))
    return std::nullopt;
  return static_cast<Method>(found - methodNames);
}

std::optional<Method> pane::getMethod(Operation *op) {
  auto name = op->getAttrOfType<StringAttr>(methodMark);
  return name && isa<ReduceWindowOp>(op) ? parseMethod(name) : std::nullopt;
}

void pane::setMethod(ReduceWindowOp window, Method method) {
  window->setAttr(methodMark,
                  StringAttr::get(window.getContext(), getName(method)));
}

SmallVector<size_t> pane::getActiveAxes(ReduceWindowOp window) {
  SmallVector<size_t> active;
  for (auto [d, axis] : llvm::enumerate(window.getAxes()))
    if (axis != WindowAxis())
      active.push_back(d);
  return active;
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

int64_t pane::getPitch(ArrayRef<int64_t> shape, size_t d) {
  return ShapedType::getNumElements(shape.drop_front(d + 1));
}

bool pane::isLaneAxis(ArrayRef<int64_t> shape, size_t d) {
  constexpr int64_t fewestLanes = 8;
  return getPitch(shape, d) < fewestLanes;
}
