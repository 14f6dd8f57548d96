// Upper bounds for how often loops run.

#ifndef PANE_CONVERSION_HOSTTOLLVM_TRIPCOUNTS_H
#define PANE_CONVERSION_HOSTTOLLVM_TRIPCOUNTS_H

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"

namespace mlir::pane {

/// Looks only at what the bounds are computed from, which takes far less time
/// than a data-flow analysis of the function.
class TripCounts {
public:
  /// Infinite if nothing is known.
  double getUpperBound(Operation *loop);

private:
  ConstantIntRanges getRange(Value value, int depth = 0);

  DenseMap<Value, ConstantIntRanges> ranges;
};

} // namespace mlir::pane

#endif // PANE_CONVERSION_HOSTTOLLVM_TRIPCOUNTS_H
