// The cost model that chooses a tile for a window.

#include "TileSizes.h"
#include "Dialect/Pane/Transforms/Fusion.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

#include <cmath>

using namespace mlir;
using namespace mlir::pane;

/// Aligning its rows makes a table at most this many times as large.
static constexpr double alignmentGrowth = 1.16;

bool pane::stagesInput(const Chain &chain, sched::TargetAttr target) {
  const Chain::Step &first = chain.steps.front();
  auto producer = chain.inputs.front().getDefiningOp<linalg::GenericOp>();
  if (first.method == sched::Method::Doubling ||
      (producer && !isCheap(producer)))
    return true;
  // Each tap would repeat the work at an edge, and its code.
  constexpr int64_t mostTapsAtEdge = 3;
  int64_t taps = 1;
  for (size_t d : first.axes)
    taps *= first.method == sched::Method::Direct ? chain.axes[d].size : 2;
  if (producer && taps > mostTapsAtEdge && branchesAlongLanes(producer))
    return true;
  return llvm::any_of(first.axes, [&](size_t d) {
    const WindowAxis &axis = chain.axes[d];
    // Channels fill a sector only if the halo stays out of shared memory.
    bool walksChannels =
        first.method == sched::Method::VanHerk && chain.axes.back().size == 1;
    if (target.paysToStage(1.0 * axis.size / axis.stride) && !walksChannels)
      return true;
    return isLaneAxis(chain.inputShape, d) &&
           (chain.getPadding(d).any() ||
            first.method == sched::Method::VanHerk);
  });
}

bool pane::goesByRows(const Chain &chain, sched::TargetAttr target) {
  // In a shorter row, a stage is over before its loop has paid for itself.
  constexpr int64_t shortestRow = 256;
  const Chain::Step &outermost = chain.steps[chain.getOutermostStep()];
  return target.hasCache() && chain.steps.size() > 1 &&
         (&outermost != chain.steps.begin() ||
          outermost.method != sched::Method::Direct) &&
         getPitch(chain.resultShape, outermost.axes.front()) >= shortestRow;
}

namespace {

struct Estimate {
  /// In loads for each result.
  double cost;
  double scratchBytes;
};

class CostModel {
public:
  CostModel(const Chain &chain, sched::TargetAttr target)
      : chain(chain), target(target),
        costs(chain.window, target.hasSerialTiles()),
        isStaged(stagesInput(chain, target)), inputShape(chain.inputShape),
        resultShape(chain.resultShape) {
    assumeSizes();
    for (auto [i, part] : llvm::enumerate(chain.identity))
      if (!chain.isConstant(i)) {
        stateBytes += getElementBytes(part.getType());
        elementBytes = std::max(elementBytes, getElementBytes(part.getType()));
      }
    tables = chain.steps.size() - 1 + isStaged;
    bool keepsElements = false;
    for (const Chain::Step &step : chain.steps) {
      if (step.method == sched::Method::VanHerk) {
        tables = std::max<int64_t>(tables, 1) + 1;
        keepsElements |= chain.axes[step.axes[0]].stride > 1;
      } else if (step.method == sched::Method::Doubling) {
        tables += step.levels.size() - 1;
        keepsElements |= needsElements(step.levels);
      }
    }
    // A step needs its source and its target, and perhaps one table more.
    tables = std::min<int64_t>(tables, 2 + keepsElements);
    if (goesByRows(chain, target) && chain.getOutermostStep() == 0 && !isStaged)
      tables = 1;
    runCost = getRunCost();
  }

  ArrayRef<int64_t> getResultShape() const { return resultShape; }

  Estimate estimate(ArrayRef<int64_t> tile) const {
    SmallVector<double> extents;
    double padded = 1, results = 1, tiles = 1;
    for (auto [d, axis] : llvm::enumerate(chain.axes)) {
      int64_t length = axis.getReach(tile[d]);
      padded *= length;
      extents.push_back(std::min(length, inputShape[d]));
      results *= resultShape[d];
      tiles *= llvm::divideCeil(resultShape[d], tile[d]);
    }
    double inputs = countInputs(tile, extents), largest = isStaged ? padded : 0;
    double runBytes = getRunBytes(extents);
    // Short runs waste cache lines, and are over before a prefetcher starts.
    double work = inputs * (fetchCost + runCost / runBytes);
    for (const Chain::Step &step : chain.steps) {
      work += estimateStep(step, tile, extents) + stageOverhead;
      for (size_t d : step.axes) {
        const WindowAxis &axis = chain.axes[d];
        padded /= axis.getReach(tile[d]);
        if (step.method == sched::Method::VanHerk)
          largest = std::max(largest, padded * tile[d] * axis.stride);
        padded *= tile[d];
      }
      largest = std::max(largest, padded);
    }
    if (!target.hasCache() && runBytes < target.getLineBytes())
      work *= partialLinePenalty;
    if (isLoneWalk() && walksChannels())
      work *= getWalkExcess(tile.back());
    double bytes = largest * stateBytes * tables * alignmentGrowth;
    // With few tiles, workers would be idle.
    double imbalance = 1 + target.getWorkers() / tiles;
    return {work * tiles / results * getCacheFactor(bytes) * imbalance, bytes};
  }

  /// The next smaller size for dimension `d`, or the same if there is none.
  int64_t shrink(size_t d, int64_t size) const {
    int64_t whole = resultShape[d];
    int64_t pitchBytes = getPitch(resultShape, d) * elementBytes;
    // Tiles start at whole lines, which a cache fetches in pairs, and at whole
    // blocks of van Herk's method.
    int64_t fetched = target.getLineBytes() * (target.hasCache() ? 2 : 1);
    int64_t unit = std::max<int64_t>(fetched / pitchBytes, 1);
    for (const Chain::Step &step : chain.steps)
      if (step.method == sched::Method::VanHerk &&
          step.axes[0] == static_cast<int64_t>(d))
        unit =
            llvm::divideCeil(chain.axes[d].getSpan() - 1, chain.axes[d].stride);
    if (size <= unit)
      return llvm::divideCeil(size, 2);
    // A third more tiles, of about equal sizes.
    int64_t count = llvm::divideCeil(whole, size);
    int64_t smaller =
        llvm::divideCeil(whole, count + llvm::divideCeil(count, 3));
    return std::min<int64_t>(llvm::alignTo(smaller, unit),
                             (size - 1) / unit * unit);
  }

private:
  /// In loads from scratch: an element from memory, and the start of a stage.
  static constexpr double fetchCost = 4, stageOverhead = 1024;
  /// Without a cache, the rest of a line is lost, so shorter runs are a last
  /// resort.
  static constexpr double partialLinePenalty = 16;

  /// Plans for a tensor that is too large for any cache, and whose `?` are all
  /// alike. A smaller one merely ends within its last tile.
  void assumeSizes() {
    // A tile that covered a short axis would seem to have no halo there.
    constexpr double elements = 1 << 24, shortest = 512;
    constexpr double fewestWindows = 16, fewestSpans = 4;
    double known = 1, unknowns = 0;
    for (int64_t size : inputShape)
      if (ShapedType::isStatic(size))
        known *= size;
      else
        ++unknowns;
    for (auto [axis, size, windows] :
         llvm::zip_equal(chain.axes, inputShape, resultShape))
      if (ShapedType::isDynamic(size)) {
        double typical = std::round(std::pow(elements / known, 1 / unknowns));
        windows = std::max(
            std::max({typical, shortest, fewestSpans * axis.getSpan()}) /
                axis.stride,
            fewestWindows);
        size = axis.getReach(windows);
      }
  }

  /// The length of a run of input, in bytes, at which starting it adds one load
  /// to each element.
  double getRunCost() const {
    // On a GPU, a few channels already fill what memory sends at once.
    if (!target.hasCache())
      return walksChannels() ? 128 : 2048;
    // A walk prefetches into the next tile, so it needs no long rows.
    if (isLoneWalk())
      return 2048;
    // Tiles of few channels have no halo between them.
    return walksChannels() ? 1024 : 8192;
  }

  /// Whether a core only walks down the columns of the input itself.
  bool isLoneWalk() const {
    return target.hasSerialTiles() && chain.steps.size() == 1 && !isStaged;
  }

  /// Whether van Herk's method reads the input itself, with lanes along axes
  /// that have no window.
  bool walksChannels() const {
    return !isStaged && chain.steps[0].method == sched::Method::VanHerk &&
           !isLaneAxis(chain.inputShape, getActiveAxes(chain.axes).back());
  }

  /// The work of a row of tiles that are `width` wide, over the least possible.
  /// A walk takes a strip of columns. A tile's last strip overlaps the one
  /// before, and a last tile that is narrower than a strip is scalar code.
  double getWalkExcess(int64_t width) const {
    int64_t lanes = llvm::divideCeil(target.getVectorBytes(), elementBytes);
    int64_t widest = sched::TargetAttr::walkRegisters * lanes /
                     llvm::bit_ceil(chain.identity.size());
    int64_t strip =
        llvm::bit_floor<uint64_t>(std::clamp<int64_t>(widest, 1, width));
    auto countColumns = [&](int64_t size) -> double {
      return size < strip ? size * lanes : llvm::alignTo(size, strip);
    };
    int64_t whole = resultShape.back();
    if (ShapedType::isDynamic(chain.resultShape.back()))
      return countColumns(width) / width;
    int64_t fullTiles = whole / width, rest = whole % width;
    return (fullTiles * countColumns(width) + countColumns(rest)) / whole;
  }

  /// The elements that a tile, which covers `extents`, fetches from memory.
  double countInputs(ArrayRef<int64_t> tile, ArrayRef<double> extents) const {
    // Van Herk's method reads a block twice. A longer one than this leaves the
    // cache in between, so a taller tile saves no reads.
    constexpr int64_t longestCachedBlock = 32;
    size_t d = chain.steps[0].axes[0];
    const WindowAxis &axis = chain.axes[d];
    if (!isLoneWalk() || axis.size <= longestCachedBlock)
      return llvm::product_of(extents);
    int64_t starts = tile[d] * axis.stride;
    double rows = starts + std::max(starts, axis.getSpan() - 1);
    return llvm::product_of(extents) * (rows / extents[d]);
  }

  /// The contiguous bytes of input in a tile that covers `extents`.
  double getRunBytes(ArrayRef<double> extents) const {
    double run = elementBytes;
    for (auto [extent, size] :
         llvm::reverse(llvm::zip_equal(extents, inputShape))) {
      run *= extent;
      if (extent != size)
        break;
    }
    return run;
  }

  /// How much slower a tile runs with `bytes` of scratch. Each doubling beyond
  /// a level of the memory adds a share.
  double getCacheFactor(double bytes) const {
    auto getDoublings = [&](double size) {
      return std::log2(std::max(bytes / size, 1.0));
    };
    double scratch = target.getScratchBytes();
    if (!target.hasCache()) {
      // Smaller tiles run side by side, and hide each other's waits.
      constexpr double tilesAtOnce = 4, perFewerTiles = 0.05;
      return 1 + getDoublings(scratch) +
             perFewerTiles * getDoublings(scratch / tilesAtOnce);
    }
    // A miss costs little while a further cache serves it, and more from
    // memory. A core's share of the last cache is several times its second.
    constexpr double perCacheMiss = 0.08, perMemoryAccess = 0.2;
    double lastCache = 8 * scratch;
    return 1 + perCacheMiss * getDoublings(target.getCacheBytes()) +
           perCacheMiss * getDoublings(scratch) +
           perMemoryAccess * getDoublings(lastCache);
  }

  /// The loads of one step, which also reduces its axes in `extents`.
  double estimateStep(const Chain::Step &step, ArrayRef<int64_t> tile,
                      MutableArrayRef<double> extents) const {
    // The share of the halo that an average level covers; later ones need less.
    constexpr double haloOfLevel = 0.75;
    double alongAxes = 1;
    for (size_t d : step.axes) {
      const WindowAxis &axis = chain.axes[d];
      double dense = (tile[d] - 1) * axis.stride + 1;
      double block = axis.getSpan() - 1;
      if (step.method == sched::Method::Direct)
        alongAxes *= tile[d] * axis.size;
      else if (step.method == sched::Method::Doubling)
        alongAxes = (dense + haloOfLevel * block) * costs.get(step.levels);
      else
        alongAxes =
            costs.getVanHerk() / 2 * (dense + std::ceil(dense / block) * block);
      extents[d] = 1;
    }
    double lines = llvm::product_of(extents);
    for (size_t d : step.axes)
      extents[d] = tile[d];
    return lines * alongAxes;
  }

  const Chain &chain;
  sched::TargetAttr target;
  FoldCosts costs;
  bool isStaged;
  SmallVector<int64_t> inputShape, resultShape;
  int64_t stateBytes = 0, elementBytes = 1, tables;
  double runCost;
};

} // namespace

/// The leading dimensions along which a tile's results would share no work.
/// Single rows then also keep a CPU's loads and stores close together in time.
static size_t countUnsharedAxes(const Chain &chain, sched::TargetAttr target) {
  constexpr int64_t shortestRow = 32;
  ArrayRef<Chain::Step> steps = chain.steps;
  if (target.hasSerialTiles() && steps.size() > 1 &&
      steps[0].method == sched::Method::Direct && !stagesInput(chain, target))
    steps = steps.drop_front();
  size_t count = chain.axes.size() - 1;
  for (const Chain::Step &step : steps)
    count = std::min<size_t>(count, step.axes.front());
  while (count > 0 && getPitch(chain.resultShape, count - 1) < shortestRow)
    --count;
  return count;
}

/// Starts from one tile, and keeps shrinking the dimension that hurts least.
std::optional<SmallVector<int64_t>> pane::chooseTile(const Chain &chain,
                                                     sched::TargetAttr target) {
  CostModel model(chain, target);

  // A large table's rows and slack may grow it beyond the estimate.
  double limit = target.getMaxScratchBytes() / (target.hasCache() ? 2.0 : 1.0);
  std::optional<SmallVector<int64_t>> best;
  size_t firstAxis = countUnsharedAxes(chain, target);
  double bestCost = std::numeric_limits<double>::infinity();
  for (SmallVector<int64_t> tile(model.getResultShape()); !tile.empty();) {
    Estimate current = model.estimate(tile);
    bool isFlat =
        !target.hasSerialTiles() ||
        ShapedType::getNumElements(ArrayRef(tile).take_front(firstAxis)) == 1;
    if (isFlat && current.scratchBytes <= limit && current.cost < bestCost) {
      best = tile;
      bestCost = current.cost;
    }
    SmallVector<int64_t> next;
    double leastHarm = std::numeric_limits<double>::infinity();
    for (size_t d : llvm::seq(tile.size())) {
      SmallVector<int64_t> smaller = tile;
      smaller[d] = model.shrink(d, tile[d]);
      if (smaller == tile)
        continue;

      if (d < firstAxis) {
        next = smaller;
        break;
      }
      double harm = std::log(model.estimate(smaller).cost / current.cost) /
                    std::log(1.0 * tile[d] / smaller[d]);
      if (harm < leastHarm || next.empty()) {
        next = smaller;
        leastHarm = harm;
      }
    }
    tile = next;
  }
  return best;
}
