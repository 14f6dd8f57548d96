// Chooses vector lanes for each map and stage on a CPU.

#include "Dialect/Kernel/Transforms/Passes.h"
#include "Dialect/Kernel/Utils/Form.h"
#include "Dialect/Kernel/Utils/Loops.h"
#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "FoldLanes.h"
#include "MapLanes.h"
#include "Utils/Simplify.h"
#include "Utils/Types.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"

namespace mlir::pane {
#define GEN_PASS_DEF_VECTORIZEKERNELS
#include "Dialect/Kernel/Transforms/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;
using namespace mlir::pane;

/// A donated argument is copied unless the caller passed one buffer for both.
static void expandCopy(memref::CopyOp copy) {
  ImplicitLocOpBuilder b(copy.getLoc(), copy);
  auto getAddress = [&](Value buffer) -> Value {
    return memref::ExtractAlignedPointerAsIndexOp::create(b, buffer);
  };
  Value differ = arith::CmpIOp::create(b, arith::CmpIPredicate::ne,
                                       getAddress(copy.getSource()),
                                       getAddress(copy.getTarget()));
  buildIf(b, differ,
          [&] { kernel::buildCopy(b, copy.getSource(), copy.getTarget()); });
  copy.erase();
}

/// Hoists what all iterations share, also loads of one-element buffers.
static void hoistInvariants(kernel::ParallelOp loop) {
  DenseSet<Value> stored;
  loop->walk([&](memref::StoreOp store) { stored.insert(store.getMemRef()); });
  moveLoopInvariantCode(
      &loop->getRegion(0),
      [](Value value, Region *body) {
        return !body->isAncestor(value.getParentRegion());
      },
      [&](Operation *op, Region *) {
        if (auto load = dyn_cast<memref::LoadOp>(op))
          return load.getMemRefType().getDimSize(0) == 1 &&
                 !stored.contains(load.getMemRef());
        return isPure(op);
      },
      [&](Operation *op, Region *) { op->moveBefore(loop); });
}

/// LLVM builds IEEE minimum and maximum from three blends. Taking x86's own in
/// both orders leaves only zeros to settle, by their bits, and NaN.
static void expandExtremum(Operation *op) {
  if (!isa<arith::MaximumFOp, arith::MinimumFOp>(op) ||
      !isa<VectorType>(op->getResult(0).getType()))
    return;
  ImplicitLocOpBuilder b(op->getLoc(), op);
  bool isMax = isa<arith::MaximumFOp>(op);
  Value x = op->getOperand(0), y = op->getOperand(1);
  auto type = cast<VectorType>(x.getType());
  Type bitsType = type.clone(b.getIntegerType(type.getElementTypeBitWidth()));
  // A bound that is not zero or NaN has no tie to settle, and lets NaN through.
  if (APFloat bound(0.0); matchPattern(y, m_ConstantFloat(&bound)) &&
                          bound.isNonZero() && !bound.isNaN()) {
    Value wins = arith::CmpFOp::create(
        b, isMax ? arith::CmpFPredicate::OGT : arith::CmpFPredicate::OLT, y, x);
    op->replaceAllUsesWith(arith::SelectOp::create(b, wins, y, x));
    return op->erase();
  }
  auto pick = [&](Value first, Value second) -> Value {
    Value wins = arith::CmpFOp::create(
        b, isMax ? arith::CmpFPredicate::OGT : arith::CmpFPredicate::OLT, first,
        second);
    return arith::BitcastOp::create(
        b, bitsType, arith::SelectOp::create(b, wins, first, second));
  };
  Value one = pick(x, y), other = pick(y, x);
  Value bits = isMax ? b.createOrFold<arith::AndIOp>(one, other)
                     : b.createOrFold<arith::OrIOp>(one, other);
  Value isNaN = arith::CmpFOp::create(b, arith::CmpFPredicate::UNO, x, y);
  bits =
      arith::OrIOp::create(b, bits, arith::ExtSIOp::create(b, bitsType, isNaN));
  op->replaceAllUsesWith(arith::BitcastOp::create(b, type, bits));
  op->erase();
}

/// Whether `loop` only stores values that it was given.
static bool isFill(kernel::ParallelOp loop) {
  return llvm::all_of(loop.getBody()->without_terminator(), [](Operation &op) {
    return isa<memref::StoreOp>(op) ||
           (op.getNumResults() == 1 && op.getResult(0).getType().isIndex());
  });
}

namespace {

struct VectorizeKernelsPass
    : pane::impl::VectorizeKernelsBase<VectorizeKernelsPass> {
  using VectorizeKernelsBase::VectorizeKernelsBase;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(requireLegalScalars(module)))
      return signalPassFailure();
    sched::TargetAttr target = sched::getTarget(module);
    int64_t bytes = vectorBytes ? vectorBytes : target.getVectorBytes();
    if (bytes < 8 || bytes > 256 || !llvm::isPowerOf2_64(bytes)) {
      emitError(module.getLoc(),
                "vector-bytes must be a power of two from 8 to 256");
      return signalPassFailure();
    }
    simplify(module);
    module.walk(expandCopy);
    SmallVector<kernel::ParallelOp> loops;
    module.walk([&](kernel::ParallelOp loop) {
      auto launch = dyn_cast<kernel::LaunchOp>(*loop);
      if (!loop.getLanes() && !(launch && launch.getTiled()))
        loops.push_back(loop);
    });
    for (kernel::ParallelOp loop : loops)
      vectorize(loop, bytes, {target.getLineBytes(), streamingBytes});
    simplify(module);
    if (!target.hasFloatExtrema())
      module.walk(expandExtremum);
  }

  static void vectorize(kernel::ParallelOp loop, int64_t vectorBytes,
                        CacheHints hints) {
    loop.setLanes(1);
    hoistInvariants(loop);
    for (kernel::FoldOp fold : loop.getBody()->getOps<kernel::FoldOp>()) {
      vectorizeFold(fold, vectorBytes);
      return hints.prefetchFolds(loop);
    }
    loop = collapseLoops(loop);
    if (succeeded(vectorizeTranspose(loop, vectorBytes)))
      return;
    // Filling a narrow margin leaves nothing for lanes to share.
    if (kernel::Extent last = getExtents(loop).back();
        !last.hasLimit() || last.limit > 4 || !isFill(loop))
      vectorizeMap(loop, vectorBytes, hints);
  }
};

} // namespace
