// Lowers the pane ops to linalg by the general path.

#include "Analysis/Aliasing.h"
#include "Conversion/PaneToLinalg/Passes.h"
#include "Dialect/Pane/Utils/CoreBuilder.h"
#include "Dialect/Pane/Utils/Extents.h"
#include "Dialect/Pane/Utils/Starts.h"
#include "Dialect/Schedule/Transforms/NormalizeReducers.h"
#include "Dialect/Schedule/Transforms/Scatter.h"
#include "Utils/Carry.h"
#include "Utils/ScalarConvert.h"
#include "Utils/Simplify.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::pane {
#define GEN_PASS_DEF_PANETOLINALG
#include "Conversion/PaneToLinalg/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;
using namespace mlir::pane;

/// In shorter rows, too many vectors would straddle an edge of the update.
static constexpr int64_t minRowForSelect = 128;

static Values lower(ImplicitLocOpBuilder &b, DynamicSliceOp op) {
  Value source = castToStorage(b, b.getLoc(), op.getSource());
  Values offsets =
      clampStarts(b, op.getStarts(), getSizes(op.getSource()), op.getSizes());
  return buildMap(b, op.getSizes(), [&](ValueRange at) {
    return buildExtracts(b, source, addOffsets(b, at, offsets));
  });
}

/// The elements in the last dimension that an update covers only in part, and
/// in all after it. A `?` counts as many.
static int64_t getRowLength(const Sizes &whole, const Sizes &block) {
  int64_t length = 1;
  for (auto [size, blockSize] : llvm::reverse(llvm::zip_equal(whole, block))) {
    if (!size.isStatic())
      return std::numeric_limits<int64_t>::max();
    length *= size.getNumber();
    if (size != blockSize)
      break;
  }
  return length;
}

static Values lower(ImplicitLocOpBuilder &b, DynamicUpdateSliceOp op) {
  Sizes whole = getSizes(op.getDest()), block = getSizes(op.getUpdate());
  bool inPlace = canOverwrite(op.getDestMutable());
  Value dest = castToStorage(b, b.getLoc(), op.getDest());
  Value update = castToStorage(b, b.getLoc(), op.getUpdate());
  if (whole == block || llvm::is_contained(block, 0))
    return {whole == block ? update : dest};
  Values offsets = clampStarts(b, op.getStarts(), whole, block);

  if (inPlace || getRowLength(whole, block) < minRowForSelect) {
    // What fuses into this map is computed straight into the destination.
    update = buildMap(b, block, [&](ValueRange at) {
      return buildExtracts(b, update, at);
    })[0];
    SmallVector<OpFoldResult> ones(block.size(), b.getIndexAttr(1));
    return {tensor::InsertSliceOp::create(
        b, update, dest, getAsOpFoldResult(offsets),
        block.getMixed(b.getContext()), ones)};
  }
  return buildMap(b, whole, [&](ValueRange at) {
    Values within, inside;
    for (auto [d, index, offset] : llvm::enumerate(at, offsets)) {
      Index relative = Index(b, index) - offset;
      within.push_back(relative);
      if (block[d] != whole[d])
        inside.append({relative.isAtLeast(0), relative.isBelow(block[d])});
    }
    return buildIf(
        b, buildAll(b, inside),
        [&] { return buildExtracts(b, update, within); },
        [&] { return buildExtracts(b, dest, at); });
  });
}

static Values lower(ImplicitLocOpBuilder &b, ConvertOp op) {
  Value source = castToStorage(b, b.getLoc(), op.getSource());
  return buildMap(b, getSizes(op), [&](ValueRange at) {
    return Values{
        buildScalarConvert(b, b.getLoc(), buildExtracts(b, source, at)[0],
                           op.getSource().getType().getElementType(),
                           op.getType().getElementType(),
                           {op.getTruncate(), op.getSaturate(), Values(at)})};
  });
}

namespace {

/// The left fold of one window, as a loop for each axis.
class WindowFold {
public:
  WindowFold(ImplicitLocOpBuilder &b, sched::WindowOp op,
             ValueRange resultIndex)
      : b(b), op(op), axes(op.getAxes()),
        sizes(getSizes(op.getInputs().front())), resultIndex(resultIndex),
        carry(op.getMonoid()
                  ? Carry(b, op.getReducer().front(), countTaps(axes))
                  : Carry(b)) {}

  Values build() { return carry.getState(fold(carry.begin(op.getInits()))); }

private:
  Values fold(ValueRange soFar) {
    if (element.size() < axes.size())
      return foldAxis(element.size(), soFar);
    return carry.advance(soFar, buildExtracts(b, op.getInputs(), element),
                         [&](ValueRange x, ValueRange y) {
                           return inlineCopy(
                               b, op.getReducer().front(),
                               llvm::to_vector(llvm::concat<Value>(x, y)));
                         });
  }

  /// Folds the remaining axes at `index` if all `conditions` hold.
  Values foldAt(Value index, ValueRange conditions, ValueRange soFar) {
    element.push_back(index);
    Values next = buildIf(
        b, buildAll(b, conditions), [&] { return fold(soFar); },
        [&] { return Values(soFar); });
    element.pop_back();
    return next;
  }

  /// Positions count in the dilated input, from its first element.
  Values foldAxis(size_t d, ValueRange soFar) {
    const WindowAxis &axis = axes[d];
    Size length = countWindows({.baseDilation = axis.baseDilation}, sizes[d]);
    Index first = Index(b, resultIndex[d]) * axis.stride - axis.low;
    Padding padding =
        getPadding(axis, length.getNumber(), op.getResultShape()[d]);

    // Bounds that differ between neighbouring results would keep them out of
    // one vector, so there each position is tested instead.
    bool testsPositions =
        isLaneAxis(op.getResultShape(), d) && axis.baseDilation == 1 &&
        axis.size <=
            2 * (length.isStatic() ? length.getNumber() : typicalExtent);
    if (axis.size == 1 || testsPositions ||
        (!padding.any() && axis.baseDilation == 1)) {
      auto step = [&](Index k, ValueRange carried) {
        Index position = first + k * axis.windowDilation;
        Values conditions = {(position % axis.baseDilation).equals(0)};
        if (padding.before)
          conditions.push_back(position.isAtLeast(0));
        if (padding.after)
          conditions.push_back(position.isBelow(length));
        return foldAt(position / axis.baseDilation, conditions, carried);
      };
      if (axis.size == 1)
        return step(Index(b, 0), soFar);
      return buildFor(b, Index(b, 0), Index(b, axis.size), soFar, step)
          ->getResults();
    }

    // Walk the sparser of the two grids, and test for the other.
    bool byElement = axis.baseDilation >= axis.windowDilation;
    int64_t pitch = std::max(axis.baseDilation, axis.windowDilation);
    Index origin = byElement ? Index(b, 0) : first;
    Index begin = (first.max(0) - origin).ceilDiv(pitch);
    Index end =
        ((first + axis.getSpan()).min(length) - origin).max(0).ceilDiv(pitch);
    return buildFor(b, begin, end, soFar,
                    [&](Index i, ValueRange carried) {
                      Index position = i * pitch + origin;
                      Index rest =
                          byElement ? (position - first) % axis.windowDilation
                                    : position % axis.baseDilation;
                      return foldAt(byElement ? i
                                              : position / axis.baseDilation,
                                    rest.equals(0), carried);
                    })
        ->getResults();
  }

  ImplicitLocOpBuilder &b;
  sched::WindowOp op;
  SmallVector<WindowAxis> axes;
  Sizes sizes;
  ValueRange resultIndex;
  Carry carry;
  Values element;
};

} // namespace

static Values lower(ImplicitLocOpBuilder &b, sched::WindowOp op) {
  return buildMap(b, getSizes(op.getResult(0)), [&](ValueRange at) {
    if (llvm::is_contained(op.getInputShape(), 0))
      return Values(op.getInits());
    return WindowFold(b, op, at).build();
  });
}

static Values lower(ImplicitLocOpBuilder &b, sched::ScatterOp op) {
  if (llvm::is_contained(getShape(op.getSource()), 0))
    return {op.getDest()};
  return buildMap(b, getSizes(op), [&](ValueRange at) {
    return Values{gatherChosen(b, op, at, [&](ValueRange window) {
      return buildExtracts(b, {op.getChoices(), op.getSource()}, window);
    })};
  });
}

namespace {
struct PaneToLinalgPass : pane::impl::PaneToLinalgBase<PaneToLinalgPass> {
  void runOnOperation() override {
    if (failed(resolveShapes(getOperation())))
      return signalPassFailure();
    getOperation()->walk([](ReduceWindowOp op) { normalizeReducer(op); });
    getOperation()->walk([](Operation *op) {
      if (auto window = dyn_cast<sched::WindowOp>(op);
          window && window.getSchedule())
        return;
      if (auto scatter = dyn_cast<sched::ScatterOp>(op);
          scatter && scatter.getTile())
        return;
      TypeSwitch<Operation *>(op)
          .Case<DynamicSliceOp, DynamicUpdateSliceOp, ConvertOp,
                sched::WindowOp, sched::ScatterOp>([](auto op) {
            ImplicitLocOpBuilder b(op.getLoc(), op);
            replaceWithCasts(b, op->getResults(), lower(b, op));
            op.erase();
          });
    });
    simplify(getOperation());
  }
};
} // namespace
