// Windows of one step as plain linalg, which needs no tile.

#include "WithoutScratch.h"
#include "Dialect/Pane/Utils/Extents.h"
#include "Support/Limits.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::pane;

/// Whether a branch around a load is better than a clamp and a select.
static bool readsInBranches(const Chain &chain, sched::TargetAttr target) {
  return target.lanesCanDiverge() ||
         llvm::any_of(chain.steps.front().axes, [&](size_t d) {
           return isLaneAxis(chain.inputShape, d);
         });
}

/// Reads at positions that count from the start of the first window.
static Reader readInput(ImplicitLocOpBuilder &b, const Chain &chain,
                        sched::TargetAttr target) {
  return [&b, &chain, target](Values at) {
    for (size_t d : chain.steps.front().axes)
      at[d] = Index(b, at[d]) - chain.axes[d].low;
    return chain.readPadded(b, at, readsInBranches(chain, target));
  };
}

/// The same through a `tensor.pad`, so that the access is affine.
static Reader readThroughPad(ImplicitLocOpBuilder &b, const Chain &chain) {
  SmallVector<OpFoldResult> lows, highs;
  for (auto [axis, size, windows] :
       llvm::zip_equal(chain.axes, chain.inputShape, chain.resultShape)) {
    int64_t overhang = axis.getReach(windows) - axis.low - size;
    lows.push_back(b.getIndexAttr(std::max<int64_t>(axis.low, 0)));
    highs.push_back(b.getIndexAttr(std::max<int64_t>(overhang, 0)));
  }
  Values padded;
  for (auto [input, identity] : llvm::zip_equal(chain.inputs, chain.identity))
    padded.push_back(
        tensor::PadOp::create(b, Type(), input, lows, highs, identity));
  return [&b, &chain, padded](Values at) {
    for (auto [index, axis] : llvm::zip_equal(at, chain.axes))
      index = Index(b, index) + std::max<int64_t>(-axis.low, 0);
    return buildExtracts(b, padded, at);
  };
}

/// Repeating the edge takes only a clamp, and so beats a pad where it will do.
static bool needsPad(const Chain &chain, sched::TargetAttr target) {
  if (ShapedType::isDynamicShape(chain.inputShape))
    return false;
  bool isPadded = false, repeatsEdge = true;
  double elements = 1;
  for (auto [d, axis] : llvm::enumerate(chain.axes)) {
    bool passesEdge = chain.getPadding(d).any();
    isPadded |= passesEdge;
    repeatsEdge &= !passesEdge || chain.canRepeatEdge(d);
    elements *=
        std::max(axis.getReach(chain.resultShape[d]) + std::abs(axis.low),
                 chain.inputShape[d] + std::abs(axis.low));
  }
  // Windows may lie so far apart that the padded tensor could have no type.
  return isPadded && !chain.hasConstants() && elements <= maxExtent &&
         (!repeatsEdge || readsInBranches(chain, target));
}

Values pane::buildReduction(ImplicitLocOpBuilder &b, const Chain &chain,
                            sched::TargetAttr target) {
  const Chain::Step &step = chain.steps.front();
  Reader read = needsPad(chain, target) ? readThroughPad(b, chain)
                                        : readInput(b, chain, target);
  // As in linalg's own pools, an operand that is never read sizes the window.
  Value window = tensor::EmptyOp::create(
      b,
      llvm::map_to_vector(step.axes,
                          [&](size_t d) { return chain.axes[d].size; }),
      b.getI1Type());
  Values inits;
  for (Value identity : chain.identity) {
    Value empty =
        tensor::EmptyOp::create(b, chain.resultShape, identity.getType(),
                                chain.resultSizes.getValues());
    inits.push_back(linalg::FillOp::create(b, identity, empty).getResult(0));
  }

  size_t rank = chain.axes.size(), taps = step.axes.size();
  AffineMap loops = b.getMultiDimIdentityMap(rank + taps);
  SmallVector<AffineMap> maps = {loops.getMinorSubMap(taps)};
  maps.append(inits.size(), loops.getMajorSubMap(rank));
  SmallVector<utils::IteratorType> iterators(rank,
                                             utils::IteratorType::parallel);
  iterators.append(taps, utils::IteratorType::reduction);
  auto body = [&](OpBuilder &, Location, ValueRange arguments) {
    Values at;
    for (size_t d : llvm::seq(rank))
      at.push_back(linalg::IndexOp::create(b, d));
    at = chain.getStart(b, step, at);
    for (auto [tap, d] : llvm::enumerate(step.axes))
      at[d] =
          Index(b, at[d]) + Index(b, linalg::IndexOp::create(b, rank + tap)) *
                                chain.axes[d].windowDilation;
    Values pair = arguments.drop_front();
    pair.append(read(at));
    linalg::YieldOp::create(
        b, inlineCopy(b, chain.window->getRegion(0).front(), pair));
  };
  return linalg::GenericOp::create(b, ValueRange(inits).getTypes(), window,
                                   inits, maps, iterators, body)
      .getResults();
}

Values pane::buildLevelMaps(ImplicitLocOpBuilder &b, const Chain &chain,
                            sched::TargetAttr target) {
  const Chain::Step &step = chain.steps.front();
  size_t d = step.axes.front();
  const WindowAxis &axis = chain.axes[d];
  SmallVector<Level> levels = step.levels;
  // Van Herk's method is sequential, and so no map.
  if (levels.empty() || llvm::any_of(levels, std::mem_fn(&Level::vanHerkPiece)))
    levels =
        FoldCosts(chain.window, /*inSerialTile=*/false).planLevels(axis.size);
  Reader elements = readInput(b, chain, target), previous = elements;
  for (const Level &level : ArrayRef(levels).drop_back()) {
    Sizes shape = chain.resultSizes;
    WindowAxis piece = axis;
    piece.size = level.length;
    piece.stride = 1;
    shape[d] = chain.inputSizes[d].isStatic()
                   ? axis.getReach(chain.resultShape[d]) - piece.getSpan() + 1
                   : countWindows(piece, chain.inputSizes[d]);
    Values table = buildMap(b, shape, [&](ValueRange at) {
      // An empty input has no edge to repeat, but its padding still has levels.
      Values hasElements;
      if (!chain.inputSizes[d].isStatic())
        hasElements.push_back(Index(b, 0).isBelow(chain.inputSizes[d]));
      return buildWhen(
          b, hasElements,
          [&] { return chain.foldLevel(b, level, d, previous, elements, at); },
          chain.identity);
    });
    previous = [&b, table](ValueRange at) {
      return buildExtracts(b, table, at);
    };
  }
  return buildMap(b, chain.resultSizes, [&](ValueRange at) {
    return chain.foldLevel(b, levels.back(), d, previous, elements,
                           chain.getStart(b, step, at));
  });
}
