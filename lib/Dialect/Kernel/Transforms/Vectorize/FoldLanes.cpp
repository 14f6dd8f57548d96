// Vector code for the folds of scans and long windows.

#include "FoldLanes.h"
#include "Dialect/Kernel/Utils/LaneEmitter.h"
#include "Dialect/Kernel/Utils/Loops.h"
#include "Utils/Types.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::pane;

namespace {

class FoldVectorizer {
public:
  FoldVectorizer(kernel::FoldOp fold, int64_t lanes)
      : b(fold.getLoc(), fold), emitter(b, lanes), fold(fold), lanes(lanes) {}

  /// Each lane folds its own elements, and a tree joins the lanes at the end.
  Values foldLanewise(Index vectors) {
    Values inits = emitter.getVectors(fold.getInits());
    auto foldAll = [&] {
      Values sums = buildFor(b, Index(b, 1), vectors, loadElements(Index(b, 0)),
                             [&](Index i, ValueRange carried) {
                               return combine(carried, loadElements(i));
                             })
                        ->getResults();
      for (int64_t half = lanes / 2; half > 0; half /= 2)
        sums = combine(sums, shuffle(sums, sums, [&](int64_t lane) {
                         return lane ^ half;
                       }));
      return combine(inits, sums);
    };
    return buildIf(b, vectors.isAtLeast(1), foldAll, [&] { return inits; });
  }

  /// Scans each vector, so that the elements keep their order.
  Values foldInOrder(Index vectors) {
    auto step = [&](Index i, ValueRange carried) {
      Values prefixes = scan(loadElements(i));
      if (Region &write = fold.getWrite(); !write.empty()) {
        emitter.bindConsecutive(write.getArgument(0), i * lanes);
        emitter.bindVectors(write.getArguments().drop_front(),
                            combine(carried, prefixes));
        emitter.emit(write.front());
      }
      // The next step waits for one combine, and not for a shuffle as well.
      return combine(carried, shuffle(prefixes, prefixes,
                                      [&](int64_t) { return lanes - 1; }));
    };
    return buildFor(b, Index(b, 0), vectors,
                    emitter.getVectors(fold.getInits()), step)
        ->getResults();
  }

  void run(bool lanewise) {
    Index vectors = Index(b, fold.getLength()).max(0) / lanes;
    Values folded = lanewise ? foldLanewise(vectors) : foldInOrder(vectors);
    for (Value &value : folded)
      value = vector::ExtractOp::create(b, value, 0);
    replaceByLoop(b, fold, vectors * lanes, folded);
  }

private:
  Values combine(ValueRange left, ValueRange right) {
    Values arguments = left;
    llvm::append_range(arguments, right);
    emitter.bindVectors(fold.getCombine().getArguments(), arguments);
    return emitter.emit(fold.getCombine().front());
  }

  Values shuffle(ValueRange first, ValueRange second,
                 function_ref<int64_t(int64_t)> source) {
    auto mask = llvm::map_to_vector(llvm::seq(lanes), source);
    Values shuffled;
    for (auto [x, y] : llvm::zip_equal(first, second))
      shuffled.push_back(vector::ShuffleOp::create(b, x, y, mask));
    return shuffled;
  }

  Values loadElements(Index vector) {
    emitter.bindConsecutive(fold.getRead().getArgument(0), vector * lanes);
    return emitter.emit(fold.getRead().front());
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

  ImplicitLocOpBuilder b;
  LaneEmitter emitter;
  kernel::FoldOp fold;
  int64_t lanes;
};

} // namespace

void pane::vectorizeFold(kernel::FoldOp fold, int64_t vectorBytes) {
  // Independent sums hide the latency of one combine.
  constexpr int64_t lanewiseRegisters = 4;
  bool lanewise = fold.getCommutative() && fold.getWrite().empty();
  int64_t widest = 1;
  for (Type type : fold.getResultTypes())
    widest = std::max(widest, getElementBytes(type));
  int64_t lanes = std::max<int64_t>(vectorBytes / widest, 2);
  int64_t trips = getConstantIntValue(fold.getLength())
                      .value_or(std::numeric_limits<int64_t>::max());
  if (lanewise && trips >= 4 * lanewiseRegisters * lanes)
    lanes *= lanewiseRegisters;
  while (lanes > 2 && 2 * lanes > trips)
    lanes /= 2;
  FoldVectorizer(fold, lanes).run(lanewise);
}
