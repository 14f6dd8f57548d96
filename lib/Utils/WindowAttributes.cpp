// Reads and checks a window's attributes. Labels such as (W3) are those of
// docs/semantics.md.

#include "Utils/WindowAttributes.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Diagnostics.h"

using namespace mlir;
using namespace mlir::pane;

FailureOr<SmallVector<WindowAxis>>
WindowAttributes::readAxes(int64_t rank, std::optional<Location> loc) const {
  SmallVector<WindowAxis> axes(rank);
  for (auto [name, member, values] :
       {std::tuple{"window size", &WindowAxis::size, sizes},
        {"stride", &WindowAxis::stride, strides},
        {"base dilation", &WindowAxis::baseDilation, baseDilations},
        {"window dilation", &WindowAxis::windowDilation, windowDilations}}) {
    if (!values)
      continue;
    if (values.size() != rank) // (W3)
      return emitOptionalError(loc, "got ", values.size(), " ", name,
                               "s, but the input has rank ", rank);
    for (auto [d, value] : llvm::enumerate(values.asArrayRef())) {
      if (value < 1) // (W4)
        return emitOptionalError(loc, name, " ", value, " in dimension ", d,
                                 " is not positive");
      axes[d].*member = value;
    }
  }
  if (!padding || (rank == 0 && padding.empty()))
    return axes;
  if (padding.getType().getShape() != ArrayRef<int64_t>{rank, 2}) // (W5)
    return emitOptionalError(loc, "padding is a ", padding.getType(),
                             ", but the input needs ", rank, " pairs");
  auto next = padding.value_begin<int64_t>();
  for (WindowAxis &axis : axes) {
    axis.low = *next++;
    axis.high = *next++;
  }
  return axes;
}

FailureOr<SmallVector<int64_t>>
WindowAttributes::countWindows(ArrayRef<int64_t> input,
                               std::optional<Location> loc) const {
  FailureOr<SmallVector<WindowAxis>> axes = readAxes(input.size(), loc);
  if (failed(axes))
    return failure();
  SmallVector<int64_t> shape;
  uint64_t elements = 1;
  for (auto [d, axis, size] : llvm::enumerate(*axes, input)) {
    bool isKnown = ShapedType::isStatic(size);
    std::optional<int64_t> windows = axis.getResultSize(isKnown ? size : 0);
    if (!windows) // (W6)
      return emitOptionalError(
          loc, "the window, stride, padding or dilated input in dimension ", d,
          " is longer than the limit of 2^60");
    shape.push_back(isKnown ? *windows : size);
    elements = llvm::SaturatingMultiply<uint64_t>(elements, axis.size);
  }
  if (elements > uint64_t{1} << 60) // (W6)
    return emitOptionalError(
        loc, "the window has more elements than the limit of 2^60");
  return shape;
}
