// Vector code for maps and stages.

#include "MapLanes.h"
#include "Analysis/LinearForm.h"
#include "Dialect/Kernel/IR/Builders.h"
#include "Dialect/Kernel/Utils/LaneEmitter.h"
#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "PadVectors.h"
#include "Utils/Types.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::pane;

/// One value of a step fills at most this many registers...
static constexpr int64_t maxRegisters = 4;
/// ...and a step is unrolled only up to about this many instructions.
static constexpr int64_t maxUnrolledOps = 96;

/// A step at an edge costs several others, so a row of fewer takes narrow ones.
static constexpr int64_t fewestStepsWithEdges = 8;

/// A loop of so few steps is no walk down a column.
static constexpr uint64_t mostTripsOfTaps = 2;

static constexpr int64_t minStreamedVectors = 64;
/// A row of unknown length that is shorter than a step gets this many times
/// fewer lanes, before it goes element by element.
static constexpr int64_t shortRowDivisor = 4;

namespace {
struct LaneCounts {
  /// Those that fill a register with the narrowest stored or loaded type.
  int64_t inRegister;
  /// Those of a step, which are more for a short body.
  int64_t inStep;
};
} // namespace

static LaneCounts chooseLanes(kernel::ParallelOp loop, int64_t vectorBytes) {
  int64_t narrowest = 8, widest = 1, ops = 0;
  loop.getBody()->walk([&](Operation *op) {
    Value value = isa<memref::StoreOp>(op) ? op->getOperand(0)
                  : op->getNumResults()    ? op->getResult(0)
                                           : Value();
    if (!value || !value.getType().isIntOrFloat())
      return;
    int64_t bytes = getElementBytes(value.getType());
    // An index is cast after its lanes are set apart, and so is never wide.
    if (!isa<arith::IndexCastOp>(op) ||
        !llvm::all_of(op->getUsers(), llvm::IsaPred<arith::TruncIOp>))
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
    std::optional<APInt> trips = walk.getStaticTripCount();
    if (ops <= 2 * maxUnrolledOps && !(trips && trips->ule(mostTripsOfTaps)))
      bytes = std::max(bytes, sched::TargetAttr::walkRegisters * vectorBytes /
                                  carried);
  });
  return {std::min(vectorBytes / narrowest, bytes / widest), bytes / widest};
}

/// Whether lanes along `index` may disagree at a condition.
static bool isTested(Value index) {
  auto depends = [&](Value operand) {
    return LinearForm::of(operand).terms.contains(index);
  };
  return index.getParentBlock()
      ->walk([&](Operation *op) {
        return WalkResult(
            failure(isa<arith::CmpIOp, arith::MinSIOp, arith::MaxSIOp>(op) &&
                    llvm::any_of(op->getOperands(), depends)));
      })
      .wasInterrupted();
}

/// The steps of `index` after which its remainders repeat, if they are few.
static int64_t findPeriod(Value index) {
  constexpr int64_t longestPeriod = 32;
  int64_t period = 1;
  index.getParentBlock()->walk([&](Operation *op) {
    if (!isa<arith::DivUIOp, arith::RemUIOp>(op) ||
        !LinearForm::of(op->getOperand(0)).terms.contains(index))
      return;
    int64_t divisor = getConstantIntValue(op->getOperand(1)).value_or(0);
    if (divisor > 0 && divisor <= longestPeriod &&
        std::lcm(period, divisor) <= longestPeriod)
      period = std::lcm(period, divisor);
  });
  return period;
}

/// Whether `index` has a part in how often some loop runs.
static bool boundsLoop(Value index) {
  SetVector<Value> reached;
  reached.insert(index);
  for (size_t next = 0; next < reached.size(); ++next)
    for (OpOperand &use : Value(reached[next]).getUses()) {
      Operation *user = use.getOwner();
      if (auto loop = dyn_cast<scf::ForOp>(user))
        if (use.getOperandNumber() < loop.getNumControlOperands())
          return true;
      if (isa<arith::ArithDialect>(user->getDialect()))
        reached.insert_range(user->getResults());
    }
  return false;
}

namespace {

/// Replaces one parallel loop by a loop over vectors and one over the rest.
class MapVectorizer {
public:
  MapVectorizer(kernel::ParallelOp loop, int64_t vectorBytes)
      : b(loop.getLoc(), loop), loop(loop), vectorBytes(vectorBytes),
        extents(getExtents(loop)), axis(extents.size() - 1) {
    LaneCounts lanes = chooseLanes(loop, vectorBytes);
    steps = lanes.inStep;
    // A short last dimension, such as three colours, lies whole in each step.
    int64_t last = extents.back().limit;
    if (axis > 0 && !extents.back().size &&
        !boundsLoop(loop.getIndices()[axis - 1]) &&
        (last < 8 || 2 * last <= lanes.inRegister ||
         (last < steps && llvm::isPowerOf2_64(last) &&
          !isTested(loop.getIndices()[axis - 1])))) {
      --axis;
      depth = last;
    }
    Value index = loop.getIndices()[axis];
    bool hasEdges = isTested(index);
    int64_t limit = extents[axis].hasLimit() ? extents[axis].limit : INT32_MAX;
    // A short row is one step, in which each condition is known when compiling.
    if (!extents[axis].size && axis > 0 && limit <= lanes.inStep / depth)
      steps = limit;
    else
      chooseSteps(hasEdges && limit < fewestStepsWithEdges * steps / depth
                      ? std::min<int64_t>(lanes.inRegister *
                                              llvm::bit_ceil<uint64_t>(depth),
                                          steps)
                      : steps,
                  limit);
  }

  void run(CacheHints hints) {
    if (steps * depth < 2)
      return;
    Index count = extents[axis].build(b).max(0);
    if (!extents[axis].size && axis > 0 && extents[axis].limit % steps != 0 &&
        (period > 1 || !loop.getRepeatable())) {
      emitWholeRows();
      return loop.erase();
    }
    Index done = emitVectors(Index(b, 0), count, hints);
    auto function = loop->getParentOfType<func::FuncOp>();
    if (extents[axis].size && steps >= 4 * shortRowDivisor * period &&
        function && function->hasAttr(kernel::attrs::shapes)) {
      extents[axis].limit = steps - 1;
      steps /= shortRowDivisor;
      ifAnyLeft(done, count, [&] { emitVectors(done, count, std::nullopt); });
      done = done + countCovered(count - done);
    }
    Value rest = count - done;
    if (!isZeroInteger(rest) && steps > 1) {
      extents[axis] = {rest, steps - 1};
      ifAnyLeft(done, count, [&] {
        buildLike(b, loop, extents, [&](ValueRange at) {
          Values indices = at;
          indices[axis] = done + at[axis];
          moveBody(b, *loop.getBody(), indices);
        });
      });
    }
    loop.erase();
  }

private:
  void chooseSteps(int64_t lanes, int64_t limit) {
    steps = std::max<int64_t>(lanes / llvm::bit_ceil<uint64_t>(depth), 1);
    // Each step starts at the same remainder, so its shuffles are known.
    if (steps > 1)
      period = findPeriod(loop.getIndices()[axis]);
    if (period > std::max(limit, steps))
      period = 1;
    steps = period * llvm::bit_floor<uint64_t>(
                         std::max<int64_t>(std::min(steps, limit) / period, 1));
  }

  /// Whether a last vector may move back, to end where its row does.
  bool overlaps() { return loop.getRepeatable() && period == 1; }

  Index countCovered(Index count) {
    Index whole = count / steps * steps;
    return overlaps() ? Index(b, buildSelect(b, count.isBelow(steps),
                                             Value(whole), Value(count))[0])
                      : whole;
  }

  /// Spares a walk over all rows in which there is nothing to do.
  void ifAnyLeft(Index done, Index count, function_ref<void()> body) {
    buildIf(b, axis > 0 ? done.isBelow(count) : buildAll(b, {}), body);
  }

  /// Each row ends in a shorter vector, as its last one may not move back.
  void emitWholeRows() {
    int64_t count = extents[axis].limit, vectors = count / steps;
    SmallVector<kernel::Extent> box(ArrayRef(extents).take_front(axis));
    box.push_back(vectors + 1);
    kernel::ParallelOp vectorized = buildLike(b, loop, box, [&](ValueRange at) {
      auto emit = [&](Index first, int64_t positions) {
        emitStep(at.drop_back(), first, positions);
      };
      Index number(b, at.back());
      buildEither(
          b, vectors == 0 ? Index(b, 0).isBelow(0) : number.isBelow(vectors),
          [&] { emit(number * steps, steps); },
          [&] { emit(Index(b, vectors * steps), count % steps); });
    });
    vectorized.setLanes(steps * depth);
    padVectors(vectorized);
  }

  /// Covers what it can of the positions from `begin` to `end`, and gives the
  /// first that is left.
  Index emitVectors(Index begin, Index end, std::optional<CacheHints> hints) {
    Index count = end - begin, covered = countCovered(count);
    Index vectors = covered.ceilDiv(steps);
    bool isExact = isZeroInteger(Value(count % steps));

    SmallVector<kernel::Extent> box(ArrayRef(extents).take_front(axis));
    box.push_back(extents[axis].inGroups(vectors, steps));
    // A line that is written twice costs more than streaming saves in a short
    // row.
    Value mayStream = b.createOrFold<arith::OrIOp>(
        Index(b, box.back().getBound()).isAtLeast(minStreamedVectors),
        (count % steps).equals(0));
    kernel::ParallelOp vectorized = buildLike(b, loop, box, [&](ValueRange at) {
      Index offset = Index(b, at.back()) * steps;
      emitStep(at.drop_back(),
               (overlaps() && !isExact ? offset.min(count - steps) : offset) +
                   begin,
               steps);
    });
    vectorized.setLanes(steps * depth);
    if (hints) {
      hints->streamStores(vectorized, mayStream);
      hints->prefetchColumns(vectorized);
      hints->prefetchRows(vectorized);
    }
    padVectors(vectorized);
    return covered + begin;
  }

  void emitStep(ValueRange outer, Value first, int64_t positions) {
    LaneEmitter emitter(b, positions * depth, vectorBytes);
    Values indices(loop.getIndices());
    for (auto [index, value] : llvm::zip(indices, outer))
      emitter.bindUniform(index, value);
    auto lanes = llvm::seq(positions * depth);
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
  int64_t vectorBytes;
  SmallVector<kernel::Extent> extents;
  /// One vector holds `steps` positions of `axis`, each with `depth` lanes.
  size_t axis;
  int64_t steps, depth = 1, period = 1;
};

} // namespace

void pane::vectorizeMap(kernel::ParallelOp loop, int64_t vectorBytes,
                        CacheHints hints) {
  MapVectorizer(loop, vectorBytes).run(hints);
}
