// The cost model that chooses a tile for a chain of windows.

#include "Dialect/Pane/Transforms/Fusion.h"
#include "Scratch.h"

#include <cmath>

using namespace mlir;
using namespace mlir::pane;

/// The most scratch that a CPU thread takes.
static constexpr double maxCpuScratch = 64 << 20;
static constexpr double firstLevelCache = 28 << 10;

bool pane::stagesInput(const Chain &chain, Machine machine) {
  const Chain::Step &first = chain.steps.front();
  auto producer = chain.inputs.front().getDefiningOp<linalg::GenericOp>();
  if (first.method == Method::Doubling || (producer && !isCheap(producer)))
    return true;
  return llvm::any_of(first.axes, [&](size_t d) {
    const WindowAxis &axis = chain.axes[d];
    // Channels fill a sector only if the halo stays out of shared memory.
    bool walksChannels =
        first.method == Method::VanHerk && chain.axes.back().size == 1;
    if (machine.isGpu && 2 * axis.size > 3 * axis.stride && !walksChannels)
      return true;
    return isLaneAxis(chain.inputShape, d) &&
           (chain.getPadding(d).any() || first.method == Method::VanHerk);
  });
}

std::optional<size_t> pane::findColumnStep(const Chain &chain,
                                           Machine machine) {
  constexpr int64_t shortestRow = 256;
  const Chain::Step *outermost = llvm::min_element(
      chain.steps, [](const Chain::Step &x, const Chain::Step &y) {
        return x.axes.front() < y.axes.front();
      });
  size_t index = outermost - chain.steps.begin();
  if (machine.isGpu || chain.steps.size() == 1 ||
      (index == 0 && outermost->method == Method::Direct) ||
      getPitch(chain.resultShape, outermost->axes.front()) < shortestRow)
    return std::nullopt;
  return index;
}

namespace {

struct Estimate {
  /// In loads for each result.
  double cost;
  double scratchBytes;
};

class CostModel {
public:
  CostModel(const Chain &chain, Machine machine)
      : chain(chain), machine(machine),
        costs(chain.steps.front().op, !machine.isGpu),
        isStaged(stagesInput(chain, machine)) {
    for (auto [i, part] : llvm::enumerate(chain.identity))
      if (!chain.isConstant(i)) {
        stateBytes += getElementBytes(part.getType());
        elementBytes = std::max(elementBytes, getElementBytes(part.getType()));
      }
    tables = chain.steps.size() - 1 + isStaged;
    bool keepsElements = false;
    for (const Chain::Step &step : chain.steps) {
      if (step.method == Method::VanHerk) {
        tables = std::max<int64_t>(tables, 1) + 1;
        keepsElements |= chain.axes[step.axes[0]].stride > 1;
      } else if (step.method == Method::Doubling) {
        tables += step.ladder.size() - 1;
        keepsElements |= needsElements(step.ladder);
      }
    }
    // A step needs its source and its target, and perhaps one table more.
    tables = std::min<int64_t>(tables, 2 + keepsElements);
    if (findColumnStep(chain, machine) == 0u && !isStaged)
      tables = 1;
    // A lone walk prefetches into the next tile, so it needs no long rows.
    runCost = machine.isGpu || isLoneWalk() ? 2048 : 8192;
  }

  Estimate estimate(ArrayRef<int64_t> tile) const {
    SmallVector<double> extents;
    double padded = 1, results = 1, tiles = 1;
    for (auto [d, axis] : llvm::enumerate(chain.axes)) {
      int64_t length = axis.getReach(tile[d]);
      padded *= length;
      extents.push_back(std::min(length, chain.inputShape[d]));
      results *= chain.resultShape[d];
      tiles *= llvm::divideCeil(chain.resultShape[d], tile[d]);
    }
    double inputs = countInputs(tile, extents), largest = isStaged ? padded : 0;
    double runBytes = getRunBytes(extents);
    // Short runs waste cache lines, and are over before a prefetcher starts.
    double work = inputs * (4 + runCost / runBytes);
    for (const Chain::Step &step : chain.steps) {
      work += estimateStep(step, tile, extents) + stageOverhead;
      for (size_t d : step.axes) {
        const WindowAxis &axis = chain.axes[d];
        padded /= axis.getReach(tile[d]);
        if (step.method == Method::VanHerk)
          largest = std::max(largest, padded * tile[d] * axis.stride);
        padded *= tile[d];
      }
      largest = std::max(largest, padded);
    }
    if (machine.isGpu && runBytes < sectorBytes)
      work *= 16;
    double bytes = largest * stateBytes * tables * Scratch::maxGrowth;
    double wantedTiles = machine.isGpu ? 64 : 2;
    return {work * tiles / results * getCacheFactor(bytes) *
                (1 + wantedTiles / tiles),
            bytes};
  }

  /// The next smaller size for dimension `d`, or the same if there is none.
  int64_t shrink(size_t d, int64_t size) const {
    int64_t whole = chain.resultShape[d];
    int64_t pitchBytes = getPitch(chain.resultShape, d) * elementBytes;
    // Tiles start at whole vectors, and at whole blocks of van Herk's method.
    int64_t unit =
        std::max<int64_t>((machine.isGpu ? 32 : 128) / pitchBytes, 1);
    for (const Chain::Step &step : chain.steps)
      if (step.method == Method::VanHerk && step.axes[0] == d)
        unit =
            llvm::divideCeil(chain.axes[d].getSpan() - 1, chain.axes[d].stride);
    if (size <= unit)
      return llvm::divideCeil(size, 2);
    int64_t count = llvm::divideCeil(whole, size);
    int64_t smaller =
        llvm::divideCeil(whole, count + llvm::divideCeil(count, 3));
    return std::min<int64_t>(llvm::alignTo(smaller, unit),
                             (size - 1) / unit * unit);
  }

private:
  static constexpr double stageOverhead = 1024, sectorBytes = 32;

  bool isLoneWalk() const {
    return !machine.isGpu && chain.steps.size() == 1 && !isStaged;
  }

  static double getProduct(ArrayRef<double> extents) {
    return std::accumulate(extents.begin(), extents.end(), 1.0,
                           std::multiplies());
  }

  /// The elements that a tile, which covers `extents`, fetches from memory.
  double countInputs(ArrayRef<int64_t> tile, ArrayRef<double> extents) const {
    // Van Herk's method reads a block twice. A longer one than this leaves the
    // cache in between, so a taller tile saves no reads.
    constexpr int64_t longestCachedBlock = 32;
    size_t d = chain.steps[0].axes[0];
    const WindowAxis &axis = chain.axes[d];
    if (!isLoneWalk() || axis.size <= longestCachedBlock)
      return getProduct(extents);
    int64_t starts = tile[d] * axis.stride;
    double rows = starts + std::max(starts, axis.getSpan() - 1);
    return getProduct(extents) * (rows / extents[d]);
  }

  double getRunBytes(ArrayRef<double> extents) const {
    double run = elementBytes;
    for (auto [extent, size] :
         llvm::reverse(llvm::zip_equal(extents, chain.inputShape))) {
      run *= extent;
      if (extent != size)
        break;
    }
    return run;
  }

  double getCacheFactor(double bytes) const {
    auto getDoublings = [&](double size) {
      return std::log2(std::max(bytes / size, 1.0));
    };
    if (machine.isGpu)
      return 1 + getDoublings(machine.scratchBytes) +
             0.05 * getDoublings(machine.scratchBytes / 4.0);
    return 1 + 0.08 * getDoublings(firstLevelCache) +
           0.08 * getDoublings(machine.scratchBytes) +
           0.2 * getDoublings(8.0 * machine.scratchBytes);
  }

  /// The loads of one step, which also reduces its axes in `extents`.
  double estimateStep(const Chain::Step &step, ArrayRef<int64_t> tile,
                      MutableArrayRef<double> extents) const {
    double alongAxes = 1;
    for (size_t d : step.axes) {
      const WindowAxis &axis = chain.axes[d];
      double dense = (tile[d] - 1) * axis.stride + 1;
      double block = axis.getSpan() - 1;
      if (step.method == Method::Direct)
        alongAxes *= tile[d] * axis.size;
      else if (step.method == Method::Doubling)
        alongAxes = (dense + 0.75 * block) * costs.get(step.ladder);
      else
        alongAxes =
            costs.getVanHerk() / 2 * (dense + std::ceil(dense / block) * block);
      extents[d] = 1;
    }
    double lines = getProduct(extents);
    for (size_t d : step.axes)
      extents[d] = tile[d];
    return lines * alongAxes;
  }

  const Chain &chain;
  Machine machine;
  FoldCosts costs;
  bool isStaged;
  int64_t stateBytes = 0, elementBytes = 1, tables;
  double runCost;
};

} // namespace

/// The leading dimensions along which a tile's results would share no work.
/// Single rows then also keep a CPU's loads and stores close together in time.
static size_t countUnsharedAxes(const Chain &chain, Machine machine) {
  constexpr int64_t shortestRow = 32;
  ArrayRef<Chain::Step> steps = chain.steps;
  if (!machine.isGpu && steps.size() > 1 && steps[0].method == Method::Direct &&
      !stagesInput(chain, machine))
    steps = steps.drop_front();
  size_t count = chain.axes.size() - 1;
  for (const Chain::Step &step : steps)
    count = std::min(count, step.axes.front());
  while (count > 0 && getPitch(chain.resultShape, count - 1) < shortestRow)
    --count;
  return count;
}

/// Starts from one tile, and keeps shrinking the dimension that hurts least.
std::optional<SmallVector<int64_t>> pane::chooseTile(const Chain &chain,
                                                     Machine machine) {
  CostModel model(chain, machine);

  double limit = machine.isGpu ? machine.scratchBytes : maxCpuScratch;
  std::optional<SmallVector<int64_t>> best;
  size_t firstAxis = countUnsharedAxes(chain, machine);
  double bestCost = std::numeric_limits<double>::infinity();
  for (SmallVector<int64_t> tile(chain.resultShape); !tile.empty();) {
    Estimate current = model.estimate(tile);
    bool isFlat =
        machine.isGpu ||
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
