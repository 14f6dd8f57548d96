// What a map costs to compute again, which decides where it may fuse.

#include "Dialect/Pane/Transforms/Fusion.h"
#include "Analysis/LinearForm.h"
#include "Utils/Window.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::pane;

double pane::estimateElements(Value tensor) {
  double count = 1;
  for (int64_t size : getShape(tensor))
    count *= ShapedType::isStatic(size) ? size : typicalExtent;
  return count;
}

SmallVector<tensor::ExtractOp> pane::getLoads(Operation *op) {
  SmallVector<tensor::ExtractOp> loads;
  op->walk([&](tensor::ExtractOp extract) {
    if (estimateElements(extract.getTensor()) > 1)
      loads.push_back(extract);
  });
  return loads;
}

/// Whether `op` compares indices, joins such tests, or divides an index by a
/// constant. A vector does that once for all its lanes.
static bool isOnIndices(Operation *op) {
  if (auto both = dyn_cast<arith::AndIOp>(op))
    return llvm::any_of(both->getOperands(), [](Value operand) {
      auto test = operand.getDefiningOp<arith::CmpIOp>();
      return test && isOnIndices(test);
    });
  if (isa<arith::DivUIOp, arith::RemUIOp>(op))
    return op->getResult(0).getType().isIndex() &&
           matchPattern(op->getOperand(1), m_Constant());
  return isa<arith::CmpIOp>(op) && op->getOperand(0).getType().isIndex();
}

bool pane::isCheap(linalg::GenericOp map) {
  // In simple ops, of which a few cost less than a store and a load. A single
  // slow op is too much.
  constexpr int64_t maxCheapOps = 24, branchCost = 6;
  int64_t cost = 0;
  map.getBody()->walk([&](Operation *op) {
    bool isSlow =
        isa<math::MathDialect>(op->getDialect()) ||
        isa<LoopLikeOpInterface, arith::DivFOp, arith::RemFOp, arith::DivSIOp,
            arith::RemSIOp, arith::DivUIOp, arith::RemUIOp, complex::DivOp>(op);
    bool isFree = op->getNumResults() != 1 ||
                  op->getResult(0).getType().isIndex() ||
                  op->hasTrait<OpTrait::ConstantLike>();
    if (isa<scf::IfOp>(op))
      cost += branchCost;
    else if (!isOnIndices(op))
      cost += isSlow ? maxCheapOps + 1 : !isFree;
  });
  size_t loads = getLoads(map).size() + map.getNumDpsInputs();
  return cost <= maxCheapOps && loads <= map.getNumResults() &&
         map.getNumReductionLoops() == 0;
}

bool pane::branchesAlongLanes(linalg::GenericOp map) {
  SetVector<Value> varying;
  map.walk([&](linalg::IndexOp index) {
    if (index->getParentOfType<linalg::GenericOp>() == map &&
        isLaneAxis(getShape(map.getResult(0)), index.getDim()))
      varying.insert(index);
  });
  for (size_t next = 0; next < varying.size(); ++next)
    for (Operation *user : Value(varying[next]).getUsers()) {
      if (isOnIndices(user) || isa<arith::MinSIOp, arith::MaxSIOp>(user))
        return true;
      if (!getSummands(user).empty())
        varying.insert(user->getResult(0));
    }
  return false;
}
