// The ops of the sdy and check dialects.

#ifndef PANE_DIALECT_STABLEHLO_ANNOTATIONS_H
#define PANE_DIALECT_STABLEHLO_ANNOTATIONS_H

#include "Dialect/StableHLO/Dialects.h"

namespace mlir::pane::stablehlo {

/// What a check asks for. See `LiftedCheck` for the meaning of the bounds.
struct Expectation {
  StringRef name;
  /// The expected value, unless that is the second operand.
  DenseElementsAttr constant;
  double tolerance = 0;
  uint64_t maxUlps = 0;
};

/// Whether `op` is a `check` op or a custom call that stands for one.
bool isCheck(Operation *op);

Expectation readCheck(Operation *check);

} // namespace mlir::pane::stablehlo

#define GET_OP_CLASSES
#include "Dialect/StableHLO/Annotations.h.inc"

#endif // PANE_DIALECT_STABLEHLO_ANNOTATIONS_H
