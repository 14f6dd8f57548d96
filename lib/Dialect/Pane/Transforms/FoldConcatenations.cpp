// Turns a concatenation of parts of one tensor into one read of that tensor.
//
//   concatenate(reverse(x[1:3]), x)   ->   map i: x[i < 2 ? 2 - i : i - 2]
//
// That is how borders and rolls are written, and such a map costs no copy.

#include "Analysis/Aliasing.h"
#include "Analysis/LinearForm.h"
#include "Dialect/Pane/PaneOps.h"
#include "Dialect/Pane/Transforms/Passes.h"
#include "Dialect/Pane/Utils/CoreBuilder.h"
#include "Dialect/Pane/Utils/Starts.h"
#include "Utils/MergeEqualOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/Matchers.h"

namespace mlir::pane {
#define GEN_PASS_DEF_FOLDCONCATENATIONS
#include "Dialect/Pane/Transforms/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;
using namespace mlir::pane;

/// Each part is a way that a vector may have to take.
static constexpr size_t mostParts = 4;
/// These bound the search: the tensors between a part and its source, and the
/// ops in a map among them.
static constexpr size_t longestTrail = 12, largestMovement = 128;

/// The tensor whose elements `map` only moves, or null.
static Value findMoved(linalg::GenericOp map) {
  Block &body = *map.getBody();
  if (!isCoreGeneric(map) || map.getNumResults() != 1 ||
      body.getOperations().size() > largestMovement)
    return nullptr;
  Value element = body.back().getOperand(0);
  bool onlyIndexes =
      llvm::all_of(body.without_terminator(), [&](Operation &op) {
        return &op == element.getDefiningOp() ||
               (isPure(&op) && op.getNumRegions() == 0 &&
                op.getNumResults() == 1 && !isa<tensor::ExtractOp>(op));
      });
  if (!onlyIndexes || element.getParentBlock() != &body)
    return nullptr;
  if (auto read = element.getDefiningOp<tensor::ExtractOp>())
    return map.getNumDpsInputs() == 0 ? read.getTensor() : nullptr;
  return map.getNumDpsInputs() == 1 && element == body.getArgument(0) &&
                 isTensor(map->getOperand(0))
             ? map->getOperand(0)
             : nullptr;
}

/// The tensor that `tensor` has all its elements from, or null.
static Value stepBack(Value tensor) {
  Operation *op = tensor.getDefiningOp();
  if (isa_and_present<DynamicSliceOp>(op) ||
      (isView(op) && countLongAxes(getShape(op->getOperand(0))) ==
                         countLongAxes(getShape(tensor))))
    return op->getOperand(0);
  auto map = dyn_cast_if_present<linalg::GenericOp>(op);
  Value source = map ? findMoved(map) : nullptr;
  // A read of a constant may fold away.
  return source && !matchPattern(source, m_Constant()) ? source : nullptr;
}

/// Where the element `at` of `tensor` is in `stepBack(tensor)`.
static Values stepBack(ImplicitLocOpBuilder &b, Value tensor, ValueRange at) {
  Operation *op = tensor.getDefiningOp();
  if (auto slice = dyn_cast<DynamicSliceOp>(op))
    return addOffsets(b, at,
                      clampStarts(b, slice.getStarts(),
                                  getSizes(slice.getSource()),
                                  slice.getSizes()));
  if (isView(op))
    return reshapeIndices(b, at, getSizes(tensor), getSizes(op->getOperand(0)));
  auto read = inlineElement(b, cast<linalg::GenericOp>(op), at)[0]
                  .getDefiningOp<tensor::ExtractOp>();
  return read.getIndices();
}

/// `tensor`, and each one that it has all its elements from, nearest first.
static Values findTrail(Value tensor) {
  Values trail;
  for (; tensor && trail.size() < longestTrail; tensor = stepBack(tensor))
    trail.push_back(tensor);
  return trail;
}

/// Whether `parts` add up to `whole` in every run.
static bool addsUpTo(ArrayRef<Size> parts, Size whole) {
  LinearForm rest;
  auto add = [&](Size size, int64_t sign) {
    if (size.isStatic())
      rest.constant += sign * size.getNumber();
    else
      rest.add(size.getValue(), sign);
  };
  add(whole, 1);
  for (Size part : parts)
    add(part, -1);
  // One size may have been read by several ops.
  for (auto &[term, factor] : rest.terms)
    for (auto &[other, otherFactor] : rest.terms)
      if (term != other && areSameValues(term, other))
        factor += std::exchange(otherFactor, 0);
  return rest.equals(0);
}

namespace {
/// Updates of an empty tensor, in order, that fill it along one dimension.
class Concatenation {
public:
  explicit Concatenation(DynamicUpdateSliceOp last) : sizes(getSizes(last)) {
    Value dest = last;
    while (auto update = dest.getDefiningOp<DynamicUpdateSliceOp>()) {
      if (updates.size() == mostParts ||
          (update != last && !update->hasOneUse()))
        break;
      updates.insert(updates.begin(), update);
      dest = update.getDest();
    }
    if (dest.getDefiningOp<tensor::EmptyOp>() && updates.size() > 1)
      for (size_t d : llvm::seq(sizes.size()))
        if (fillsAlong(d))
          dim = d;
  }

  void fold() {
    Value source = dim ? findCommonSource() : nullptr;
    if (!source)
      return;
    DynamicUpdateSliceOp last = updates.back();
    ImplicitLocOpBuilder b(last.getLoc(), last);
    Value stored = castToStorage(b, b.getLoc(), source);
    Values map = buildMap(b, sizes, [&](ValueRange at) {
      Values from;
      for (DynamicUpdateSliceOp update : updates) {
        Value start = update.getStarts()[*dim];
        Values within = at;
        within[*dim] = Index(b, at[*dim]) - start;
        for (Value part = update.getUpdate(); part != source;
             part = stepBack(part))
          within = stepBack(b, part, within);
        from = from.empty()
                   ? within
                   : choose(b, Index(b, at[*dim]).isBelow(start), from, within);
      }
      return buildExtracts(b, stored, from);
    });
    // The reads on the way only gave their indices.
    for (Operation &op : llvm::make_early_inc_range(
             llvm::reverse(map[0].getDefiningOp()->getRegion(0).front())))
      if (isOpTriviallyDead(&op))
        op.erase();
    last.replaceAllUsesWith(castToType(b, map[0], last.getType()));
  }

private:
  static Values choose(ImplicitLocOpBuilder &b, Value condition, ValueRange x,
                       ValueRange y) {
    Values chosen;
    for (auto [first, second] : llvm::zip_equal(x, y))
      chosen.push_back(areSameValues(first, second)
                           ? first
                           : buildSelect(b, condition, first, second)[0]);
    return chosen;
  }

  bool fillsAlong(size_t d) const {
    Sizes lengths;
    for (DynamicUpdateSliceOp update : updates) {
      Sizes part = getSizes(update.getUpdate());
      Value start = update.getStarts()[d];
      if (!start.getType().isIndex() || !addsUpTo(lengths, start))
        return false;
      lengths.push_back(std::exchange(part[d], sizes[d]));
      if (!llvm::equal(part, sizes, addsUpTo))
        return false;
    }
    return addsUpTo(lengths, sizes[d]);
  }

  Value findCommonSource() {
    auto trails = llvm::map_to_vector(updates, [](DynamicUpdateSliceOp update) {
      return findTrail(update.getUpdate());
    });
    for (Value source : trails.front())
      if (llvm::all_of(trails, [&](const Values &trail) {
            return llvm::is_contained(trail, source);
          }))
        return source;
    return nullptr;
  }

  Sizes sizes;
  SmallVector<DynamicUpdateSliceOp> updates;
  std::optional<size_t> dim;
};

struct FoldConcatenationsPass
    : pane::impl::FoldConcatenationsBase<FoldConcatenationsPass> {
  void runOnOperation() override {
    if (failed(resolveShapes(getOperation())))
      return signalPassFailure();
    getOperation()->walk(
        [](DynamicUpdateSliceOp last) { Concatenation(last).fold(); });
  }
};
} // namespace
