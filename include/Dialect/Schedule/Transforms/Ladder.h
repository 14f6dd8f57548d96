// Plans the ladder of ever longer folds that the doubling method climbs.

#ifndef PANE_DIALECT_SCHEDULE_TRANSFORMS_LADDER_H
#define PANE_DIALECT_SCHEDULE_TRANSFORMS_LADDER_H

#include "Dialect/Pane/PaneOps.h"

namespace mlir::pane {

/// The fold of `length` elements, from the previous rung at `longTaps` and then
/// single elements at `shortTaps`.
struct Rung {
  int64_t length;
  SmallVector<int64_t> longTaps, shortTaps;
  /// If not 0, there are no taps. Van Herk's method joins the previous rung's
  /// folds, which are this long, with a lane for each position in a piece.
  int64_t sweptPiece = 0;
};

/// Whether a rung of `ladder` reads single elements beside the rung before it.
bool needsElements(ArrayRef<Rung> ladder);

/// What the parts of a method cost for one reducer, in loads for each element.
class FoldCosts {
public:
  /// Only a CPU's tile can sweep: it would leave most of a GPU's threads idle.
  FoldCosts(ReduceWindowOp window, bool inCpuTile);

  /// What `count` combines cost beyond the loads of their operands.
  double getCombines(int64_t count) const { return count * combine; }
  double getVanHerk() const { return 6 + getCombines(3); }
  double get(const Rung &rung) const;
  double get(ArrayRef<Rung> ladder) const;

  /// The cheapest rungs from single elements to folds of `size`. The last one
  /// has taps.
  SmallVector<Rung> planLadder(int64_t size) const;

private:
  struct Ladder;
  Ladder extend(Ladder ladder, Rung rung) const;
  Ladder findTapped(int64_t size, DenseMap<int64_t, Ladder> &known) const;

  bool isIdempotent;
  double combine = 0;
  /// The states in one vector, or 0 if no rung may sweep.
  int64_t lanes = 0;
};

} // namespace mlir::pane

#endif // PANE_DIALECT_SCHEDULE_TRANSFORMS_LADDER_H
