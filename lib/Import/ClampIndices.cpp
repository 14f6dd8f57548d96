// Keeps the reads and writes that a program spells out within their tensors.

#include "Dialect/Pane/Utils/CoreBuilder.h"
#include "Dialect/Pane/Utils/Division.h"
#include "Import/Passes.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "mlir/Interfaces/Utils/InferIntRangeCommon.h"

using namespace mlir;
using namespace mlir::pane;

static ConstantIntRanges between(int64_t lowest, int64_t highest) {
  return ConstantIntRanges::fromSigned(
      APInt(64, lowest, /*isSigned=*/true),
      APInt(64, std::max(lowest, highest), /*isSigned=*/true));
}

static bool isWithin(const ConstantIntRanges &range, int64_t size) {
  return range.smin().isNonNegative() && range.smax().slt(size);
}

static std::optional<ConstantIntRanges> findCounterRange(Value value) {
  if (auto index = value.getDefiningOp<linalg::IndexOp>()) {
    auto owner = index->getParentOfType<linalg::LinalgOp>();
    return between(0, owner.getStaticLoopRanges()[index.getDim()] - 1);
  }
  if (auto position = dyn_cast<BlockArgument>(value))
    if (auto op =
            dyn_cast<tensor::GenerateOp>(position.getOwner()->getParentOp()))
      return between(0, op.getType().getDimSize(position.getArgNumber()) - 1);
  scf::ForOp loop = scf::getForInductionVarOwner(value);
  if (!loop || !value.getType().isIndex())
    return std::nullopt;
  auto bounds = getConstantIntValues(getAsOpFoldResult(
      {loop.getLowerBound(), loop.getUpperBound(), loop.getStep()}));
  // Larger numbers could make the counter wrap.
  if (!bounds || !llvm::all_of(*bounds, llvm::isUInt<62>))
    return std::nullopt;
  return between((*bounds)[0], (*bounds)[1] - 1);
}

/// For some indices, a size that they are known to be below.
using Guards = llvm::SmallDenseMap<Value, int64_t>;

/// Collects the tests that hold wherever `op` runs.
static Guards findGuards(Operation *op) {
  llvm::SetVector<Value> holding;
  for (; op->getParentOp(); op = op->getParentOp())
    if (auto branch = dyn_cast<scf::IfOp>(op->getParentOp()))
      if (op->getBlock() == branch.thenBlock())
        holding.insert(branch.getCondition());
  Guards guards;
  for (size_t i = 0; i < holding.size(); ++i) {
    if (auto both = holding[i].getDefiningOp<arith::AndIOp>())
      holding.insert_range(both.getOperands());
    auto test = holding[i].getDefiningOp<arith::CmpIOp>();
    if (!test || test.getPredicate() != arith::CmpIPredicate::ult ||
        !test.getLhs().getType().isIndex())
      continue;
    if (std::optional<int64_t> size = getConstantIntValue(test.getRhs());
        size && *size > 0)
      guards[test.getLhs()] = *size;
  }
  return guards;
}

/// The values that an integer may take, looking back through `depth` ops.
static ConstantIntRanges findRange(Value value, const Guards &guards,
                                   unsigned depth = 6) {
  if (int64_t size = guards.lookup(value))
    return between(0, size - 1);
  if (std::optional<ConstantIntRanges> range = findCounterRange(value))
    return *range;
  ConstantIntRanges range = ConstantIntRanges::maxRange(
      ConstantIntRanges::getStorageBitwidth(value.getType()));
  auto op = value.getDefiningOp<InferIntRangeInterface>();
  // Upstream's rules take it that no divisor is zero.
  if (!op || !depth || mayTrap(op) ||
      !llvm::all_of(op->getOperandTypes(),
                    [](Type type) { return type.isIntOrIndex(); }))
    return range;
  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return findRange(operand, guards, depth - 1);
  });
  op.inferResultRanges(operands,
                       [&](Value result, const ConstantIntRanges &inferred) {
                         if (result == value)
                           range = inferred;
                       });
  return range;
}

/// A clamp that is not needed would hide a contiguous access from the
/// vectoriser.
static void clamp(Operation *op, Value tensor, MutableOperandRange indices) {
  OpBuilder builder(op);
  CoreBuilder b(builder, op->getLoc());
  Guards guards = findGuards(op);
  for (auto [index, size] :
       llvm::zip(indices, getTensorType(tensor).getShape()))
    if (!isWithin(findRange(index.get(), guards), size))
      index.set(Index(b, index.get()).max(0).min(size - 1));
}

static void clampRead(tensor::ExtractOp op) {
  RankedTensorType type = op.getTensor().getType();
  if (type.getNumElements() > 0)
    return clamp(op, op.getTensor(), op.getIndicesMutable());
  OpBuilder builder(op);
  CoreBuilder b(builder, op.getLoc());
  // Only a tensor can give an unsigned zero its type.
  op.getTensorMutable().set(b.fill(type.clone(ArrayRef<int64_t>()),
                                   b.zero(getStorageType(op.getType()))));
  op.getIndicesMutable().clear();
}

static void clampWrite(tensor::InsertOp op) {
  if (op.getType().getNumElements() > 0)
    return clamp(op, op.getDest(), op.getIndicesMutable());
  op.replaceAllUsesWith(op.getDest());
  op.erase();
}

static ConstantIntRanges findRange(AffineExpr expr, ArrayRef<int64_t> loops) {
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return between(0, loops[dim.getPosition()] - 1);
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return between(constant.getValue(), constant.getValue());
  auto binary = cast<AffineBinaryOpExpr>(expr);
  ConstantIntRanges sides[] = {findRange(binary.getLHS(), loops),
                               findRange(binary.getRHS(), loops)};
  if (expr.getKind() == AffineExprKind::Add)
    return intrange::inferAdd(sides);
  if (expr.getKind() == AffineExprKind::Mul)
    return intrange::inferMul(sides);
  if (!sides[1].smin().isStrictlyPositive())
    return ConstantIntRanges::maxRange(64);
  if (expr.getKind() == AffineExprKind::Mod)
    return sides[0].smin().isNonNegative()
               ? intrange::inferRemU(sides)
               : between(0, sides[1].smax().getSExtValue() - 1);
  return expr.getKind() == AffineExprKind::FloorDiv
             ? intrange::inferFloorDivS(sides)
             : intrange::inferCeilDivS(sides);
}

/// MLIR's verifier tries only the first and the last iteration.
static LogicalResult checkMaps(linalg::LinalgOp op) {
  SmallVector<int64_t> loops = op.getStaticLoopRanges();
  if (llvm::is_contained(loops, 0))
    return success();
  for (OpOperand &operand : op->getOpOperands())
    for (auto [d, expr, size] :
         llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults(),
                         op.getShape(&operand)))
      if (!isWithin(findRange(expr, loops), size))
        return op->emitOpError()
               << "may leave the " << size << " elements in dimension " << d
               << " of operand " << operand.getOperandNumber();
  return success();
}

namespace mlir::pane {
#define GEN_PASS_DEF_CLAMPINDICES
#include "Import/Passes.h.inc"

namespace {
struct ClampIndices : impl::ClampIndicesBase<ClampIndices> {
  void runOnOperation() override {
    if (failed(requireStaticTensors(getOperation())))
      return signalPassFailure();
    getOperation().walk([&](Operation *op) {
      if (auto read = dyn_cast<tensor::ExtractOp>(op))
        clampRead(read);
      else if (auto write = dyn_cast<tensor::InsertOp>(op))
        clampWrite(write);
      else if (auto map = dyn_cast<linalg::LinalgOp>(op))
        if (failed(checkMaps(map)))
          signalPassFailure();
    });
  }
};
} // namespace
} // namespace mlir::pane
