// The state that a long fold carries from step to step.

#ifndef PANE_UTILS_CARRY_H
#define PANE_UTILS_CARRY_H

#include "Utils/Builders.h"

namespace mlir::pane {

/// Each step of an f32 sum may lose half a unit in the last place, so a long
/// one is carried in f64. Other parts of the state are carried as they are.
/// States may be scalars or vectors.
class Carry {
public:
  using Combiner = function_ref<Values(ValueRange, ValueRange)>;

  /// For a fold that must round as it is written.
  explicit Carry(ImplicitLocOpBuilder &b) : b(b) {}
  /// For a fold with the associative `combine`, of up to `steps` steps.
  Carry(ImplicitLocOpBuilder &b, Block &combine, Size steps);

  Values begin(ValueRange state) const;
  Values advance(ValueRange carried, ValueRange next, Combiner combine) const;
  Values getState(ValueRange carried) const;

private:
  ImplicitLocOpBuilder &b;
  SmallVector<size_t> sums;
};

} // namespace mlir::pane

#endif // PANE_UTILS_CARRY_H
