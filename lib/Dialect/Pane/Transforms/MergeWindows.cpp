// Makes one window of tuples from windows that read the same data alike.

#include "Analysis/Aliasing.h"
#include "Analysis/Reducer.h"
#include "Dialect/Pane/PaneOps.h"
#include "Dialect/Pane/Transforms/Maps.h"
#include "Dialect/Pane/Transforms/Passes.h"
#include "Dialect/Pane/Utils/Extents.h"
#include "Hoist.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::pane {
#define GEN_PASS_DEF_MERGEWINDOWS
#include "Dialect/Pane/Transforms/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;
using namespace mlir::pane;

/// More would leave too few registers, and make the tiles small.
static constexpr unsigned mostInputs = 4;
/// How many earlier windows, and how many elementwise ops, are looked at.
static constexpr size_t mostNeighbours = 8, mostSources = 32;

/// The inputs of `window`, and what elementwise ops make those from.
static SetVector<Value> findSources(ReduceWindowOp window) {
  SetVector<Value> sources;
  auto add = [&](Value tensor) { sources.insert(skipViews(tensor)); };
  llvm::for_each(window.getInputs(), add);
  for (size_t next = 0; next < std::min(sources.size(), mostSources); ++next) {
    Operation *op = sources[next].getDefiningOp();
    if (auto convert = dyn_cast_if_present<ConvertOp>(op))
      add(convert.getSource());
    else if (isElementwiseMap(op))
      llvm::for_each(cast<linalg::GenericOp>(op).getDpsInputs(), add);
  }
  return sources;
}

static bool areSiblings(ReduceWindowOp first, ReduceWindowOp second) {
  if (first.getNumResults() + second.getNumResults() > mostInputs ||
      first.getAxes() != second.getAxes() ||
      first.getInputShape() != second.getInputShape() ||
      getSizes(first.getInputs()[0]) != getSizes(second.getInputs()[0]))
    return false;
  SetVector<Value> sources = findSources(first);
  return llvm::any_of(findSources(second),
                      [&](Value source) { return sources.contains(source); }) &&
         recognizeReducer(first.getReducer()) &&
         recognizeReducer(second.getReducer());
}

static ReduceWindowOp merge(ReduceWindowOp first, ReduceWindowOp second) {
  ImplicitLocOpBuilder b(first.getLoc(), first);
  Values inputs, inits, results;
  SmallVector<Type> elements;
  for (ReduceWindowOp part : {first, second}) {
    llvm::append_range(inputs, part.getInputs());
    llvm::append_range(inits, part.getInits());
    for (Value result : part.getResults()) {
      results.push_back(result);
      elements.push_back(cast<ShapedType>(result.getType()).getElementType());
    }
  }
  auto merged =
      ReduceWindowOp::create(b, elements, inputs, inits, first.getAxes());
  replaceWithCasts(b, results, merged.getResults());

  Block *body = b.createBlock(&merged.getReducer());
  SmallVector<Location> locations(inits.size(), b.getLoc());
  Values left(body->addArguments(ValueRange(inits).getTypes(), locations));
  Values right(body->addArguments(ValueRange(inits).getTypes(), locations)),
      next;
  for (ReduceWindowOp part : {first, second}) {
    Values pair(ArrayRef(left).slice(next.size(), part.getNumResults()));
    llvm::append_range(
        pair, ArrayRef(right).slice(next.size(), part.getNumResults()));
    next.append(inlineCopy(b, part.getReducer().front(), pair));
    part.erase();
  }
  YieldOp::create(b, next);
  return merged;
}

static void mergeSiblings(Block *block) {
  SmallVector<ReduceWindowOp> earlier;
  for (ReduceWindowOp window :
       llvm::to_vector(block->getOps<ReduceWindowOp>())) {
    auto near = MutableArrayRef(earlier).take_back(mostNeighbours);
    auto *sibling = llvm::find_if(near, [&](ReduceWindowOp other) {
      return other->isBeforeInBlock(window) && areSiblings(other, window) &&
             succeeded(hoistAbove(getInputs(window).getArrayRef(), other));
    });
    if (sibling == near.end())
      earlier.push_back(window);
    else
      *sibling = merge(*sibling, window);
  }
}

namespace {
struct MergeWindowsPass : pane::impl::MergeWindowsBase<MergeWindowsPass> {
  void runOnOperation() override {
    if (failed(resolveShapes(getOperation())))
      return signalPassFailure();
    getOperation()->walk(mergeSiblings);
  }
};
} // namespace
