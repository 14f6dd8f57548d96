// Tells scatter loops from other uses of tensor.insert, which become updates.

#include "Analysis/Aliasing.h"
#include "Patterns.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::pane;

/// A region on rank-0 tensors leaves these, until --pane-simplify-scalars.
static bool isWrappedScalar(Value value) {
  auto wrap = skipStorageCasts(value).getDefiningOp<tensor::FromElementsOp>();
  return wrap && wrap.getType().getRank() == 0;
}

namespace {
/// Follows the versions of the tensors that a loop nest carries. Writing in
/// place is right if the nest only ever uses the newest of each.
class VersionFollower {
public:
  explicit VersionFollower(scf::ForOp nest)
      : nest(nest),
        newest(llvm::filter_to_vector(Values(nest.getInitArgs()), isTensor)) {}

  bool isScatterLoop() { return follow(nest); }

private:
  bool follow(Operation *op);
  /// Gives the slot in `newest` of each value that `block` yields, or -1.
  std::optional<SmallVector<int>> follow(Block &block);
  int findSlot(Value value) {
    auto *slot = llvm::find(newest, value);
    return slot == newest.end() ? -1 : slot - newest.begin();
  }
  bool assign(ArrayRef<int> slots, ValueRange values);

  scf::ForOp nest;
  Values newest;
};
} // namespace

bool VersionFollower::assign(ArrayRef<int> slots, ValueRange values) {
  for (auto [slot, value] : llvm::zip(slots, values)) {
    if (!isTensor(value))
      continue;
    if (slot < 0 || llvm::count(slots, slot) > 1)
      return false;
    newest[slot] = value;
  }
  return true;
}

std::optional<SmallVector<int>> VersionFollower::follow(Block &block) {
  Values before = newest;
  for (Operation &op : block.without_terminator())
    if (!follow(&op))
      return std::nullopt;
  auto slots =
      llvm::map_to_vector(block.getTerminator()->getOperands(),
                          [&](Value value) { return findSlot(value); });
  // A write that the block does not yield would have to be undone.
  for (auto [slot, old] : llvm::enumerate(before))
    if (std::exchange(newest[slot], old) != old &&
        !llvm::is_contained(slots, slot))
      return std::nullopt;
  return slots;
}

bool VersionFollower::follow(Operation *op) {
  if (op->hasAttr(shapeCheckAttribute))
    return true;
  if (auto insert = dyn_cast<tensor::InsertOp>(op))
    return assign(findSlot(insert.getDest()), op->getResults());
  if (auto extract = dyn_cast<tensor::ExtractOp>(op))
    return findSlot(extract.getTensor()) >= 0 ||
           isWrappedScalar(extract.getTensor()) ||
           nest.isDefinedOutsideOfLoop(extract.getTensor());
  if (op->getNumResults() == 1 && isWrappedScalar(op->getResult(0)))
    return true;
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    SmallVector<int> slots;
    for (auto [init, argument] :
         llvm::zip(loop.getInitArgs(), loop.getRegionIterArgs()))
      if (!assign(slots.emplace_back(findSlot(init)), argument))
        return false;
    return follow(*loop.getBody()) == slots && assign(slots, op->getResults());
  }
  if (!isa<scf::IfOp>(op) && llvm::any_of(op->getResults(), isTensor))
    return false;
  std::optional<SmallVector<int>> slots;
  for (Region &region : op->getRegions()) {
    for (Block &block : region) {
      auto yielded = follow(block);
      if (!yielded || (isa<scf::IfOp>(op) && slots && slots != yielded))
        return false;
      slots = yielded;
    }
  }
  return op->getName().getStringRef() != "cf.assert" &&
         (!slots || assign(*slots, op->getResults()));
}

void pane::convertLooseInserts(Operation *root) {
  PatternRewriter rewriter(root->getContext());
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto loop = dyn_cast<scf::ForOp>(op))
      if (VersionFollower(loop).isScatterLoop())
        return WalkResult::skip();
    auto insert = dyn_cast<tensor::InsertOp>(op);
    if (!insert)
      return WalkResult::advance();
    rewriter.setInsertionPoint(op);
    replaceByCoreForm(rewriter, op, [&](CoreBuilder &b) {
      RankedTensorType type = insert.getType();
      Value block = b.fill(type.clone(SmallVector<int64_t>(type.getRank(), 1)),
                           insert.getScalar());
      return Values{b.update(insert.getDest(), block, insert.getIndices())};
    });
    return WalkResult::skip();
  });
}
