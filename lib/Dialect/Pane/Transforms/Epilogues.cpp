// The maps that read a window's results, each element at its own position.

#include "Analysis/Aliasing.h"
#include "Dialect/Pane/Transforms/Fusion.h"
#include "Dialect/Pane/Utils/CoreBuilder.h"
#include "Hoist.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::pane;

/// Whether `read` takes the element at the position of `map`, which has the
/// same shape but for dimensions of size 1.
static bool readsOwnPosition(tensor::ExtractOp read, linalg::GenericOp map) {
  SmallVector<std::pair<int64_t, Size>> used, own;
  for (auto [index, size] :
       llvm::zip_equal(read.getIndices(), getSizes(read.getTensor()))) {
    auto dimension = index.getDefiningOp<linalg::IndexOp>();
    if (size != 1)
      used.emplace_back(dimension ? dimension.getDim() : -1, size);
  }
  for (auto [d, size] : llvm::enumerate(getSizes(map.getResult(0))))
    if (size != 1)
      own.emplace_back(d, size);
  return used == own;
}

SmallVector<linalg::GenericOp> pane::findEpilogues(Operation *window) {
  SetVector<Operation *> maps;
  for (Value result : window->getResults())
    for (OpOperand *use : getUsesThroughViews(result)) {
      auto read = dyn_cast<tensor::ExtractOp>(use->getOwner());
      auto map = use->getOwner()->getParentOfType<linalg::GenericOp>();
      if (!read || !map || map->getBlock() != window->getBlock() ||
          !readsOwnPosition(read, map))
        return {};
      maps.insert(map);
    }
  auto epilogues = llvm::map_to_vector(maps, llvm::CastTo<linalg::GenericOp>);
  llvm::sort(epilogues,
             [](Operation *x, Operation *y) { return x->isBeforeInBlock(y); });
  return epilogues;
}

/// One map in the place of `first` with the results of both, or null.
static linalg::GenericOp merge(linalg::GenericOp first,
                               linalg::GenericOp second) {
  Sizes sizes = getSizes(first.getResult(0));
  auto isOfFirst = [&](Value tensor) {
    return tensor.getDefiningOp() == first;
  };
  SetVector<Value> inputs = getInputs(second);
  inputs.remove_if(isOfFirst);
  bool isInStep = llvm::all_of(first->getUsers(), [&](Operation *user) {
    auto read = dyn_cast<tensor::ExtractOp>(user);
    return !second->isAncestor(user) ||
           (read && readsOwnPosition(read, second));
  });
  if (!isInStep || !first->isBeforeInBlock(second) || !isCoreGeneric(first) ||
      !isCoreGeneric(second) || sizes != getSizes(second.getResult(0)) ||
      failed(hoistAbove(inputs.getArrayRef(), first)))
    return nullptr;

  ImplicitLocOpBuilder b(first.getLoc(), first);
  Values results = buildMap(b, sizes, [&](ValueRange at) {
    Values elements = inlineElement(b, first, at);
    elements.append(inlineElement(b, second, at));
    return elements;
  });
  auto merged = results.front().getDefiningOp<linalg::GenericOp>();
  merged.walk([&](tensor::ExtractOp read) {
    if (!isOfFirst(read.getTensor()))
      return;
    read.replaceAllUsesWith(merged.getBody()->back().getOperand(
        cast<OpResult>(read.getTensor()).getResultNumber()));
    read.erase();
  });
  second->replaceAllUsesWith(
      ArrayRef(results).drop_front(first.getNumResults()));
  first->replaceAllUsesWith(
      ArrayRef(results).take_front(first.getNumResults()));
  second.erase();
  first.erase();
  return merged;
}

/// A map that alone reads some result of `map`, at its own position, or null.
static linalg::GenericOp findOnlyReader(linalg::GenericOp map) {
  for (Value result : map.getResults()) {
    auto read = result.hasOneUse()
                    ? dyn_cast<tensor::ExtractOp>(*result.user_begin())
                    : nullptr;
    auto reader =
        read ? dyn_cast<linalg::GenericOp>(read->getParentOp()) : nullptr;
    if (reader && reader->getBlock() == map->getBlock() &&
        map.getNumResults() > 1 && readsOwnPosition(read, reader))
      return reader;
  }
  return nullptr;
}

void pane::mergeEpilogues(Operation *window) {
  // Each result is a stream of stores, and a core follows only so many.
  constexpr size_t mostEpilogues = 8;
  SmallVector<linalg::GenericOp> maps = findEpilogues(window);
  if (maps.empty() || maps.size() > mostEpilogues)
    return;
  linalg::GenericOp merged = maps.front();
  for (linalg::GenericOp map : llvm::drop_begin(maps))
    merged = merged ? merge(merged, map) : nullptr;
  // Fusion has left these apart, as the map's other results are needed whole.
  for (size_t count = maps.size(); merged && count < mostEpilogues; ++count) {
    linalg::GenericOp reader = findOnlyReader(merged);
    merged = reader ? merge(merged, reader) : nullptr;
  }
}
