// Which maps can compute an update in the tensor that it changes.

#include "Updates.h"
#include "Analysis/Aliasing.h"
#include "Dialect/Pane/Utils/Extents.h"
#include "Utils/Builders.h"

using namespace mlir;
using namespace mlir::pane;

SmallVector<Operation *> pane::getReadsOfDest(linalg::GenericOp map,
                                              tensor::InsertSliceOp update) {
  SmallVector<Operation *> reads;
  for (OpOperand *use : getUsesThroughViews(skipViews(update.getDest())))
    if (map->isAncestor(use->getOwner()))
      reads.push_back(use->getOwner());
  return reads;
}

/// Whether `read` sees only the element that its own iteration replaces, or one
/// outside the update.
static bool staysInLane(Operation *read, tensor::InsertSliceOp update) {
  if (!isa<tensor::ExtractOp>(read) ||
      getSizes(read->getOperand(0)) != getSizes(update))
    return false;
  for (auto [d, size, offset] : llvm::enumerate(getShape(update.getSource()),
                                                update.getMixedOffsets())) {
    Value index = read->getOperand(d + 1);
    OpFoldResult start = Builder(read->getContext()).getIndexAttr(0);
    if (auto sum = index.getDefiningOp<arith::AddIOp>()) {
      index = sum.getLhs();
      start = sum.getRhs();
    }
    auto own = index.getDefiningOp<linalg::IndexOp>();
    if (size != 0 && size != 1 &&
        !(own && own.getDim() == d && isEqualConstantIntOrValue(start, offset)))
      return false;
  }
  return true;
}

bool pane::feedsUpdate(linalg::GenericOp map) {
  auto update = dyn_cast<tensor::InsertSliceOp>(map->getNextNode());
  return update && map->hasOneUse() && map.getNumResults() == 1 &&
         update.getSource() == map.getResult(0) &&
         llvm::all_of(getReadsOfDest(map, update), [&](Operation *read) {
           return staysInLane(read, update);
         });
}
