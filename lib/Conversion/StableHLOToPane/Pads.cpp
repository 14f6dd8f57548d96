// Moves pads into windows and out of them. JAX writes both gradients of a pool
// with a pad of its own.

#include "Dialect/StableHLO/Ops.h"
#include "Patterns.h"
#include "Utils/WindowAttributes.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pane::stablehlo {

/// The value of a constant scalar, or null.
static Attribute findConstant(Value scalar) {
  SplatElementsAttr splat = findSplat(skipBroadcasts(scalar));
  return splat ? splat.getSplatValue<Attribute>() : nullptr;
}

/// Whether elements of `pad`'s value make no difference to `window`: they are
/// its init, which is in each result anyway.
static bool ignoresPadding(ReduceWindowOp window, PadOp pad) {
  Attribute init = findConstant(window.getInits().front());
  Block &body = window->getRegion(0).front();
  Operation *combiner = body.back().getOperand(0).getDefiningOp();
  Type element = getElementTypeOrSelf(pad.getType());
  if (window.getNumResults() != 1 || !element.isIntOrFloat() ||
      getElementTypeOrSelf(window.getResult(0)) != element || !init ||
      init != findConstant(pad.getPaddingValue()) || !combiner ||
      combiner->getNumOperands() != 2 ||
      !llvm::all_of(body.getArguments(), [&](Value argument) {
        return llvm::is_contained(combiner->getOperands(), argument);
      }))
    return false;
  StringRef name = combiner->getName().getStringRef();
  return name == "stablehlo.maximum" || name == "stablehlo.minimum" ||
         (name == "stablehlo.add" && !lacksNaNOrZero(element) &&
          init == Builder(window).getZeroAttr(element));
}

static bool hasHoles(PadOp pad) {
  return llvm::any_of(pad.getInteriorPadding(),
                      [](int64_t holes) { return holes > 0; });
}

static void setInput(ReduceWindowOp window, Value input,
                     ArrayRef<WindowAxis> axes) {
  Builder builder(window);
  auto attributes = WindowAttributes::get(builder, axes);
  window->setOperand(0, input);
  window.setBaseDilationsAttr(attributes.baseDilations);
  window.setPaddingAttr(attributes.padding);
}

/// window(pad(x) with holes) -> window(x) with base dilation, which skips them.
static void absorbHoles(ReduceWindowOp window) {
  auto pad = window->getOperand(0).getDefiningOp<PadOp>();
  if (!pad || !hasHoles(pad) || !ignoresPadding(window, pad))
    return;
  SmallVector<WindowAxis> axes = getWindowAxes(window);
  for (auto [axis, low, high, holes, size] :
       llvm::zip_equal(axes, pad.getEdgePaddingLow(), pad.getEdgePaddingHigh(),
                       pad.getInteriorPadding(), getShape(pad.getInput()))) {
    if (axis.baseDilation != 1 || axis.low != 0 || axis.high != 0)
      return;
    axis.baseDilation = holes + 1;
    axis.low = low;
    axis.high = high;
    if (!axis.getResultSize(std::max<int64_t>(size, 0)))
      return;
  }
  setInput(window, pad.getInput(), axes);
}

/// window(x) with padding -> window(pad(x)), if `gradient` reads that pad. The
/// pool and its choices then become one window.
static void shareInput(SelectAndScatterOp gradient) {
  auto pad = gradient.getInput().getDefiningOp<PadOp>();
  if (!pad || hasHoles(pad))
    return;
  SmallVector<WindowAxis> plain = getWindowAxes(gradient), padded = plain;
  for (auto [axis, low, high] : llvm::zip_equal(padded, pad.getEdgePaddingLow(),
                                                pad.getEdgePaddingHigh())) {
    if (axis.low != 0 || axis.high != 0)
      return;
    axis.low = low;
    axis.high = high;
  }
  for (Operation *user : llvm::to_vector(pad.getInput().getUsers())) {
    auto window = dyn_cast<ReduceWindowOp>(user);
    if (!window || window->getBlock() != pad->getBlock() ||
        getWindowAxes(window) != padded || !ignoresPadding(window, pad))
      continue;
    if (window->isBeforeInBlock(pad)) {
      pad.getPaddingValueMutable().assign(window.getInits().front());
      pad->moveBefore(window);
    }
    setInput(window, pad, plain);
  }
}

void rearrangePads(Operation *root) {
  root->walk(absorbHoles);
  SmallVector<SelectAndScatterOp> gradients;
  root->walk([&](SelectAndScatterOp op) { gradients.push_back(op); });
  for (SelectAndScatterOp gradient : gradients) {
    shareInput(gradient);
    // The sizes of a slice must be known where its gradient is computed.
    if (gradient->hasOneUse() &&
        gradient->user_begin()->getBlock() == gradient->getBlock())
      gradient->moveBefore(*gradient->user_begin());
  }
}

} // namespace mlir::pane::stablehlo
