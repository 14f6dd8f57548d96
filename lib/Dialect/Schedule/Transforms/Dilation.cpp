// Windows of a monoid over an input with holes between its elements.

#include "Dilation.h"
#include "Dialect/Pane/Utils/Extents.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::pane;

/// With more, it is cheaper to fill the holes and take one axis at a time.
static constexpr uint64_t mostRealTaps = 9;

static int64_t countRealTaps(const WindowAxis &axis) {
  return llvm::divideCeilSigned(axis.size, axis.baseDilation);
}

bool pane::hasFewRealTaps(ArrayRef<WindowAxis> axes) {
  uint64_t taps = 1;
  bool hasHoles = false;
  for (const WindowAxis &axis : axes) {
    if (axis.windowDilation > 1)
      return false;
    taps = llvm::SaturatingMultiply<uint64_t>(taps, countRealTaps(axis));
    hasHoles |= axis.baseDilation > 1;
  }
  return hasHoles && taps <= mostRealTaps;
}

// The remainder of a window's start by the dilation is its phase. That tells
// how far off its first element is, and whether its last tap is still inside.
Values pane::foldRealTaps(ImplicitLocOpBuilder &b, sched::WindowOp window) {
  SmallVector<WindowAxis> axes = window.getAxes();
  Sizes sizes = getSizes(window.getInputs().front());
  auto counts = llvm::map_to_vector(axes, countRealTaps);
  return buildMap(b, getSizes(window.getResult(0)), [&](ValueRange at) {
    Values folded;
    for (int64_t number : llvm::seq(computeProduct(counts))) {
      SmallVector<int64_t> taps =
          mlir::delinearize(number, computeStrides(counts));
      Values from = at, exists, isInWindow;
      for (int64_t d : getActiveAxes(axes)) {
        const WindowAxis &axis = axes[d];
        // Rounds the start up to an element, by a sum that is never negative.
        int64_t pitch = axis.baseDilation, shift = pitch - 1 - axis.low;
        Index start = Index(b, at[d]) * axis.stride + llvm::mod(shift, pitch);
        from[d] =
            start / pitch + (llvm::divideFloorSigned(shift, pitch) + taps[d]);
        exists.push_back(Index(b, from[d]).isWithin(sizes[d]));
        if (int64_t excess = (taps[d] + 1) * pitch - axis.size; excess > 0)
          isInWindow.push_back((start % pitch).isAtLeast(excess));
      }
      Values next = buildWhen(
          b, exists, [&] { return buildExtracts(b, window.getInputs(), from); },
          window.getInits());
      next = buildSelect(b, buildAll(b, isInWindow), next, window.getInits());
      folded.append(next);
      if (number > 0)
        folded = inlineCopy(b, window.getReducer().front(), folded);
    }
    return folded;
  });
}

Values pane::spreadOverHoles(ImplicitLocOpBuilder &b, sched::WindowOp window,
                             const Sizes &lengths) {
  return buildMap(b, lengths, [&](ValueRange at) {
    Values from, real;
    for (auto [index, axis] : llvm::zip_equal(at, window.getAxes())) {
      // Lanes divide as a whole only where they can see that this holds.
      Index position =
          axis.baseDilation > 1 ? Index(b, index).max(0) : Index(b, index);
      from.push_back(position / axis.baseDilation);
      real.push_back((position % axis.baseDilation).equals(0));
    }
    return buildSelect(b, buildAll(b, real),
                       buildExtracts(b, window.getInputs(), from),
                       window.getInits());
  });
}
