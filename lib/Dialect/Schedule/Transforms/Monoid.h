// The state, the identity and the combine of each kind of combiner.

#ifndef PANE_LIB_DIALECT_SCHEDULE_TRANSFORMS_MONOID_H
#define PANE_LIB_DIALECT_SCHEDULE_TRANSFORMS_MONOID_H

#include "Analysis/Reducer.h"
#include "Dialect/Pane/PaneOps.h"
#include "Utils/Builders.h"

namespace mlir::pane {

/// One combiner as a monoid on a tuple of its own, its state.
class Monoid {
public:
  Monoid(ImplicitLocOpBuilder &b, ReduceWindowOp window, Combiner combiner)
      : b(b), window(window), combiner(std::move(combiner)) {}
  virtual ~Monoid() = default;

  virtual Values encode(ValueRange elements) = 0;
  virtual Values decode(ValueRange state) = 0;
  virtual Values combine(ValueRange left, ValueRange right) = 0;
  virtual Values getIdentity() = 0;
  /// Folds the state of a window's elements onto `inits`.
  virtual Values finish(ValueRange inits, ValueRange state) {
    return decode(combine(encode(inits), state));
  }
  /// Whether the state ends in a flag that every element sets.
  virtual bool endsInPresence() const { return false; }

  /// This combiner's share of one value for each input.
  Values pick(ValueRange all) const {
    return llvm::map_to_vector(combiner.positions,
                               [&](unsigned i) { return all[i]; });
  }
  ArrayRef<unsigned> getPositions() const { return combiner.positions; }

protected:
  Type getType() {
    return window.getInits()[combiner.positions.front()].getType();
  }

  ImplicitLocOpBuilder &b;
  ReduceWindowOp window;
  Combiner combiner;
};

/// The monoid for one `combiner` of `window`, which builds its code with `b`.
std::unique_ptr<Monoid> makeMonoid(ImplicitLocOpBuilder &b,
                                   ReduceWindowOp window,
                                   const Combiner &combiner);

} // namespace mlir::pane

#endif // PANE_LIB_DIALECT_SCHEDULE_TRANSFORMS_MONOID_H
