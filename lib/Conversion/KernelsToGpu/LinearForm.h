// Reads an index as a sum of multiples, to find strides and alignment.

#ifndef PANE_CONVERSION_KERNELSTOGPU_LINEARFORM_H
#define PANE_CONVERSION_KERNELSTOGPU_LINEARFORM_H

#include "Dialect/Pane/Builders.h"
#include "Dialect/Pane/Types.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::pane {

/// The most bytes that a thread moves at once, and the alignment of buffers.
constexpr int64_t accessBytes = 16;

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

bool isShared(Value buffer);

/// Whether `buffer` is global memory that the kernel stores to. No barrier
/// holds back another block, so it may do that at any time.
bool isWrittenByBlocks(Value buffer);

template <typename Op> bool holds(Operation *root) {
  return root->walk([](Op) { return WalkResult::interrupt(); })
      .wasInterrupted();
}

} // namespace mlir::pane

#endif // PANE_CONVERSION_KERNELSTOGPU_LINEARFORM_H
