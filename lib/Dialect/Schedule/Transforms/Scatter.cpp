// A scatter as seen from its result: each element looks at the windows over it.

#include "Dialect/Schedule/Transforms/Scatter.h"
#include "Dialect/Pane/Utils/Extents.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::pane;

int64_t pane::countWindowsOver(const WindowAxis &axis, int64_t count) {
  return llvm::divideCeilSigned(axis.size + count - 1, axis.stride);
}

Value pane::gatherChosen(ImplicitLocOpBuilder &b, sched::ScatterOp op,
                         ValueRange at, function_ref<Values(ValueRange)> read) {
  SmallVector<WindowAxis> axes = op.getAxes();
  Sizes windows = getSizes(op.getSource());
  auto overlaps = llvm::map_to_vector(
      axes, [](const WindowAxis &axis) { return countWindowsOver(axis, 1); });
  int64_t taps = countTaps(axes);

  auto visit = [&](ValueRange steps, ValueRange soFar) {
    Values window = at, exists;
    Index own(b, 0);
    for (int64_t d : getActiveAxes(axes)) {
      const WindowAxis &axis = axes[d];
      int64_t whole = llvm::divideFloorSigned(axis.low, axis.stride);
      Index last =
          (Index(b, at[d]) + llvm::mod(axis.low, axis.stride)) / axis.stride;
      window[d] = last + (whole - overlaps[d] + 1) + steps[d];
      exists.push_back(Index(b, window[d]).isWithin(windows[d]));
      Index within =
          Index(b, at[d]) + axis.low - Index(b, window[d]) * axis.stride;
      if (axis.size % axis.stride != 0)
        exists.push_back(within.isBelow(axis.size));
      own = own * axis.size + within;
    }
    auto receive = [&] {
      Values sent = read(window);
      Value isChosen = arith::CmpIOp::create(
          b, arith::CmpIPredicate::eq, sent[0],
          b.createOrFold<arith::IndexCastOp>(sent[0].getType(), Value(own)));
      // A type that is too narrow to number the whole window names its start.
      if (unsigned width = sent[0].getType().getIntOrFloatBitWidth();
          !llvm::isUIntN(width, taps - 1))
        isChosen = buildAll(b, {isChosen, own.isBelow(int64_t{1} << width)});
      return buildSelect(
          b, isChosen,
          inlineCopy(b, op.getCombiner().front(), {soFar[0], sent[1]}), soFar);
    };
    return buildWhen(b, exists, receive, soFar);
  };
  return buildLoopNest(b, overlaps, buildExtracts(b, op.getDest(), at),
                       visit)[0];
}

/// A core takes a band of whole rows, which stays in its cache between the
/// filling and the scattering.
static SmallVector<int64_t> chooseBand(sched::ScatterOp op,
                                       sched::TargetAttr target) {
  // The windows at the ends of a band are visited twice.
  constexpr int64_t fewestWindows = 6;
  ArrayRef<int64_t> shape = getShape(op);
  size_t d = op.getFirstAxis();
  int64_t rows =
      std::max(target.getScratchBytes() / 2 / getPitch(shape, d) /
                   getElementBytes(getElementTypeOrSelf(op.getType())),
               fewestWindows * op.getAxes()[d].size);
  SmallVector<int64_t> tile(shape.size(), 1);
  tile[d] = ShapedType::isStatic(shape[d])
                ? llvm::divideCeilSigned(shape[d],
                                         std::max<int64_t>(shape[d] / rows, 1))
                : rows;
  return tile;
}

/// A block takes what its scratch can hold the windows of.
static std::optional<SmallVector<int64_t>> chooseBox(sched::ScatterOp op,
                                                     sched::TargetAttr target) {
  // Enough to repay the staging of the windows, and still leave many blocks.
  constexpr int64_t resultsOfThread = 16;
  SmallVector<WindowAxis> axes = op.getAxes();
  SmallVector<int64_t> tile(getShape(op));
  llvm::replace(tile, ShapedType::kDynamic, typicalExtent);
  int64_t bytes = getElementBytes(getElementTypeOrSelf(op.getType()));
  auto countWindows = [&](ArrayRef<int64_t> sizes) {
    double count = 1;
    for (auto [axis, size, all] :
         llvm::zip(axes, sizes, getShape(op.getSource())))
      count *= std::min<uint64_t>(countWindowsOver(axis, size), all);
    return count;
  };
  auto countResults = [](ArrayRef<int64_t> sizes) {
    return llvm::product_of(sizes, 1.0);
  };
  // Each table is rounded up to a whole vector.
  int64_t room =
      (target.getScratchBytes() - 2 * target.getVectorBytes()) /
      (bytes + getElementBytes(getElementTypeOrSelf(op.getChoices())));
  while (countWindows(tile) > room ||
         countResults(tile) > resultsOfThread * target.getTileThreads()) {
    std::optional<SmallVector<int64_t>> best;
    double leastCost = 0;
    for (size_t d : llvm::seq(tile.size())) {
      SmallVector<int64_t> smaller = tile;
      smaller[d] = llvm::divideCeil(tile[d], 2);
      if (d + 1 == tile.size())
        smaller[d] = llvm::PowerOf2Ceil(smaller[d]);
      // A row that is shorter than a line wastes the rest of that, and any row
      // wastes a part of the lines at its ends.
      double run = smaller[d] * getPitch(getShape(op), d) * bytes;
      double cost = countWindows(smaller) / countResults(smaller) *
                    (1 + target.getLineBytes() / run / 4) *
                    std::max(target.getLineBytes() / run, 1.0);
      if (smaller != tile && (!best || cost < leastCost))
        std::tie(best, leastCost) = std::pair(smaller, cost);
    }
    if (!best)
      return std::nullopt;
    tile = *best;
  }
  return tile;
}

/// Whether a map is quicker than a core's scalar stores. It is where few
/// windows overlap, and all lanes of a vector lie under the same ones.
static bool prefersGathering(sched::ScatterOp op, sched::TargetAttr target) {
  constexpr double mostOverlaps = 4;
  SmallVector<WindowAxis> axes = op.getAxes();
  double overlaps = 1;
  for (const WindowAxis &axis : axes)
    overlaps *= countWindowsOver(axis, 1);
  int64_t lanes = target.getVectorBytes() /
                  getElementBytes(getElementTypeOrSelf(op.getType()));
  return overlaps <= mostOverlaps &&
         getPitch(getShape(op), getActiveAxes(axes).back()) >= 2 * lanes;
}

std::optional<SmallVector<int64_t>>
pane::chooseScatterTile(sched::ScatterOp op, sched::TargetAttr target) {
  // Longer windows and strides could overflow the arithmetic of a tile.
  constexpr int64_t longest = int64_t{1} << 24;
  if (op.getFirstAxis() == getShape(op).size() ||
      llvm::is_contained(getShape(op), 0) ||
      llvm::is_contained(getShape(op.getSource()), 0) ||
      llvm::any_of(op.getAxes(), [](const WindowAxis &axis) {
        return std::max(axis.size, axis.stride) > longest;
      }))
    return std::nullopt;
  if (!target.hasSerialTiles())
    return chooseBox(op, target);
  if (prefersGathering(op, target))
    return std::nullopt;
  return chooseBand(op, target);
}
