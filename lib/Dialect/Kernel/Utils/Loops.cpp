// Finds, measures and collapses the parallel loops of the kernel form.

#include "Dialect/Kernel/Utils/Loops.h"
#include "Utils/Builders.h"
#include "Utils/KernelForm.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::pane;

SmallVector<scf::ParallelOp> pane::findKernels(Operation *root) {
  SmallVector<scf::ParallelOp> kernels;
  root->walk<WalkOrder::PreOrder>([&](scf::ParallelOp kernel) {
    kernels.push_back(kernel);
    return WalkResult::skip();
  });
  return kernels;
}

SmallVector<int64_t> pane::getExtents(scf::ParallelOp loop) {
  if (auto extents = loop->getAttrOfType<DenseI64ArrayAttr>(marks::extents))
    return SmallVector<int64_t>(extents.asArrayRef());
  return *getConstantIntValues(getAsOpFoldResult(loop.getUpperBound()));
}

/// Whether the body does the same at (outer + 1, inner - size) as at (outer,
/// inner). Each value's drift is how much that move changes it.
static bool usesOnlyOffset(scf::ParallelOp loop, Value outer, Value inner,
                           int64_t size) {
  DenseMap<Value, int64_t> drift = {{outer, 1}, {inner, -size}};
  WalkResult walk = loop.getBody()->walk([&](Operation *op) {
    if (llvm::none_of(op->getOperands(),
                      [&](Value v) { return drift.lookup(v) != 0; }))
      return WalkResult::advance();
    if (!isa<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op))
      return WalkResult::interrupt();
    int64_t x = drift.lookup(op->getOperand(0));
    int64_t y = drift.lookup(op->getOperand(1));
    int64_t result = isa<arith::AddIOp>(op) ? x + y : x - y;
    if (isa<arith::MulIOp>(op)) {
      auto factor = getConstantIntValue(op->getOperand(x ? 1 : 0));
      if (!factor)
        return WalkResult::interrupt();
      result = (x + y) * *factor;
    }
    drift[op->getResult(0)] = result;
    return WalkResult::advance();
  });
  return !walk.wasInterrupted();
}

scf::ParallelOp pane::collapseLoops(scf::ParallelOp loop) {
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  struct Dimension {
    Value index, begin, end;
    int64_t extent;
  };
  SmallVector<Dimension> kept;
  for (auto [index, begin, end, extent] :
       llvm::zip_equal(loop.getInductionVars(), loop.getLowerBound(),
                       loop.getUpperBound(), getExtents(loop))) {
    Dimension next{index, begin, end, extent};
    bool isWhole = isZeroInteger(begin) && getConstantIntValue(end) == extent;
    bool isLastLeft = kept.empty() && index == loop.getInductionVars().back();
    if (isWhole && extent == 1 && !isLastLeft) {
      index.replaceAllUsesWith(begin);
      continue;
    }
    if (isWhole && !kept.empty() &&
        usesOnlyOffset(loop, kept.back().index, index, extent)) {
      Dimension outer = kept.pop_back_val();
      outer.index.replaceAllUsesWith(begin);
      next = {index, Index(b, outer.begin) * extent,
              Index(b, outer.end) * extent, outer.extent * extent};
    }
    kept.push_back(next);
  }
  if (kept.size() == loop.getNumLoops())
    return loop;

  auto collect = [&](auto member) {
    return llvm::map_to_vector(kept, [&](Dimension &d) { return d.*member; });
  };
  auto collapsed = cast<scf::ParallelOp>(buildParallel(
      b, collect(&Dimension::begin), collect(&Dimension::end),
      [&](ValueRange indices) {
        for (auto [dimension, index] : llvm::zip_equal(kept, indices))
          dimension.index.replaceAllUsesWith(index);
      }));
  auto &ops = loop.getBody()->getOperations();
  collapsed.getBody()->getOperations().splice(
      collapsed.getBody()->begin(), ops, ops.begin(), std::prev(ops.end()));
  collapsed->setDiscardableAttrs(loop->getDiscardableAttrDictionary());
  if (loop->hasAttr(marks::extents))
    collapsed->setAttr(marks::extents,
                       b.getDenseI64ArrayAttr(collect(&Dimension::extent)));
  loop.erase();
  return collapsed;
}
