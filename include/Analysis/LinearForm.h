// Reads an index as a sum of multiples, to find strides, alignment and maps.

#ifndef PANE_ANALYSIS_LINEARFORM_H
#define PANE_ANALYSIS_LINEARFORM_H

#include "Utils/Builders.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::pane {

/// The operands that `op` adds up, each with its factor. It is empty unless
/// `op` is a sum, a difference, or a product with a constant.
SmallVector<std::pair<Value, int64_t>, 2> getSummands(Operation *op);

/// `constant` plus each term times its factor.
struct LinearForm {
  static LinearForm of(Value index);

  /// Equal forms give equal ops, whatever their constants were added to.
  Index build(ImplicitLocOpBuilder &b) const;

  /// The remainder by a power of two, if it is the same on every run.
  std::optional<int64_t> getRemainder(int64_t modulus) const;

  /// Whether the search gave up on a long chain, so that a term is a sum
  /// itself.
  bool isCutShort() const;

  /// Whether it is `number` on every run.
  bool equals(int64_t number) const;

  void add(Value index, int64_t factor);

  llvm::SmallMapVector<Value, int64_t, 4> terms;
  int64_t constant = 0;
};

} // namespace mlir::pane

#endif // PANE_ANALYSIS_LINEARFORM_H
