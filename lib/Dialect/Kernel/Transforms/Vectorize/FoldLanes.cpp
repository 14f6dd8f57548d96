// Vector code for the folds of scans and long windows.

#include "FoldLanes.h"
#include "Dialect/Kernel/Utils/LaneAccesses.h"
#include "Dialect/Kernel/Utils/LaneEmitter.h"
#include "Dialect/Kernel/Utils/Loops.h"
#include "Utils/Carry.h"
#include "Utils/MathLibrary.h"
#include "Utils/Types.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::pane;

namespace {

/// A step takes `depth` neighbouring elements for each lane.
class FoldVectorizer {
public:
  FoldVectorizer(ImplicitLocOpBuilder &b, kernel::FoldOp fold, Index begin,
                 int64_t lanes, int64_t depth, int64_t vectorBytes)
      : b(b), combiner(b, lanes, vectorBytes),
        accessor(b, lanes * depth, vectorBytes), fold(fold), lanes(lanes),
        depth(depth), begin(begin),
        steps((Index(b, fold.getLength()) - begin).max(0) / (lanes * depth)),
        carry(b, fold.getCombine().front(), steps.toSize()) {}

  /// Folds as many whole steps as there are onto `state`.
  Values run(ValueRange state, bool lanewise) {
    if (steps.toSize() == 0)
      return state;
    Values inits = combiner.getVectors(state);
    Values folded = lanewise ? foldLanewise(inits) : foldInOrder(inits);
    for (Value &value : folded)
      value = vector::ExtractOp::create(b, value, 0);
    return folded;
  }

  Index getEnd() const { return locate(steps); }

private:
  Index locate(Index step) const { return step * (lanes * depth) + begin; }

  /// Each lane folds its own elements, and a tree joins the lanes at the end.
  Values foldLanewise(const Values &inits) {
    auto foldAll = [&] {
      Values sums = carry.getState(buildFor(b, Index(b, 1), steps,
                                            carry.begin(load(Index(b, 0))),
                                            [&](Index i, ValueRange carried) {
                                              return advance(carried, load(i));
                                            })
                                       ->getResults());
      for (int64_t half = lanes / 2; half > 0; half /= 2)
        sums = combine(sums, shuffle(sums, sums, [&](int64_t lane) {
                         return lane ^ half;
                       }));
      return combine(inits, sums);
    };
    return buildIf(b, steps.isAtLeast(1), foldAll, [&] { return inits; });
  }

  /// Each lane scans its neighbours, and only their totals cross the lanes. So
  /// the elements keep their order, and each is combined about three times.
  Values foldInOrder(const Values &inits) {
    auto step = [&](Index i, ValueRange carried) {
      SmallVector<Values> rows = splitRows(load(i));
      for (int64_t row : llvm::seq<int64_t>(1, depth))
        rows[row] = combine(rows[row - 1], rows[row]);
      Values totals = scan(rows.back());
      if (!fold.getWrite().empty()) {
        Values soFar = carry.getState(carried);
        rows.back() = combine(soFar, totals);
        Values before = shuffle(soFar, rows.back(), [&](int64_t lane) {
          return lane == 0 ? 0 : lanes + lane - 1;
        });
        for (Values &row : MutableArrayRef(rows).drop_back())
          row = combine(before, row);
        write(i, joinRows(rows));
      }
      // The next step waits for one combine, and not for a shuffle as well.
      return advance(
          carried, shuffle(totals, totals, [&](int64_t) { return lanes - 1; }));
    };
    return carry.getState(
        buildFor(b, Index(b, 0), steps, carry.begin(inits), step)
            ->getResults());
  }

  Values combine(ValueRange left, ValueRange right) {
    Values arguments = left;
    llvm::append_range(arguments, right);
    combiner.bindVectors(fold.getCombine().getArguments(), arguments);
    return combiner.emit(fold.getCombine().front());
  }

  Values advance(ValueRange carried, ValueRange next) {
    return carry.advance(carried, next, [&](ValueRange x, ValueRange y) {
      return combine(x, y);
    });
  }

  Values shuffle(ValueRange first, ValueRange second,
                 function_ref<int64_t(int64_t)> source) {
    auto mask = llvm::map_to_vector(llvm::seq(lanes), source);
    Values shuffled;
    for (auto [x, y] : llvm::zip_equal(first, second))
      shuffled.push_back(b.createOrFold<vector::ShuffleOp>(x, y, mask));
    return shuffled;
  }

  /// Row `r` has the element `r` of each lane.
  SmallVector<Values> splitRows(Values elements) {
    for (Value &part : elements)
      part = transpose(b, part, lanes);
    return llvm::map_to_vector(llvm::seq(depth), [&](int64_t row) {
      return shuffle(elements, elements,
                     [&](int64_t lane) { return row * lanes + lane; });
    });
  }

  Values joinRows(ArrayRef<Values> rows) {
    return llvm::map_to_vector(llvm::seq(rows[0].size()), [&](size_t part) {
      auto getPart = [&](const Values &row) { return row[part]; };
      return transpose(b, concatenate(b, llvm::map_to_vector(rows, getPart)),
                       depth);
    });
  }

  Values load(Index step) {
    accessor.bindConsecutive(fold.getRead().getArgument(0), locate(step));
    return accessor.emit(fold.getRead().front());
  }

  void write(Index step, ValueRange folds) {
    Region &write = fold.getWrite();
    accessor.bindConsecutive(write.getArgument(0), locate(step));
    accessor.bindVectors(write.getArguments().drop_front(), folds);
    accessor.emit(write.front());
  }

  /// Sklansky's scan, whose first shuffles stay within 128 bits.
  Values scan(Values values) {
    for (int64_t half = 1; half < lanes; half *= 2) {
      Values lower = shuffle(values, values, [&](int64_t lane) {
        return (lane & -(2 * half)) + half - 1;
      });
      values = shuffle(values, combine(lower, values), [&](int64_t lane) {
        return lane & half ? lanes + lane : lane;
      });
    }
    return values;
  }

  ImplicitLocOpBuilder &b;
  LaneEmitter combiner, accessor;
  kernel::FoldOp fold;
  int64_t lanes, depth;
  Index begin, steps;
  Carry carry;
};

} // namespace

void pane::vectorizeFold(kernel::FoldOp fold, int64_t vectorBytes) {
  // Independent sums hide the latency of one combine, and a scan's rows share
  // the shuffles between lanes.
  constexpr int64_t registers = 4;
  bool lanewise = mayReorder(fold);
  int64_t widest = 1;
  for (Type type : fold.getResultTypes())
    widest = std::max(widest, getElementBytes(type));
  int64_t lanes = std::max<int64_t>(vectorBytes / widest, 2);
  int64_t trips = getConstantIntValue(fold.getLength())
                      .value_or(std::numeric_limits<int64_t>::max());

  ImplicitLocOpBuilder b(fold.getLoc(), fold);
  Index done(b, 0);
  Values state = fold.getInits();
  auto foldSteps = [&](int64_t width, int64_t depth) {
    FoldVectorizer vectorizer(b, fold, done, width, depth, vectorBytes);
    state = vectorizer.run(state, lanewise);
    done = vectorizer.getEnd();
  };
  // A costly combine waits for its results, so it gets more to do. More than
  // two of its states would not stay in registers.
  int64_t vectors = isCostly(fold.getCombine()) ? 2 : 1;
  int64_t width = lanes * (lanewise ? registers : vectors);
  int64_t depth = lanewise ? 1 : registers;
  if (trips >= 2 * width * depth)
    foldSteps(width, depth);
  while (lanes > 2 && (lanewise ? 1 : 2) * lanes > trips)
    lanes /= 2;
  foldSteps(lanes, 1);
  replaceByLoop(b, fold, done, state);
}
