// Plans the sparse table of the doubling method: levels of ever longer folds.

#ifndef PANE_DIALECT_SCHEDULE_TRANSFORMS_DOUBLING_H
#define PANE_DIALECT_SCHEDULE_TRANSFORMS_DOUBLING_H

#include "Dialect/Schedule/IR/ScheduleOps.h"

namespace mlir::pane {

/// The fold of `length` elements, from the previous level at `longTaps` and
/// then single elements at `shortTaps`.
struct Level {
  int64_t length;
  SmallVector<int64_t> longTaps, shortTaps;
  /// If not 0, there are no taps. Van Herk's method joins the previous level's
  /// folds, which are this long, with a lane for each position in a piece.
  int64_t vanHerkPiece = 0;
};

/// The levels that a doubling `step` names. The last one has taps.
SmallVector<Level> readLevels(sched::StepAttr step, bool isIdempotent);

/// Whether a level of `levels` reads single elements beside the level before
/// it.
bool needsElements(ArrayRef<Level> levels);

/// What the parts of a method cost for one reducer, in loads for each element.
class FoldCosts {
public:
  /// Van Herk's method is sequential, so only `inSerialTile` may it make a
  /// level.
  FoldCosts(sched::WindowOp window, bool inSerialTile);

  /// What `count` combines cost beyond the loads of their operands.
  double getCombines(int64_t count) const { return count * combine; }
  double getTaps(int64_t count) const { return count + getCombines(count - 1); }
  /// What a table adds for each element: a store, and a loop around it.
  static constexpr double table = 2;
  /// What a load adds if it may cross a cache line.
  static constexpr double misaligned = 0.3;
  /// A suffix, a prefix and their join each take a combine, and about two
  /// accesses.
  double getVanHerk() const { return 6 + getCombines(3); }
  double get(const Level &level) const;
  double get(ArrayRef<Level> levels) const;

  /// The cheapest levels from single elements to folds of `size`. The last one
  /// has taps.
  SmallVector<Level> planLevels(int64_t size) const;

private:
  struct Plan;
  Plan extend(Plan plan, Level level) const;
  /// The cheapest plan without van Herk's method. `known` caches those by size.
  Plan findTapped(int64_t size, DenseMap<int64_t, Plan> &known) const;

  bool isIdempotent;
  double combine = 0;
  /// The states in one vector, or 0 if van Herk's method may make no level.
  int64_t lanes = 0;
};

} // namespace mlir::pane

#endif // PANE_DIALECT_SCHEDULE_TRANSFORMS_DOUBLING_H
