// Reads an index as a sum of multiples, to find strides and alignment.

#ifndef PANE_ANALYSIS_LINEARFORM_H
#define PANE_ANALYSIS_LINEARFORM_H

#include "Utils/Builders.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::pane {

/// `constant` plus each term times its factor.
struct LinearForm {
  static LinearForm of(Value index);

  /// Equal forms give equal ops, whatever their constants were added to.
  Index build(ImplicitLocOpBuilder &b) const;

  /// The remainder by a power of two, if it is the same on every run.
  std::optional<int64_t> getRemainder(int64_t modulus) const;

  void add(Value index, int64_t factor);

  llvm::SmallMapVector<Value, int64_t, 4> terms;
  int64_t constant = 0;
};

} // namespace mlir::pane

#endif // PANE_ANALYSIS_LINEARFORM_H
