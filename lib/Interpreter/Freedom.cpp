// Finds the results that depend on an op whose rounding is left to the target.

#include "Accumulator.h"
#include "Interpreter/Bounds.h"
#include "Machine.h"
#include "Utils/MathLibrary.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::interpreter;

bool interpreter::isTranscendental(Operation *op) {
  // The semantics fix each rounding of these three.
  return comesFromMathLibrary(op) &&
         !isa<complex::DivOp, complex::MulOp, math::ClampFOp>(op);
}

bool interpreter::isFreeByMark(ReduceWindowOp op) {
  return op.getAssociative() && !recognizeReducer(op.getReducer()) &&
         llvm::any_of(op.getInits().getTypes(),
                      llvm::IsaPred<FloatType, ComplexType>);
}

namespace {
class FreedomFinder {
public:
  explicit FreedomFinder(func::FuncOp function) {
    for (Operation &op : function.getOps())
      visit(&op);
  }
  Freedom get(Value value) const { return freedoms.lookup(value); }

private:
  void visit(Operation *op);
  void visitMap(linalg::GenericOp op);
  bool isFreeAnywhere(Operation *op) const;
  void set(ValueRange values, Freedom freedom) {
    for (Value value : values)
      freedoms[value] = freedom;
  }

  DenseMap<Value, Freedom> freedoms;
};
} // namespace

static SmallVector<Value> findFreeTotals(ReduceWindowOp op) {
  SmallVector<Value> totals;
  for (const Combiner &combiner :
       recognizeReducer(op.getReducer()).value_or(SmallVector<Combiner>())) {
    unsigned position = combiner.positions.front();
    if (roundsFreely(combiner.kind, op.getInits()[position].getType()))
      totals.push_back(op.getResult(position));
  }
  return totals;
}

bool FreedomFinder::isFreeAnywhere(Operation *op) const {
  bool isFree = false;
  op->walk([&](Operation *nested) {
    if (auto window = dyn_cast<ReduceWindowOp>(nested))
      isFree |= isFreeByMark(window) || !findFreeTotals(window).empty();
    isFree |= isTranscendental(nested) ||
              llvm::any_of(nested->getOperands(), [&](Value operand) {
                return get(operand) != Freedom::None;
              });
  });
  return isFree;
}

void FreedomFinder::visitMap(linalg::GenericOp op) {
  for (OpOperand *input : op.getDpsInputOperands())
    set(op.getMatchingBlockArgument(input), get(input->get()));
  for (Operation &nested : op.getBody()->without_terminator())
    visit(&nested);
  for (auto [result, yielded] : llvm::zip_equal(
           op.getResults(), op.getBody()->getTerminator()->getOperands()))
    if (get(yielded) == Freedom::AllElements)
      set(result, Freedom::AllElements);
}

void FreedomFinder::visit(Operation *op) {
  if (!isFreeAnywhere(op))
    return;
  set(op->getResults(), Freedom::SomeElements);
  bool roundsFreeOperand =
      isa<arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::DivFOp,
          arith::NegFOp, math::SqrtOp>(op) &&
      llvm::any_of(op->getOperands(), [&](Value operand) {
        return get(operand) == Freedom::AllElements;
      });
  bool movesFreeOperand = isa<tensor::CollapseShapeOp, tensor::ExpandShapeOp,
                              tensor::ExtractOp, DynamicSliceOp>(op) &&
                          get(op->getOperand(0)) == Freedom::AllElements;
  if (isTranscendental(op) || roundsFreeOperand || movesFreeOperand)
    set(op->getResults(), Freedom::AllElements);
  else if (auto window = dyn_cast<ReduceWindowOp>(op))
    set(findFreeTotals(window), Freedom::AllElements);
  else if (auto map = dyn_cast<linalg::GenericOp>(op))
    visitMap(map);
}

SmallVector<Freedom> pane::findFreedoms(func::FuncOp function) {
  FreedomFinder finder(function);
  return llvm::map_to_vector(function.back().getTerminator()->getOperands(),
                             [&](Value result) { return finder.get(result); });
}
