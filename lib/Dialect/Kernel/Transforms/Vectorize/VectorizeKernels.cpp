// Chooses vector lanes for each map and stage on a CPU.

#include "CacheHints.h"
#include "Dialect/Kernel/Transforms/Passes.h"
#include "Dialect/Kernel/Utils/LaneEmitter.h"
#include "Dialect/Kernel/Utils/Loops.h"
#include "FoldLanes.h"
#include "Utils/KernelForm.h"
#include "Utils/Simplify.h"
#include "Utils/Types.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"

namespace mlir::pane {
#define GEN_PASS_DEF_VECTORIZEKERNELS
#include "Dialect/Kernel/Transforms/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;
using namespace mlir::pane;

/// One value of a step fills at most this many registers...
static constexpr int64_t maxRegisters = 4;
/// ...and a step is unrolled only up to about this many instructions.
static constexpr int64_t maxUnrolledOps = 96;

static constexpr int64_t minStreamedVectors = 64;

/// A donated argument is copied unless the caller passed one buffer for both.
static void expandCopy(memref::CopyOp copy) {
  ImplicitLocOpBuilder b(copy.getLoc(), copy);
  auto getAddress = [&](Value buffer) -> Value {
    return memref::ExtractAlignedPointerAsIndexOp::create(b, buffer);
  };
  Value differ = arith::CmpIOp::create(b, arith::CmpIPredicate::ne,
                                       getAddress(copy.getSource()),
                                       getAddress(copy.getTarget()));
  buildIf(b, differ, [&] { buildCopy(b, copy.getSource(), copy.getTarget()); });
  copy.erase();
}

/// Hoists what all iterations share, also loads of one-element buffers.
static void hoistInvariants(LoopLikeOpInterface loop) {
  DenseSet<Value> stored;
  loop->walk([&](memref::StoreOp store) { stored.insert(store.getMemRef()); });
  moveLoopInvariantCode(
      loop.getLoopRegions(),
      [&](Value value, Region *) { return loop.isDefinedOutsideOfLoop(value); },
      [&](Operation *op, Region *) {
        if (auto load = dyn_cast<memref::LoadOp>(op))
          return load.getMemRefType().getNumElements() == 1 &&
                 !stored.contains(load.getMemRef());
        return isPure(op);
      },
      [&](Operation *op, Region *) { loop.moveOutOfLoop(op); });
}

/// The lanes that fill whole registers with the narrowest stored or loaded
/// type, and more for a short body.
static int64_t chooseLanes(scf::ParallelOp loop, int64_t vectorBytes) {
  int64_t narrowest = 8, widest = 1, ops = 0;
  loop.getBody()->walk([&](Operation *op) {
    Value value = isa<memref::StoreOp>(op) ? op->getOperand(0)
                  : op->getNumResults()    ? op->getResult(0)
                                           : Value();
    if (!value || !value.getType().isIntOrFloat())
      return;
    int64_t bytes = getElementBytes(value.getType());
    widest = std::max(widest, bytes);
    if (isa<memref::LoadOp, memref::StoreOp>(op))
      narrowest = std::min(narrowest, bytes);
    ++ops;
  });
  int64_t registers = std::clamp<int64_t>(
      std::max<int64_t>(widest / narrowest,
                        llvm::bit_floor<uint64_t>(maxUnrolledOps / (ops + 1))),
      1, maxRegisters);
  int64_t bytes = registers * vectorBytes;
  // A walk down a column takes as many lines of each row as registers can
  // carry.
  loop.walk([&](scf::ForOp walk) {
    unsigned carried = llvm::bit_ceil(walk.getNumResults());
    if (ops <= 2 * maxUnrolledOps)
      bytes = std::max(bytes, 2 * maxRegisters * vectorBytes / carried);
  });
  return bytes / widest;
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
static bool isFill(scf::ParallelOp loop) {
  return llvm::all_of(loop.getBody()->without_terminator(), [](Operation &op) {
    return isa<memref::StoreOp>(op) ||
           (op.getNumResults() == 1 && op.getResult(0).getType().isIndex());
  });
}

namespace {

/// Replaces one parallel loop by a loop over vectors and one over the rest.
class MapVectorizer {
public:
  MapVectorizer(scf::ParallelOp loop, int64_t vectorBytes)
      : b(loop.getLoc(), loop), loop(loop), extents(getExtents(loop)),
        axis(extents.size() - 1), steps(chooseLanes(loop, vectorBytes)) {
    // A short last dimension, such as three colours, lies whole in each step.
    int64_t last = extents.back();
    bool isShort = last <= 4 || (last < steps && llvm::isPowerOf2_64(last));
    if (axis > 0 && isShort && isZeroInteger(loop.getLowerBound().back()) &&
        getConstantIntValue(loop.getUpperBound().back()) == last) {
      --axis;
      depth = last;
      steps = std::max<int64_t>(steps / llvm::bit_ceil<uint64_t>(last), 1);
    }
    steps = std::min<int64_t>(steps, llvm::bit_floor<uint64_t>(extents[axis]));
  }

  void run(int64_t streamingBytes) {
    if (steps * depth < 2)
      return;
    Index begin(b, loop.getLowerBound()[axis]);
    Index count = (Index(b, loop.getUpperBound()[axis]) - begin).max(0);
    bool overlaps = loop->hasAttr(marks::repeatable);
    Index vectors = count / steps, covered = vectors * steps;
    if (overlaps) {
      Value isShort = count.isBelow(steps);
      covered =
          Index(b, buildSelect(b, isShort, Value(covered), Value(count))[0]);
      vectors = covered.ceilDiv(steps);
    }
    bool isExact = isZeroInteger(Value(count % steps));

    Values begins = loop.getLowerBound().take_front(axis + 1);
    Values ends = loop.getUpperBound().take_front(axis + 1);
    begins.back() = Index(b, 0);
    ends.back() = vectors;
    auto vectorized = cast<scf::ParallelOp>(
        buildParallel(b, begins, ends, [&](ValueRange at) {
          Index offset = Index(b, at.back()) * steps;
          if (overlaps && !isExact)
            offset = offset.min(count - steps);
          emitStep(at.drop_back(), begin + offset);
        }));

    SmallVector<int64_t> vectorExtents(ArrayRef(extents).take_front(axis));
    vectorExtents.push_back(llvm::divideCeil(extents[axis], steps));
    vectorized->setAttr(marks::extents, b.getDenseI64ArrayAttr(vectorExtents));
    // A line that is written twice costs more than streaming saves in a short
    // row.
    if (isExact || vectorExtents.back() >= minStreamedVectors)
      streamStores(vectorized, streamingBytes);
    prefetchColumns(vectorized);
    prefetchRows(vectorized);

    if (isZeroInteger(Value(count - covered)))
      return loop.erase();
    loop.getLowerBoundMutable()[axis].set(begin + covered);
    extents[axis] = steps - 1;
    loop->setAttr(marks::extents, b.getDenseI64ArrayAttr(extents));
  }

private:
  void emitStep(ValueRange outer, Value first) {
    LaneEmitter emitter(b, steps * depth);
    Values indices = loop.getInductionVars();
    for (auto [index, value] : llvm::zip(indices, outer))
      emitter.bindUniform(index, value);
    auto lanes = llvm::seq(steps * depth);
    emitter.bindAffine(
        indices[axis], first,
        llvm::map_to_vector(lanes, [&](int64_t lane) { return lane / depth; }));
    if (axis + 1 < indices.size())
      emitter.bindAffine(indices.back(), Index(b, 0),
                         llvm::map_to_vector(lanes, [&](int64_t lane) {
                           return lane % depth;
                         }));
    emitter.emit(*loop.getBody());
  }

  ImplicitLocOpBuilder b;
  scf::ParallelOp loop;
  SmallVector<int64_t> extents;
  /// One vector holds `steps` positions of `axis`, each with `depth` lanes.
  size_t axis;
  int64_t steps, depth = 1;
};

struct VectorizeKernelsPass
    : pane::impl::VectorizeKernelsBase<VectorizeKernelsPass> {
  using VectorizeKernelsBase::VectorizeKernelsBase;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    simplify(module);
    module.walk(expandCopy);
    SmallVector<scf::ParallelOp> loops;
    module.walk([&](scf::ParallelOp loop) {
      if (!loop->hasAttr(marks::tiles))
        loops.push_back(loop);
    });
    for (scf::ParallelOp loop : loops)
      vectorize(loop);
    inlineCalls();
    module.walk(expandExtremum);
    simplify(module);
  }

  void vectorize(scf::ParallelOp loop) {
    hoistInvariants(loop);
    for (scf::ForOp inner : loop.getOps<scf::ForOp>())
      if (inner->hasAttr(marks::fold))
        return vectorizeFold(inner, vectorBytes);
    loop = collapseLoops(loop);
    // Filling a narrow margin leaves nothing for lanes to share.
    if (getExtents(loop).back() > 4 || !isFill(loop))
      MapVectorizer(loop, vectorBytes).run(streamingBytes);
  }

  void inlineCalls() {
    SymbolTable symbols(getOperation());
    SetVector<Operation *> callees;
    getOperation().walk([&](func::CallOp call) {
      auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
      if (callee.isExternal() || !call->getParentOfType<scf::ParallelOp>())
        return;
      ImplicitLocOpBuilder b(call.getLoc(), call);
      call->replaceAllUsesWith(
          inlineCopy(b, callee.front(), call.getOperands()));
      call.erase();
      callees.insert(callee);
    });
    for (Operation *callee : callees)
      callee->erase();
  }
};

} // namespace
