// Plans the ladder of ever longer folds that the doubling method climbs.

#include "Dialect/Schedule/Transforms/Ladder.h"
#include "Dialect/Schedule/Transforms/Monoid.h"
#include "Utils/Types.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::pane;

/// Taps at multiples of this load whole vectors, none across a cache line.
static constexpr int64_t alignedTap = 8;
/// The same for every chip, so that all of them bracket a float sum alike.
static constexpr int64_t vectorBytes = 32;

bool pane::needsElements(ArrayRef<Rung> ladder) {
  return llvm::any_of(ladder,
                      [](const Rung &rung) { return !rung.shortTaps.empty(); });
}

FoldCosts::FoldCosts(ReduceWindowOp window, bool inCpuTile)
    : isIdempotent(window->hasAttr(marks::idempotent)) {
  if (!inCpuTile)
    return;
  constexpr double instruction = 2.0 / 3, libraryCall = 100;
  double work = 0;
  for (Operation &op : window.getReducer().front().without_terminator())
    work += isa<math::MathDialect>(op.getDialect()) ? libraryCall : instruction;
  combine = std::max(work / window.getNumResults() - 1, 0.0);
  for (Value part : window.getInits())
    lanes = std::max(lanes, vectorBytes / getElementBytes(part.getType()));
}

double FoldCosts::get(const Rung &rung) const {
  constexpr double storeAndLoop = 2, misaligned = 0.3, latency = 1.5;
  // One register for each sweep leaves nothing to do while a combine runs.
  if (rung.sweptPiece)
    return getVanHerk() + latency * lanes / rung.sweptPiece;
  double cost = storeAndLoop +
                getCombines(rung.longTaps.size() + rung.shortTaps.size() - 1);
  for (int64_t tap : llvm::concat<const int64_t>(rung.longTaps, rung.shortTaps))
    cost += 1 + (tap % alignedTap != 0) * misaligned;
  return cost;
}

double FoldCosts::get(ArrayRef<Rung> ladder) const {
  double cost = 0;
  for (const Rung &rung : ladder)
    cost += get(rung);
  return cost;
}

/// The rung that makes `size` of `radix` equal pieces and a rest.
static Rung makeRung(int64_t size, int64_t radix, int64_t piece) {
  Rung rung{size, {}, {}};
  for (int64_t i : llvm::seq(radix))
    rung.longTaps.push_back(std::min(i * piece, size - piece));
  for (int64_t tap = radix * piece; tap < size; ++tap)
    rung.shortTaps.push_back(tap);
  return rung;
}

struct FoldCosts::Ladder {
  double cost = 0;
  SmallVector<Rung, 0> rungs;

  void keepCheaper(Ladder other) {
    if (rungs.empty() || other.cost < cost)
      *this = std::move(other);
  }
};

FoldCosts::Ladder FoldCosts::extend(Ladder ladder, Rung rung) const {
  ladder.cost += get(ladder.rungs.emplace_back(std::move(rung)));
  return ladder;
}

FoldCosts::Ladder
FoldCosts::findTapped(int64_t size, DenseMap<int64_t, Ladder> &known) const {
  constexpr int64_t maxRadix = 6;
  if (size == 1 || known.contains(size))
    return known.lookup(size);
  Ladder best;
  auto consider = [&](int64_t radix, int64_t piece) {
    best.keepCheaper(
        extend(findTapped(piece, known), makeRung(size, radix, piece)));
  };
  for (int64_t radix = 2; radix <= std::min(size, maxRadix); ++radix) {
    // Only an idempotent reducer may see an element in two pieces.
    int64_t piece = isIdempotent ? llvm::divideCeil(size, radix) : size / radix;
    consider(radix, piece);
    int64_t aligned = llvm::alignTo(piece, alignedTap);
    if (isIdempotent && (radix - 1) * aligned < size)
      consider(radix, aligned);
  }
  if (size == lanes && size <= alignedTap)
    consider(size, 1);
  return known[size] = best;
}

SmallVector<Rung> FoldCosts::planLadder(int64_t size) const {
  DenseMap<int64_t, Ladder> known;
  Ladder best = findTapped(size, known);
  for (int64_t piece : {lanes, 2 * lanes}) {
    if (piece < 2 || size < 3 * piece)
      continue;
    int64_t length = size / piece * piece;
    Ladder swept = extend(findTapped(piece, known), {length, {}, {}, piece});
    int64_t radix = isIdempotent && length < size ? 2 : 1;
    best.keepCheaper(extend(swept, makeRung(size, radix, length)));
  }
  return llvm::to_vector(best.rungs);
}
