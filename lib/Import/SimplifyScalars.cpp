// Cleans up after the conversions, with the few folds that keep every bit.

#include "Conversion/CoreBuilder/CoreBuilder.h"
#include "Dialect/Pane/MergeEqualOps.h"
#include "Import/Passes.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Iterators.h"

using namespace mlir;
using namespace mlir::pane;

static bool foldsExactly(Operation *op) {
  auto areIntegers = [](TypeRange types) {
    return llvm::all_of(types, [](Type type) { return type.isIntOrIndex(); });
  };
  return isa<arith::SelectOp, complex::ReOp, complex::ImOp, tensor::ExtractOp>(
             op) ||
         (op->hasTrait<OpTrait::Elementwise>() &&
          areIntegers(op->getOperandTypes()) &&
          areIntegers(op->getResultTypes()));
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

static void simplify(Operation *op) {
  OpBuilder builder(op);
  Values replacements;
  if (Value wrapped = findWrapped(builder, op))
    replacements.push_back(wrapped);
  else if (foldsExactly(op))
    (void)builder.tryFold(op, replacements);
  if (!replacements.empty())
    op->replaceAllUsesWith(replacements);
}

namespace mlir::pane {
#define GEN_PASS_DEF_SIMPLIFYSCALARS
#include "Import/Passes.h.inc"

namespace {
struct SimplifyScalars : impl::SimplifyScalarsBase<SimplifyScalars> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    // Merging equal values lets more fold, as in `select(c, x, x)`.
    for (bool merged = true; merged;) {
      module.walk(simplify);
      module.walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
        if (op->getBlock() && isOpTriviallyDead(op))
          op->erase();
      });
      merged = mergeEqualOps(module);
    }
  }
};
} // namespace
} // namespace mlir::pane
