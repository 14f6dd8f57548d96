// Chooses vector lanes for each map and stage on a CPU.

#include "CacheHints.h"
#include "Dialect/Kernel/Transforms/Passes.h"
#include "Dialect/Kernel/Utils/Form.h"
#include "Dialect/Kernel/Utils/LaneEmitter.h"
#include "Dialect/Kernel/Utils/Loops.h"
#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "FoldLanes.h"
#include "Utils/Simplify.h"
#include "Utils/Types.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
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
/// A row of unknown length that is shorter than a step gets this many times
/// fewer lanes, before it goes element by element.
static constexpr int64_t shortRowDivisor = 4;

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

/// The lanes that fill whole registers with the narrowest stored or loaded
/// type, and more for a short body.
static int64_t chooseLanes(kernel::ParallelOp loop, int64_t vectorBytes) {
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
static bool isFill(kernel::ParallelOp loop) {
  return llvm::all_of(loop.getBody()->without_terminator(), [](Operation &op) {
    return isa<memref::StoreOp>(op) ||
           (op.getNumResults() == 1 && op.getResult(0).getType().isIndex());
  });
}

namespace {

/// Replaces one parallel loop by a loop over vectors and one over the rest.
class MapVectorizer {
public:
  MapVectorizer(kernel::ParallelOp loop, int64_t vectorBytes)
      : b(loop.getLoc(), loop), loop(loop), extents(getExtents(loop)),
        axis(extents.size() - 1), steps(chooseLanes(loop, vectorBytes)) {
    // A short last dimension, such as three colours, lies whole in each step.
    int64_t last = extents.back().limit;
    bool isShort = last <= 4 || (last < steps && llvm::isPowerOf2_64(last));
    if (axis > 0 && isShort && !extents.back().size) {
      --axis;
      depth = last;
      steps = std::max<int64_t>(steps / llvm::bit_ceil<uint64_t>(last), 1);
    }
    if (extents[axis].hasLimit())
      steps = std::min<int64_t>(steps,
                                llvm::bit_floor<uint64_t>(extents[axis].limit));
  }

  void run(CacheHints hints) {
    if (steps * depth < 2)
      return;
    Index count = extents[axis].build(b).max(0);
    Index done = emitVectors(Index(b, 0), count, hints);
    auto function = loop->getParentOfType<func::FuncOp>();
    if (extents[axis].size && steps >= 4 * shortRowDivisor && function &&
        function->hasAttr(kernel::attrs::shapes)) {
      extents[axis].limit = steps - 1;
      steps /= shortRowDivisor;
      done = emitVectors(done, count, std::nullopt);
    }
    Value rest = count - done;
    if (!isZeroInteger(rest) && steps > 1) {
      extents[axis] = {rest, steps - 1};
      buildLike(b, loop, extents, [&](ValueRange at) {
        Values indices = at;
        indices[axis] = done + at[axis];
        moveBody(b, *loop.getBody(), indices);
      });
    }
    loop.erase();
  }

private:
  /// Covers what it can of the positions from `begin` to `end`, and gives the
  /// first that is left.
  Index emitVectors(Index begin, Index end, std::optional<CacheHints> hints) {
    Index count = end - begin;
    bool overlaps = loop.getRepeatable();
    Index vectors = count / steps, covered = vectors * steps;
    if (overlaps) {
      Value isShort = count.isBelow(steps);
      covered =
          Index(b, buildSelect(b, isShort, Value(covered), Value(count))[0]);
      vectors = covered.ceilDiv(steps);
    }
    bool isExact = isZeroInteger(Value(count % steps));

    SmallVector<kernel::Extent> box(ArrayRef(extents).take_front(axis));
    box.push_back(extents[axis].inGroups(vectors, steps));
    // A line that is written twice costs more than streaming saves in a short
    // row.
    Value mayStream =
        isExact ? buildAll(b, {})
                : Index(b, box.back().getBound()).isAtLeast(minStreamedVectors);
    kernel::ParallelOp vectorized = buildLike(b, loop, box, [&](ValueRange at) {
      Index offset = Index(b, at.back()) * steps;
      emitStep(at.drop_back(),
               (overlaps && !isExact ? offset.min(count - steps) : offset) +
                   begin);
    });
    vectorized.setLanes(steps * depth);
    if (hints) {
      hints->streamStores(vectorized, mayStream);
      hints->prefetchColumns(vectorized);
      hints->prefetchRows(vectorized);
    }
    return covered + begin;
  }

  void emitStep(ValueRange outer, Value first) {
    LaneEmitter emitter(b, steps * depth, /*hasMasks=*/true);
    Values indices(loop.getIndices());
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
  kernel::ParallelOp loop;
  SmallVector<kernel::Extent> extents;
  /// One vector holds `steps` positions of `axis`, each with `depth` lanes.
  size_t axis;
  int64_t steps, depth = 1;
};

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
    module.walk(expandExtremum);
    simplify(module);
  }

  static void vectorize(kernel::ParallelOp loop, int64_t vectorBytes,
                        CacheHints hints) {
    loop.setLanes(1);
    hoistInvariants(loop);
    for (kernel::FoldOp fold : loop.getBody()->getOps<kernel::FoldOp>())
      return vectorizeFold(fold, vectorBytes);
    loop = collapseLoops(loop);
    // Filling a narrow margin leaves nothing for lanes to share.
    if (kernel::Extent last = getExtents(loop).back();
        !last.hasLimit() || last.limit > 4 || !isFill(loop))
      MapVectorizer(loop, vectorBytes).run(hints);
  }
};

} // namespace
