// Host code never stores to a buffer, so its stores become kernels.

#include "HostStores.h"
#include "Dialect/Kernel/IR/Builders.h"
#include "Dialect/Pane/PaneOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::pane;

/// Whether `op` can run as one thread of a kernel.
static bool isScalarCode(Operation *op) {
  return op->use_empty() && !holds<kernel::LaunchOp, memref::AllocOp,
                                   memref::CopyOp, cf::AssertOp>(op);
}

/// Whether `op` is a loop from 0 whose iterations may run in any order, and
/// whose end is known before `nest`.
static bool isParallelLoop(Operation *op, Operation *nest) {
  auto loop = dyn_cast<scf::ForOp>(op);
  return loop && loop->hasAttr(pane::attrs::parallel) &&
         isZeroInteger(loop.getLowerBound()) && isOneInteger(loop.getStep()) &&
         loop.getInductionVar().getType().isIndex() &&
         (getConstantIntValue(loop.getUpperBound()) ||
          loop.getUpperBound().getParentRegion()->isAncestor(
              nest->getParentRegion()));
}

static void wrapInKernel(Operation *nest) {
  ImplicitLocOpBuilder b(nest->getLoc(), nest->getNextNode());
  SmallVector<scf::ForOp> loops;
  Sizes shape;
  SmallVector<Operation *> body = {nest};
  while (body.size() == 1 && isParallelLoop(body.front(), nest)) {
    scf::ForOp loop = loops.emplace_back(cast<scf::ForOp>(body.front()));
    shape.push_back(Index(b, loop.getUpperBound()).toSize());
    body = llvm::to_vector(
        llvm::make_pointer_range(loop.getBody()->without_terminator()));
  }
  if (llvm::all_of(shape, [](Size size) {
        return !size.isStatic() || size.getNumber() > 0;
      }))
    kernel::buildLaunch(b, shape, [&](ValueRange indices) {
      for (auto [loop, index] : llvm::zip_equal(loops, indices))
        loop.getInductionVar().replaceAllUsesWith(index);
      for (Operation *op : body)
        op->moveBefore(b.getInsertionBlock(), b.getInsertionPoint());
    });
  if (!loops.empty())
    nest->erase();
}

void pane::wrapHostStores(Operation *root) {
  SetVector<Operation *> nests;
  DenseMap<Operation *, bool> isScalar;
  root->walk([&](memref::StoreOp store) {
    if (store->getParentOfType<kernel::LaunchOp>())
      return;
    Operation *nest = store;
    for (Operation *op = nest->getParentOp(); op != root;
         op = op->getParentOp()) {
      if (!isScalar.contains(op))
        isScalar[op] = isScalarCode(op);
      if (isScalar[op])
        nest = op;
    }
    nests.insert(nest);
  });
  llvm::for_each(nests, wrapInKernel);
}
