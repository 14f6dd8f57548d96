// Keeps the reads and writes that a program spells out within their tensors.

#include "Dialect/Pane/PaneOps.h"
#include "Dialect/Pane/Utils/CoreBuilder.h"
#include "Dialect/Pane/Utils/Division.h"
#include "Dialect/Pane/Utils/Structured.h"
#include "Import/Passes.h"
#include "Support/Limits.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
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

static int64_t getLargest(int64_t size) {
  return ShapedType::isStatic(size) ? size : maxExtent;
}

static Sizes getResultSizes(tensor::GenerateOp op) {
  return {op.getType().getShape(), op.getDynamicExtents()};
}

/// The steps of the map whose position `value` is.
static std::optional<Size> findMapSize(Value value) {
  if (auto index = value.getDefiningOp<linalg::IndexOp>())
    return getLoopSizes(
        index->getParentOfType<linalg::LinalgOp>())[index.getDim()];
  if (auto position = dyn_cast<BlockArgument>(value))
    if (auto op =
            dyn_cast<tensor::GenerateOp>(position.getOwner()->getParentOp()))
      return getResultSizes(op)[position.getArgNumber()];
  return std::nullopt;
}

static std::optional<ConstantIntRanges> findCounterRange(Value value) {
  if (std::optional<Size> size = findMapSize(value))
    return between(0, getLargest(size->getNumber()) - 1);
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
using Guards = llvm::SmallDenseMap<Value, Value>;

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
    guards[test.getLhs()] = test.getRhs();
  }
  return guards;
}

/// The walk may double with each op, and where it gives up, that only costs a
/// clamp.
static constexpr unsigned rangeSearchDepth = 6;

/// The values that an integer may take, looking back through `depth` ops.
static ConstantIntRanges findRange(Value value, const Guards &guards,
                                   unsigned depth = rangeSearchDepth) {
  if (Value limit = guards.lookup(value))
    if (int64_t size = getConstantIntValue(limit).value_or(0); size > 0)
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

static bool isSize(Value value, Size size) {
  return size.isStatic() ? getConstantIntValue(value) == size.getNumber()
                         : size == value;
}

/// `limit`, if `value` is `min(max(x, 0), limit)`.
static Value matchClamp(Value value) {
  auto lowered = value.getDefiningOp<arith::MinSIOp>();
  if (!lowered)
    return nullptr;
  // Folding moves a constant to the right.
  for (auto [raised, limit] : {std::pair{lowered.getLhs(), lowered.getRhs()},
                               {lowered.getRhs(), lowered.getLhs()}}) {
    auto max = raised.getDefiningOp<arith::MaxSIOp>();
    if (max ? matchPattern(max.getRhs(), m_Zero())
            : getConstantIntValue(raised).value_or(-1) >= 0)
      return limit;
  }
  return nullptr;
}

/// Whether `start` is clamped so that `steps` from it fit in `size`, if any do.
static bool leavesRoom(Value start, Size steps, Size size) {
  Value limit = matchClamp(start);
  auto room = limit ? limit.getDefiningOp<arith::SubIOp>() : nullptr;
  return room && isSize(room.getLhs(), size) && isSize(room.getRhs(), steps);
}

/// Whether a check in the function's own block says that `steps <= size`.
static bool isCheckedToFit(Operation *op, Size steps, Size size) {
  auto function = op->getParentOfType<func::FuncOp>();
  return llvm::any_of(function.getOps<cf::AssertOp>(), [&](cf::AssertOp check) {
    auto test = check.getArg().getDefiningOp<arith::CmpIOp>();
    return test && test.getPredicate() == arith::CmpIPredicate::sge &&
           isSize(test.getLhs(), size) && isSize(test.getRhs(), steps) &&
           findExtentOps(check.getArg());
  });
}

/// The indices that are below a `?` by their form.
static bool staysBelow(CoreBuilder &b, Value index, Size size,
                       const Guards &guards) {
  if (Value limit = guards.lookup(index); limit && size == limit)
    return true;
  if (auto quotient = index.getDefiningOp<arith::DivUIOp>()) {
    Value limit = guards.lookup(quotient.getLhs());
    int64_t stride = getConstantIntValue(quotient.getRhs()).value_or(0);
    return limit && stride > 0 && b.getSpan(size, stride) == limit;
  }
  if (auto mirrored = index.getDefiningOp<arith::SubIOp>())
    return findMapSize(mirrored.getRhs()) == size &&
           Size(Value(Index(b, size) - 1)) == mirrored.getLhs();
  if (scf::ForOp loop = scf::getForInductionVarOwner(index))
    return matchPattern(loop.getLowerBound(), m_Zero()) &&
           getConstantIntValue(loop.getStep()) == 1 &&
           size == loop.getUpperBound();
  auto sum = index.getDefiningOp<arith::AddIOp>();
  if (!sum)
    return findMapSize(index) == size;
  return llvm::any_of(sum->getOpOperands(), [&](OpOperand &counter) {
    std::optional<Size> steps = findMapSize(counter.get());
    return steps &&
           leavesRoom(sum->getOperand(1 - counter.getOperandNumber()), *steps,
                      size) &&
           isCheckedToFit(sum, *steps, size);
  });
}

static Value isAnyZero(CoreBuilder &b, const Sizes &sizes) {
  Value any = b.constant(b.getI1Type(), 0);
  for (Size size : sizes)
    any = b.createOrFold<arith::OrIOp>(Index(b, size).equals(0), any);
  return any;
}

/// Whether the shapes alone keep `op` from running.
static Value isSkipped(CoreBuilder &b, Operation *op) {
  Value skipped = b.constant(b.getI1Type(), 0);
  for (Operation *owner; (owner = op->getParentOp()); op = owner) {
    Value skips;
    if (auto map = dyn_cast<linalg::LinalgOp>(owner))
      skips = isAnyZero(b, getLoopSizes(map));
    if (auto map = dyn_cast<tensor::GenerateOp>(owner))
      skips = isAnyZero(b, getResultSizes(map));
    if (auto loop = dyn_cast<scf::ForOp>(owner);
        loop && !loop.getUnsignedCmp() &&
        findExtentOps({loop.getLowerBound(), loop.getUpperBound()}))
      skips = b.test(CoreBuilder::IntTest::sge, loop.getLowerBound(),
                     loop.getUpperBound());
    if (auto branch = dyn_cast<scf::IfOp>(owner);
        branch && findExtentOps(branch.getCondition()))
      skips = b.test(CoreBuilder::IntTest::ne, branch.getCondition(),
                     op->getBlock() == branch.thenBlock());
    if (skips)
      skipped = b.createOrFold<arith::OrIOp>(skips, skipped);
  }
  return skipped;
}

static void requireElement(Operation *op, Size size, size_t dim) {
  // A reducer may hold no check.
  Operation *window = op->getParentOfType<ReduceWindowOp>();
  Operation *place = window ? window : op;
  OpBuilder builder(place);
  CoreBuilder b(builder, op);
  b.require(b.createOrFold<arith::OrIOp>(Index(b, size).isAtLeast(1),
                                         isSkipped(b, place)),
            "the tensor has no element in dimension " + Twine(dim));
}

/// A clamp that is not needed would hide a contiguous access from the
/// vectoriser.
static void clamp(Operation *op, Value tensor, MutableOperandRange indices) {
  OpBuilder builder(op);
  CoreBuilder b(builder, op);
  Guards guards = findGuards(op);
  for (auto [d, index, size] : llvm::enumerate(indices, getSizes(tensor))) {
    if (size.isStatic()) {
      if (!isWithin(findRange(index.get(), guards), size.getNumber()))
        index.set(Index(b, index.get()).max(0).min(size.getNumber() - 1));
      continue;
    }
    if (staysBelow(b, index.get(), size, guards))
      continue;
    requireElement(op, size, d);
    if (!matchPattern(index.get(), m_Zero()) &&
        !leavesRoom(index.get(), 1, size))
      index.set(Index(b, index.get()).max(0).min(Index(b, size) - 1));
  }
}

static void clampRead(tensor::ExtractOp op) {
  RankedTensorType type = op.getTensor().getType();
  if (!llvm::is_contained(type.getShape(), 0))
    return clamp(op, op.getTensor(), op.getIndicesMutable());
  OpBuilder builder(op);
  CoreBuilder b(builder, op.getLoc());
  // Only a tensor can give an unsigned zero its type.
  op.getTensorMutable().set(b.fill(type.clone(ArrayRef<int64_t>()),
                                   b.zero(getStorageType(op.getType()))));
  op.getIndicesMutable().clear();
}

static void clampWrite(tensor::InsertOp op) {
  if (!llvm::is_contained(op.getType().getShape(), 0))
    return clamp(op, op.getDest(), op.getIndicesMutable());
  op.replaceAllUsesWith(op.getDest());
  op.erase();
}

static ConstantIntRanges findRange(AffineExpr expr, ArrayRef<int64_t> loops) {
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return between(0, getLargest(loops[dim.getPosition()]) - 1);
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

/// What `expr` comes to in the last iteration, or null if that may not be its
/// largest value.
static Value buildLargest(CoreBuilder &b, AffineExpr expr, const Sizes &loops) {
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return Index(b, loops[dim.getPosition()]) - 1;
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return constant.getValue() < 0 ? Value() : Index(b, constant.getValue());
  auto binary = cast<AffineBinaryOpExpr>(expr);
  Value x = buildLargest(b, binary.getLHS(), loops);
  Value y = buildLargest(b, binary.getRHS(), loops);
  if (!x || !y)
    return nullptr;
  if (expr.getKind() == AffineExprKind::Add)
    return Index(b, x) + y;
  if (expr.getKind() == AffineExprKind::Mul)
    return Index(b, x) * y;
  return expr.getKind() == AffineExprKind::FloorDiv ? Index(b, x) / y : Value();
}

/// MLIR's verifier tries only the first and the last iteration, and no `?`.
static LogicalResult checkMaps(linalg::LinalgOp op) {
  OpBuilder builder(op);
  CoreBuilder b(builder, op);
  Sizes loops = getLoopSizes(op);
  bool isEmpty = llvm::is_contained(loops, Size(0));
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isa<TensorType>(operand.get().getType()))
      continue;
    for (auto [d, expr, size] :
         llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults(),
                         getSizes(operand.get()))) {
      std::string place = "dimension " + std::to_string(d) + " of operand " +
                          std::to_string(operand.getOperandNumber());
      if (auto loop = dyn_cast<AffineDimExpr>(expr)) {
        b.requireEqual(loops[loop.getPosition()], size,
                       place + " differs in size from another operand's");
        continue;
      }
      ConstantIntRanges range = findRange(expr, loops.getShape());
      if (isEmpty || (size.isStatic() && isWithin(range, size.getNumber())))
        continue;
      bool isStatic = size.isStatic() && loops.getValues().empty();
      if (isStatic || !isWithin(range, INT64_MAX))
        return op->emitOpError()
               << "may leave the "
               << (size.isStatic() ? std::to_string(size.getNumber()) : "?")
               << " elements in " << place;
      Value largest = buildLargest(b, expr, loops);
      Index last =
          largest ? Index(b, largest) : Index(b, range.smax().getSExtValue());
      b.require(
          b.createOrFold<arith::OrIOp>(last.isBelow(size), isAnyZero(b, loops)),
          "its indexing map leaves " + place);
    }
  }
  return success();
}

namespace mlir::pane {
#define GEN_PASS_DEF_CLAMPINDICES
#include "Import/Passes.h.inc"

namespace {
struct ClampIndices : impl::ClampIndicesBase<ClampIndices> {
  void runOnOperation() override {
    if (failed(requireSupportedTypes(getOperation())))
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
