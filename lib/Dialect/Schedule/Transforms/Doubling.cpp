// Plans the sparse table of the doubling method: levels of ever longer folds.

#include "Dialect/Schedule/Transforms/Doubling.h"
#include "Utils/Types.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::pane;

/// Taps at multiples of this load whole vectors, none across a cache line.
static constexpr int64_t alignedTap = 8;
/// The same for every chip, so that all of them bracket a float sum alike.
static constexpr int64_t vectorBytes = 32;

bool pane::needsElements(ArrayRef<Level> levels) {
  return llvm::any_of(
      levels, [](const Level &level) { return !level.shortTaps.empty(); });
}

FoldCosts::FoldCosts(sched::WindowOp window, bool inSerialTile)
    : isIdempotent(window.getIdempotent()) {
  if (!inSerialTile)
    return;
  // In loads. As much work as one load hides behind the load of an operand.
  constexpr double instruction = 2.0 / 3, libraryCall = 100;
  double work = 0;
  for (Operation &op : window.getReducer().front().without_terminator())
    work += isa<math::MathDialect>(op.getDialect()) ? libraryCall : instruction;
  combine = std::max(work / window.getNumResults() - 1, 0.0);
  for (Value part : window.getInits())
    lanes = std::max(lanes, vectorBytes / getElementBytes(part.getType()));
}

double FoldCosts::get(const Level &level) const {
  // One register for each block leaves nothing to do while a combine runs.
  constexpr double latency = 1.5;
  // The instructions of a long combine also wait for each other.
  constexpr double slowness = 8;
  if (level.vanHerkPiece)
    return getVanHerk() +
           (latency + slowness * combine) * lanes / level.vanHerkPiece;
  double cost =
      table + getCombines(level.longTaps.size() + level.shortTaps.size() - 1);
  for (int64_t tap :
       llvm::concat<const int64_t>(level.longTaps, level.shortTaps))
    cost += 1 + (tap % alignedTap != 0) * misaligned;
  return cost;
}

double FoldCosts::get(ArrayRef<Level> levels) const {
  double cost = 0;
  for (const Level &level : levels)
    cost += get(level);
  return cost;
}

/// The level that makes `size` of folds of `piece` elements. Only an idempotent
/// reducer may see an element in two of them; others take the rest singly.
static Level makeLevel(int64_t size, int64_t piece, bool isIdempotent) {
  Level level{size, {}, {}};
  int64_t pieces = isIdempotent ? llvm::divideCeil(size, piece) : size / piece;
  for (int64_t i : llvm::seq(pieces))
    level.longTaps.push_back(std::min(i * piece, size - piece));
  for (int64_t tap = pieces * piece; tap < size; ++tap)
    level.shortTaps.push_back(tap);
  return level;
}

SmallVector<Level> pane::readLevels(sched::StepAttr step, bool isIdempotent) {
  SmallVector<Level> levels;
  for (int64_t size : step.getLevels()) {
    int64_t piece = levels.empty() ? 1 : levels.back().length;
    levels.push_back(size == step.getVanHerkLevel()
                         ? Level{size, {}, {}, piece}
                         : makeLevel(size, piece, isIdempotent));
  }
  // Van Herk's method fills a table, so a level of one tap reads the results.
  if (!levels.empty() && levels.back().vanHerkPiece)
    levels.push_back(
        makeLevel(levels.back().length, levels.back().length, isIdempotent));
  return levels;
}

struct FoldCosts::Plan {
  double cost = 0;
  SmallVector<Level, 0> levels;

  void keepCheaper(Plan other) {
    if (levels.empty() || other.cost < cost)
      *this = std::move(other);
  }
};

FoldCosts::Plan FoldCosts::extend(Plan plan, Level level) const {
  plan.cost += get(plan.levels.emplace_back(std::move(level)));
  return plan;
}

FoldCosts::Plan FoldCosts::findTapped(int64_t size,
                                      DenseMap<int64_t, Plan> &known) const {
  // The most pieces that one level joins, which bounds the search.
  constexpr int64_t maxRadix = 6;
  if (size == 1 || known.contains(size))
    return known.lookup(size);
  Plan best;
  auto consider = [&](int64_t piece) {
    best.keepCheaper(
        extend(findTapped(piece, known), makeLevel(size, piece, isIdempotent)));
  };
  for (int64_t radix = 2; radix <= std::min(size, maxRadix); ++radix) {
    int64_t piece = isIdempotent ? llvm::divideCeil(size, radix) : size / radix;
    consider(piece);
    int64_t aligned = llvm::alignTo(piece, alignedTap);
    if (isIdempotent && (radix - 1) * aligned < size)
      consider(aligned);
  }
  if (size == lanes && size <= alignedTap)
    consider(1);
  return known[size] = best;
}

SmallVector<Level> FoldCosts::planLevels(int64_t size) const {
  DenseMap<int64_t, Plan> known;
  Plan best = findTapped(size, known);
  for (int64_t piece : {lanes, 2 * lanes}) {
    if (piece < 2 || size < 3 * piece)
      continue;
    int64_t length = size / piece * piece;
    Plan joined = extend(findTapped(piece, known), {length, {}, {}, piece});
    best.keepCheaper(extend(joined, makeLevel(size, length, isIdempotent)));
  }
  return llvm::to_vector(best.levels);
}
