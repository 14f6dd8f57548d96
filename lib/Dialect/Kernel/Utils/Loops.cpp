// Finds, collapses and unfolds the loops of the kernel form.

#include "Dialect/Kernel/Utils/Loops.h"
#include "Analysis/LinearForm.h"
#include "Utils/Carry.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::pane;
using kernel::Extent;

SmallVector<kernel::LaunchOp> pane::findKernels(Operation *root) {
  SmallVector<kernel::LaunchOp> kernels;
  root->walk<WalkOrder::PreOrder>([&](kernel::LaunchOp launch) {
    kernels.push_back(launch);
    return WalkResult::skip();
  });
  return kernels;
}

/// Whether the body does the same at (outer + 1, inner - size) as at (outer,
/// inner).
static bool usesOnlyOffset(Value outer, Value inner, int64_t size) {
  SetVector<Value> sums;
  sums.insert_range(ValueRange{outer, inner});
  for (size_t next = 0; next < sums.size(); ++next)
    for (Operation *user : Value(sums[next]).getUsers()) {
      if (!getSummands(user).empty()) {
        sums.insert(user->getResult(0));
        continue;
      }
      LinearForm form = LinearForm::of(sums[next]);
      int64_t expected = 0;
      if (form.isCutShort() ||
          llvm::MulOverflow(form.terms.lookup(inner), size, expected) ||
          form.terms.lookup(outer) != expected)
        return false;
    }
  return true;
}

/// `outer * size`, if that is all that the body computes from `outer`.
static Value findOnlyProduct(Value outer, Value size) {
  SetVector<Value> sums, products;
  sums.insert(outer);
  for (size_t next = 0; next < sums.size(); ++next)
    for (Operation *user : Value(sums[next]).getUsers()) {
      LinearForm form = LinearForm::of(sums[next]);
      if (!getSummands(user).empty())
        sums.insert(user->getResult(0));
      else if (isa<arith::MulIOp>(user) &&
               llvm::is_contained(user->getOperands(), size) &&
               form.constant == 0 && form.terms.size() == 1 &&
               form.terms.lookup(outer) == 1)
        products.insert(user->getResult(0));
      else
        return nullptr;
    }
  return products.size() == 1 ? products.front() : nullptr;
}

/// If the body uses `outer` and `inner` only as one offset, makes `inner` that.
static bool merge(ImplicitLocOpBuilder &b, Value outer, Value inner,
                  Extent extent) {
  Value rows = !extent.size         ? outer
               : !extent.hasLimit() ? findOnlyProduct(outer, extent.size)
                                    : nullptr;
  if (!rows || !usesOnlyOffset(rows, inner, extent.size ? 1 : extent.limit))
    return false;
  Index zero(b, 0);
  rows.replaceAllUsesWith(zero);
  outer.replaceAllUsesWith(zero);
  return true;
}

kernel::ParallelOp pane::collapseLoops(kernel::ParallelOp loop) {
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  SmallVector<BlockArgument> kept;
  SmallVector<Extent> extents;
  for (auto [index, extent] : llvm::zip(loop.getIndices(), getExtents(loop))) {
    bool isLastLeft = kept.empty() && index == loop.getIndices().back();
    if (!extent.size && extent.limit == 1 && !isLastLeft) {
      index.replaceAllUsesWith(Index(b, 0));
      continue;
    }
    if (!kept.empty() && merge(b, kept.back(), index, extent)) {
      Extent outer = extents.pop_back_val();
      kept.pop_back();
      Index inner = extent.size ? extent.build(b).max(0) : extent.build(b);
      extent = {outer.build(b) * inner, outer.hasLimit() && extent.hasLimit()
                                            ? outer.limit * extent.limit
                                            : ShapedType::kDynamic};
    }
    kept.push_back(index);
    extents.push_back(extent);
  }
  if (kept.size() == loop.getIndices().size())
    return loop;

  kernel::ParallelOp collapsed =
      buildLike(b, loop, extents, [&](ValueRange at) {
        Values indices(loop.getIndices().size(), at.front());
        for (auto [old, index] : llvm::zip_equal(kept, at))
          indices[old.getArgNumber()] = index;
        moveBody(b, *loop.getBody(), indices);
      });
  loop.erase();
  return collapsed;
}

bool pane::mayReorder(kernel::FoldOp fold) {
  return fold.getCommutative() && fold.getWrite().empty();
}

Values pane::buildCombine(ImplicitLocOpBuilder &b, kernel::FoldOp fold,
                          ValueRange left, ValueRange right) {
  return inlineCopy(b, fold.getCombine().front(),
                    llvm::to_vector(llvm::concat<Value>(left, right)));
}

static void buildLoop(ImplicitLocOpBuilder &b, kernel::FoldOp fold, Value begin,
                      ValueRange state, const Carry &carry) {
  auto combine = [&](ValueRange left, ValueRange right) {
    return buildCombine(b, fold, left, right);
  };
  auto step = [&](Index position, ValueRange carried) {
    Values written = {position};
    Values next = carry.advance(
        carried, inlineCopy(b, fold.getRead().front(), written), combine);
    if (!fold.getWrite().empty()) {
      written.append(carry.getState(next));
      inlineCopy(b, fold.getWrite().front(), written);
    }
    return next;
  };
  fold.replaceAllUsesWith(carry.getState(
      buildFor(b, begin, fold.getLength(), carry.begin(state), step)
          ->getResults()));
  fold.erase();
}

void pane::replaceByLoop(ImplicitLocOpBuilder &b, kernel::FoldOp fold,
                         Value begin, ValueRange state) {
  Size steps = (Index(b, fold.getLength()) - begin).toSize();
  buildLoop(b, fold, begin, state, Carry(b, fold.getCombine().front(), steps));
}

void pane::replaceByLeftFold(kernel::FoldOp fold) {
  ImplicitLocOpBuilder b(fold.getLoc(), fold);
  buildLoop(b, fold, Index(b, 0), fold.getInits(), Carry(b));
}

void pane::replaceByLoop(kernel::FoldOp fold) {
  ImplicitLocOpBuilder b(fold.getLoc(), fold);
  replaceByLoop(b, fold, Index(b, 0), fold.getInits());
}
