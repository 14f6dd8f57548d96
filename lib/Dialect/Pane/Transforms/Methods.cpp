// The ways to compute a window, and the geometry that they share.

#include "Dialect/Pane/Transforms/Methods.h"

using namespace mlir;
using namespace mlir::pane;

static constexpr StringLiteral methodMark = "pane.method";
static constexpr StringLiteral methodNames[] = {"direct", "doubling",
                                                "van-herk", "tree", "scan"};

StringRef pane::getName(Method method) {
  return methodNames[static_cast<size_t>(method)];
}

std::optional<Method> pane::parseMethod(StringRef name) {
  const auto *found = llvm::find(methodNames, name);
  if (found == std::end(methodNames))
    return std::nullopt;
  return static_cast<Method>(found - methodNames);
}

std::optional<Method> pane::getMethod(Operation *op) {
  auto name = op->getAttrOfType<StringAttr>(methodMark);
  return name && isa<ReduceWindowOp>(op) ? parseMethod(name) : std::nullopt;
}

void pane::setMethod(ReduceWindowOp window, Method method) {
  window->setAttr(methodMark,
                  StringAttr::get(window.getContext(), getName(method)));
}

SmallVector<size_t> pane::getActiveAxes(ReduceWindowOp window) {
  SmallVector<size_t> active;
  for (auto [d, axis] : llvm::enumerate(window.getAxes()))
    if (axis != WindowAxis())
      active.push_back(d);
  return active;
}

Padding pane::getPadding(const WindowAxis &axis, int64_t length,
                         int64_t windows) {
  return {axis.low > 0,
          (windows - 1) * axis.stride + axis.getSpan() - axis.low > length};
}

int64_t pane::getPitch(ArrayRef<int64_t> shape, size_t d) {
  return ShapedType::getNumElements(shape.drop_front(d + 1));
}

bool pane::isLaneAxis(ArrayRef<int64_t> shape, size_t d) {
  constexpr int64_t fewestLanes = 8;
  return getPitch(shape, d) < fewestLanes;
}

/// Taps at multiples of this load whole vectors, none across a cache line.
static constexpr int64_t alignedTap = 8;

double pane::getCost(const Rung &rung) {
  constexpr double storeAndLoop = 2, misaligned = 0.3;
  double cost = storeAndLoop;
  for (int64_t tap : llvm::concat<const int64_t>(rung.longTaps, rung.shortTaps))
    cost += 1 + (tap % alignedTap != 0) * misaligned;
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

namespace {
struct Ladder {
  double cost = 0;
  SmallVector<Rung, 0> rungs;
};
} // namespace

static Ladder findLadder(int64_t size, bool idempotent,
                         DenseMap<int64_t, Ladder> &cheapest) {
  constexpr int64_t maxRadix = 6;
  if (size == 1 || cheapest.contains(size))
    return cheapest.lookup(size);
  Ladder best{std::numeric_limits<double>::infinity(), {}};
  auto consider = [&](int64_t radix, int64_t piece) {
    Ladder ladder = findLadder(piece, idempotent, cheapest);
    ladder.cost +=
        getCost(ladder.rungs.emplace_back(makeRung(size, radix, piece)));
    if (ladder.cost < best.cost)
      best = std::move(ladder);
  };
  for (int64_t radix = 2; radix <= std::min(size, maxRadix); ++radix) {
    // Only an idempotent reducer may see an element in two pieces.
    int64_t piece = idempotent ? llvm::divideCeil(size, radix) : size / radix;
    consider(radix, piece);
    int64_t aligned = llvm::alignTo(piece, alignedTap);
    if (idempotent && (radix - 1) * aligned < size)
      consider(radix, aligned);
  }
  return cheapest[size] = best;
}

SmallVector<Rung> pane::planLadder(int64_t size, bool idempotent) {
  DenseMap<int64_t, Ladder> cheapest;
  return llvm::to_vector(findLadder(size, idempotent, cheapest).rungs);
}
