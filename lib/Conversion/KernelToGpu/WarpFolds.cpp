// Maps a reduction or scan to a warp. Its bracketing depends on the warp's size
// and the shapes alone, so every run gives the same bits.

#include "Dialect/Kernel/Utils/LaneEmitter.h"
#include "Dialect/Kernel/Utils/Loops.h"
#include "Mapping.h"
#include "Utils/Carry.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::pane;

namespace {

/// A shorter fold would leave most of a warp idle.
constexpr int64_t shortestWarpFold = 16;

/// Shuffles a scalar of any type, as 32-bit words.
Value shuffle(ImplicitLocOpBuilder &b, Value value, gpu::ShuffleMode mode,
              Value operand, int64_t warpSize) {
  Type type = value.getType(), word = b.getI32Type();
  auto again = [&](Value other) {
    return shuffle(b, other, mode, operand, warpSize);
  };
  if (type.isIndex())
    return arith::IndexCastOp::create(
        b, type, again(arith::IndexCastOp::create(b, b.getI64Type(), value)));
  unsigned width = type.getIntOrFloatBitWidth();
  if (isa<FloatType>(type))
    return arith::BitcastOp::create(
        b, type,
        again(arith::BitcastOp::create(b, b.getIntegerType(width), value)));
  if (width < 32)
    return arith::TruncIOp::create(
        b, type, again(arith::ExtUIOp::create(b, word, value)));
  if (width == 32)
    return gpu::ShuffleOp::create(
               b, value, arith::IndexCastOp::create(b, word, operand),
               arith::ConstantIntOp::create(b, word, warpSize), mode)
        .getShuffleResult();

  Value half = arith::ConstantIntOp::create(b, type, 32);
  auto shuffleLowWord = [&](Value wide) -> Value {
    return arith::ExtUIOp::create(
        b, type, again(arith::TruncIOp::create(b, word, wide)));
  };
  Value low = shuffleLowWord(value);
  Value high = shuffleLowWord(arith::ShRUIOp::create(b, value, half));
  return arith::OrIOp::create(b, low, arith::ShLIOp::create(b, high, half));
}

/// A warp takes a fold in steps. In a step each thread folds a few neighbouring
/// elements, and shuffles combine the threads in order.
class WarpFold {
public:
  WarpFold(KernelBuilder &kernel, kernel::FoldOp fold, Index thread)
      : b(kernel.b), fold(fold), thread(thread), warpSize(kernel.warpSize) {}

  Values emit() {
    SmallVector<Access> accesses = findAccesses(fold.getRead().getArgument(0));
    if (!fold.getWrite().empty())
      accesses.append(findAccesses(fold.getWrite().getArgument(0)));
    Index length = Index(b, fold.getLength()).max(0);
    int64_t lanes = getNaturalLanes(accesses);
    std::optional<int64_t> knownLength = getConstantIntValue(Value(length));
    while (lanes > 1 && knownLength && *knownLength < lanes * warpSize)
      lanes /= 2;

    int64_t stepSize = lanes * warpSize;
    Index steps = length / stepSize;
    auto startOf = [&](Index step) { return step * stepSize + thread * lanes; };
    Carry carry(b, fold.getCombine().front(), steps.toSize());
    Values carried = mayReorder(fold)
                         ? reduceInAnyOrder(steps, lanes, carry, startOf)
                         : foldInOrder(steps, lanes, carry, startOf);

    // Threads past the end compute the last element again, to no effect.
    Index done = steps * stepSize;
    return repeat(Index(b, 0), (length - done).ceilDiv(warpSize), carried,
                  [&](Index step, ValueRange carried) {
                    Index first = done + step * warpSize;
                    return combine(carried,
                                   emitStep(carried,
                                            (first + thread).min(length - 1), 1,
                                            (length - first).min(warpSize)));
                  });
  }

private:
  Values repeat(Index begin, Index end, ValueRange inits,
                function_ref<Values(Index, ValueRange)> body) {
    return buildFor(b, begin, end, inits, body)->getResults();
  }

  Values combine(ValueRange left, ValueRange right) {
    return buildCombine(b, fold, left, right);
  }

  Values shuffleAll(ValueRange values, gpu::ShuffleMode mode, Value operand) {
    return llvm::map_to_vector(values, [&](Value value) {
      return shuffle(b, value, mode, operand, warpSize);
    });
  }

  /// The running folds of this thread's elements from `start` on.
  SmallVector<Values> foldOwn(LaneEmitter &emitter, Index start,
                              int64_t lanes) {
    emitter.bindConsecutive(fold.getRead().getArgument(0), start);
    Values vectors = emitter.emit(fold.getRead().front());
    SmallVector<Values> running;
    for (int64_t lane : llvm::seq(lanes)) {
      Values element = llvm::map_to_vector(vectors, [&](Value vector) {
        return b.createOrFold<vector::ExtractOp>(vector, lane);
      });
      running.push_back(lane == 0 ? element : combine(running.back(), element));
    }
    return running;
  }

  /// The fold of the `totals` of this thread and all earlier ones.
  Values scanThreads(Values totals) {
    for (int64_t distance = 1; distance < warpSize; distance *= 2) {
      Values joined = combine(
          shuffleAll(totals, gpu::ShuffleMode::UP, Index(b, distance)), totals);
      totals = buildSelect(b, thread.isBelow(distance), totals, joined);
    }
    return totals;
  }

  void bindLanes(LaneEmitter &emitter, ValueRange scalars,
                 ArrayRef<Values> lanes) {
    for (auto [number, scalar] : llvm::enumerate(scalars)) {
      Values elements =
          llvm::map_to_vector(lanes, [&, number = number](const Values &lane) {
            return lane[number];
          });
      if (lanes.size() == 1)
        emitter.bindUniform(scalar, elements.front());
      else
        emitter.bindVectors(
            scalar,
            ValueRange(vector::FromElementsOp::create(
                           b, VectorType::get(lanes.size(), scalar.getType()),
                           elements)
                           .getResult()));
    }
  }

  /// One step, of which the first `active` threads count. Gives the fold of its
  /// own elements.
  Values emitStep(ValueRange soFar, Index start, int64_t lanes, Index active) {
    LaneEmitter emitter(b, lanes);
    SmallVector<Values> own = foldOwn(emitter, start, lanes);
    Values totals = scanThreads(own.back());
    if (Region &write = fold.getWrite(); !write.empty()) {
      Values joined =
          combine(soFar, shuffleAll(totals, gpu::ShuffleMode::UP, Index(b, 1)));
      Values before = buildSelect(b, thread.equals(0), soFar, joined);
      for (Values &running : own)
        running = combine(before, running);
      buildIf(b, thread.isBelow(active), [&] {
        emitter.bindConsecutive(write.getArgument(0), start);
        bindLanes(emitter, write.getArguments().drop_front(), own);
        emitter.emit(write.front());
      });
    }
    return shuffleAll(totals, gpu::ShuffleMode::IDX, active - 1);
  }

  Values advance(const Carry &carry, ValueRange carried, ValueRange next) {
    return carry.advance(carried, next, [&](ValueRange x, ValueRange y) {
      return combine(x, y);
    });
  }

  Values foldInOrder(Index steps, int64_t lanes, const Carry &carry,
                     function_ref<Index(Index)> startOf) {
    return carry.getState(
        repeat(Index(b, 0), steps, carry.begin(fold.getInits()),
               [&](Index step, ValueRange carried) {
                 Values soFar = carry.getState(carried);
                 return advance(
                     carry, carried,
                     emitStep(soFar, startOf(step), lanes, Index(b, warpSize)));
               }));
  }

  /// Threads keep their own totals over all steps, and meet once.
  Values reduceInAnyOrder(Index steps, int64_t lanes, const Carry &carry,
                          function_ref<Index(Index)> startOf) {
    auto totalOf = [&](Index step) {
      LaneEmitter emitter(b, lanes);
      return foldOwn(emitter, startOf(step), lanes).back();
    };
    return buildIf(
        b, steps.isAtLeast(1),
        [&] {
          Values totals = carry.getState(
              repeat(Index(b, 1), steps, carry.begin(totalOf(Index(b, 0))),
                     [&](Index step, ValueRange carried) {
                       return advance(carry, carried, totalOf(step));
                     }));
          return combine(fold.getInits(),
                         shuffleAll(scanThreads(totals), gpu::ShuffleMode::IDX,
                                    Index(b, warpSize - 1)));
        },
        [&] { return Values(fold.getInits()); });
  }

  ImplicitLocOpBuilder &b;
  kernel::FoldOp fold;
  /// The thread's number in its warp.
  Index thread;
  int64_t warpSize;
};

} // namespace

bool pane::isWorthWarp(kernel::FoldOp fold) {
  // Every lane runs what comes before the fold, so that must store nothing.
  for (Operation *op = fold->getPrevNode(); op; op = op->getPrevNode())
    if (holds<memref::StoreOp>(op))
      return false;
  return getConstantIntValue(fold.getLength()).value_or(shortestWarpFold) >=
         shortestWarpFold;
}

void pane::mapFold(KernelBuilder &kernel, kernel::FoldOp fold) {
  ImplicitLocOpBuilder &b = kernel.b;
  auto launch = cast<kernel::LaunchOp>(fold->getParentOp());
  Block &body = *launch.getBody();
  int64_t warpSize = kernel.warpSize;
  auto moveHere = [&](Block::iterator begin, Operation *end) {
    b.getInsertionBlock()->getOperations().splice(
        b.getInsertionPoint(), body.getOperations(), begin, end->getIterator());
  };
  auto runWarp = [&](ValueRange at) {
    for (auto [index, value] : llvm::zip_equal(body.getArguments(), at))
      index.replaceAllUsesWith(value);
    moveHere(body.begin(), fold);
    Index lane = kernel.getThreadInBlock() % warpSize;
    fold.replaceAllUsesWith(WarpFold(kernel, fold, lane).emit());
    buildIf(b, lane.equals(0), [&] {
      moveHere(std::next(fold->getIterator()), body.getTerminator());
    });
  };
  Index threads = Index(b, countElements(b, getBounds(b, launch))) * warpSize;
  kernel.forEachThread(threads.toSize(), [&](Index thread) {
    kernel.runPoint(launch, thread / warpSize, runWarp);
  });
}
