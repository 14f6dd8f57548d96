// Cleans up after the conversions, for the interpreter too.

#include "Analysis/Aliasing.h"
#include "Dialect/Pane/Utils/CoreBuilder.h"
#include "Import/Passes.h"
#include "Utils/ExactFolds.h"
#include "Utils/MathLibrary.h"
#include "Utils/MergeEqualOps.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Iterators.h"

using namespace mlir;
using namespace mlir::pane;

/// A fold would take a function's value from the host's library, where the
/// interpreter has its own. Ops on tensors are left to the compiler.
static bool mayFold(Operation *op) {
  return foldsExactly(op) && !comesFromMathLibrary(op) &&
         !op->getNumRegions() &&
         (isa<arith::SelectOp>(op) ||
          llvm::none_of(op->getResults(), isTensor));
}

/// The value that `op` only unwraps or wraps again, or null.
static Value findWrapped(OpBuilder &builder, Operation *op) {
  if (auto extract = dyn_cast<tensor::ExtractOp>(op)) {
    Value scalar =
        findUniformElement(builder, op->getLoc(), extract.getTensor());
    return scalar && scalar.getType() == extract.getType() ? scalar : nullptr;
  }
  Value source;
  if (isStorageCast(op))
    source = skipStorageCasts(op->getResult(0));
  else if (isa<tensor::FromElementsOp>(op) && op->getNumOperands() == 1)
    if (auto extract = op->getOperand(0).getDefiningOp<tensor::ExtractOp>())
      source = extract.getTensor();
  return source && source.getType() == op->getResult(0).getType() ? source
                                                                  : nullptr;
}

static void unwrapOrFold(Operation *op) {
  OpBuilder builder(op);
  Values replacements;
  if (Value wrapped = findWrapped(builder, op))
    replacements.push_back(wrapped);
  else if (mayFold(op))
    (void)builder.tryFold(op, replacements);
  if (!replacements.empty())
    op->replaceAllUsesWith(replacements);
}

void pane::simplifyScalars(Operation *root) {
  // Merging equal values lets more fold, as in `select(c, x, x)`.
  for (bool merged = true; merged;) {
    root->walk(unwrapOrFold);
    root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
      if (op != root && isOpTriviallyDead(op))
        op->erase();
    });
    merged = mergeEqualOps(root);
  }
}

namespace mlir::pane {
#define GEN_PASS_DEF_SIMPLIFYSCALARS
#include "Import/Passes.h.inc"

namespace {
struct SimplifyScalars : impl::SimplifyScalarsBase<SimplifyScalars> {
  void runOnOperation() override { simplifyScalars(getOperation()); }
};
} // namespace
} // namespace mlir::pane
