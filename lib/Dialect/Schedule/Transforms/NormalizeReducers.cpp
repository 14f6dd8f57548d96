// Makes the init of each associative window the identity of its reducer.
//
//   window(x, init)   ->   finish(init, window(encode(x), identity))

#include "Dialect/Schedule/Transforms/NormalizeReducers.h"
#include "Dialect/Pane/Utils/Extents.h"
#include "Dialect/Schedule/Transforms/Passes.h"
#include "Monoid.h"
#include "Utils/Simplify.h"
#include "Utils/WindowAttributes.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

namespace mlir::pane {
#define GEN_PASS_DEF_NORMALIZEREDUCERS
#include "Dialect/Schedule/Transforms/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;
using namespace mlir::pane;

/// Builds the encoding map, the monoid window and the finishing map.
static std::pair<sched::WindowOp, Values>
buildMonoidWindow(ImplicitLocOpBuilder &b, ReduceWindowOp window,
                  ValueRange inputs, ArrayRef<Combiner> combiners) {
  SmallVector<std::unique_ptr<Monoid>> monoids;
  SmallVector<size_t> ends;
  SmallVector<int64_t> presence;
  Values identity;
  for (const Combiner &combiner : combiners) {
    monoids.push_back(makeMonoid(b, window, combiner));
    identity.append(monoids.back()->getIdentity());
    ends.push_back(identity.size());
    if (monoids.back()->endsInPresence())
      presence.push_back(identity.size() - 1);
  }
  auto getState = [&](ValueRange all, size_t i) {
    return all.take_front(ends[i]).drop_front(i == 0 ? 0 : ends[i - 1]);
  };

  Values encoded = buildMap(b, getSizes(inputs.front()), [&](ValueRange at) {
    Values elements = buildExtracts(b, inputs, at), state;
    for (auto &monoid : monoids)
      state.append(monoid->encode(monoid->pick(elements)));
    return state;
  });

  TypeRange types = ValueRange(identity).getTypes();
  auto folded = sched::WindowOp::create(b, encoded, identity, window.getAxes());
  {
    OpBuilder::InsertionGuard guard(b);
    Block *body = b.createBlock(&folded.getReducer());
    SmallVector<Location> locations(types.size(), b.getLoc());
    Values left(body->addArguments(types, locations));
    Values right(body->addArguments(types, locations)), state;
    for (auto [i, monoid] : llvm::enumerate(monoids))
      state.append(monoid->combine(getState(left, i), getState(right, i)));
    sched::YieldOp::create(b, state);
  }
  folded.setMonoid(true);
  folded.setCommutative(
      llvm::all_of(combiners, std::mem_fn(&Combiner::commutative)));
  folded.setIdempotent(
      llvm::all_of(combiners, std::mem_fn(&Combiner::idempotent)));
  if (!presence.empty())
    folded.setPresent(presence);

  Values results =
      buildMap(b, getSizes(folded.getResult(0)), [&](ValueRange at) {
        Values state = buildExtracts(b, folded.getResults(), at);
        Values elements(inputs.size());
        for (auto [i, monoid] : llvm::enumerate(monoids))
          for (auto [position, element] :
               llvm::zip_equal(monoid->getPositions(),
                               monoid->finish(monoid->pick(window.getInits()),
                                              getState(state, i))))
            elements[position] = element;
        return elements;
      });
  return {folded, results};
}

bool pane::mayNotEnd(Region &reducer) {
  auto isFixed = [&](Value bound) {
    return !reducer.isAncestor(bound.getParentRegion()) ||
           matchPattern(bound, m_Constant());
  };
  WalkResult walk = reducer.walk([&](LoopLikeOpInterface loop) {
    auto counted = dyn_cast<scf::ForOp>(*loop);
    return WalkResult(success(counted && isFixed(counted.getLowerBound()) &&
                              isFixed(counted.getUpperBound()) &&
                              isFixed(counted.getStep())));
  });
  return walk.wasInterrupted();
}

static std::optional<SmallVector<Combiner>> getCombiners(ReduceWindowOp op) {
  if (auto recognized = recognizeReducer(op.getReducer()))
    return recognized;
  if (!op.getAssociative() || mayNotEnd(op.getReducer()))
    return std::nullopt;
  // Like a selection, it is known only by its code.
  return {{Combiner{CombinerKind::Selection,
                    llvm::to_vector<2>(llvm::seq(op.getNumResults())),
                    /*commutative=*/false}}};
}

sched::WindowOp pane::normalizeReducer(ReduceWindowOp window) {
  ImplicitLocOpBuilder b(window.getLoc(), window);
  Values inputs;
  for (auto [input, init] : llvm::zip(window.getInputs(), window.getInits())) {
    auto type = cast<RankedTensorType>(input.getType()).clone(init.getType());
    inputs.push_back(getStorageType(input.getType()) == type
                         ? castToStorage(b, b.getLoc(), input)
                         : ConvertOp::create(b, type, input));
    inputs.back() =
        castToType(b, inputs.back(), type.clone(window.getInputShape()));
  }

  sched::WindowOp normalized;
  Values results;
  if (auto combiners = getCombiners(window)) {
    std::tie(normalized, results) =
        buildMonoidWindow(b, window, inputs, *combiners);
  } else {
    normalized =
        sched::WindowOp::create(b, inputs, window.getInits(), window.getAxes());
    moveReducer<sched::YieldOp>(window, normalized);
    results = normalized.getResults();
  }
  replaceWithCasts(b, window.getResults(), results);
  window.erase();
  return normalized;
}

namespace {
struct NormalizeReducersPass
    : pane::impl::NormalizeReducersBase<NormalizeReducersPass> {
  void runOnOperation() override {
    if (failed(resolveShapes(getOperation())))
      return signalPassFailure();
    getOperation()->walk([](ReduceWindowOp op) { normalizeReducer(op); });
    simplify(getOperation());
  }
};
} // namespace
