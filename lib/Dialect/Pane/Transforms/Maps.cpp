// Turns structured ops into maps that read by tensor.extract alone.

#include "Dialect/Pane/Transforms/Maps.h"
#include "Dialect/Pane/Utils/Extents.h"
#include "Dialect/Pane/Utils/Structured.h"
#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::pane;

bool pane::isInHostCode(Operation *op) {
  do
    op = op->getParentOp();
  while (isa_and_present<scf::IfOp, scf::ForOp, scf::WhileOp>(op));
  return isa_and_present<func::FuncOp>(op);
}

bool pane::isElementwiseMap(Operation *op) {
  auto map = dyn_cast_if_present<linalg::GenericOp>(op);
  return map && isCoreGeneric(map) && !holds<linalg::IndexOp>(map) &&
         llvm::all_of(map.getIndexingMapsArray(),
                      std::mem_fn(&AffineMap::isIdentity));
}

/// Loads at the top of a long body would each hold a register until needed.
static void sinkReads(Block &body) {
  for (auto read : llvm::to_vector(body.getOps<tensor::ExtractOp>())) {
    Operation *first = body.getTerminator();
    for (Operation *user : read->getUsers())
      if (user = body.findAncestorOpInBlock(*user);
          user->isBeforeInBlock(first))
        first = user;
    read->moveBefore(first);
  }
}

/// Rank 0 is scalar code.
static void removeInputs(linalg::GenericOp map) {
  ArrayRef<int64_t> shape = getShape(map.getResult(0));
  bool isScalar = shape.empty() && !holds<LoopLikeOpInterface>(map);
  if (map.getNumDpsInputs() == 0 && !isScalar)
    return;
  ImplicitLocOpBuilder b(map.getLoc(), map);
  auto compute = [&](ValueRange at) { return inlineElement(b, map, at); };
  Values results =
      isScalar ? compute({}) : buildMap(b, getSizes(map.getResult(0)), compute);
  if (isScalar)
    for (auto [result, type] : llvm::zip(results, map.getResultTypes()))
      result = tensor::FromElementsOp::create(b, type, result);
  else
    sinkReads(results.front().getDefiningOp()->getRegion(0).front());
  replaceWithCasts(b, map.getResults(), results);
  map.erase();
}

static Value readElement(ImplicitLocOpBuilder &b, tensor::ExtractSliceOp slice,
                         ValueRange at) {
  Values from =
      getValueOrCreateConstantIndexOp(b, b.getLoc(), slice.getMixedOffsets());
  Values strides =
      getValueOrCreateConstantIndexOp(b, b.getLoc(), slice.getMixedStrides());
  llvm::SmallBitVector dropped = slice.getDroppedDims();
  auto next = at.begin();
  for (auto [d, offset, stride] : llvm::enumerate(from, strides))
    if (!dropped.test(d))
      offset = Index(b, *next++) * stride + offset;
  return buildExtracts(b, slice.getSource(), from)[0];
}

static Value readElement(ImplicitLocOpBuilder &b, tensor::PadOp pad,
                         ValueRange at) {
  auto pads = [&] { return inlineCopy(b, *pad.getBody(), at); };
  Sizes shape = getSizes(pad.getSource());
  if (llvm::is_contained(shape, 0))
    return pads()[0];
  // A branch loads nothing for the padding, and works where lanes differ.
  bool branches = sched::getTarget(pad).lanesCanDiverge() || !shape.isStatic();
  Values inside, from, clamped;
  for (auto [d, low, high] :
       llvm::enumerate(pad.getMixedLowPad(), pad.getMixedHighPad())) {
    Index index =
        Index(b, at[d]) - getValueOrCreateConstantIndexOp(b, b.getLoc(), low);
    Index nearest = index;
    if (!isZeroInteger(low)) {
      inside.push_back(index.isAtLeast(0));
      nearest = nearest.max(0);
    }
    if (!isZeroInteger(high)) {
      inside.push_back(index.isBelow(shape[d]));
      nearest = nearest.min(Index(b, shape[d]) - 1);
    }
    branches |=
        Value(nearest) != Value(index) && isLaneAxis(shape.getShape(), d);
    from.push_back(index);
    clamped.push_back(nearest);
  }
  if (branches)
    return buildIf(
        b, buildAll(b, inside),
        [&] { return buildExtracts(b, pad.getSource(), from); }, pads)[0];
  Values element = buildExtracts(b, pad.getSource(), clamped);
  return buildSelect(b, buildAll(b, inside), element, pads())[0];
}

/// Reads of `op` go to its source. Other users get a map.
template <typename Op> static void readThrough(Op op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  for (Operation *user : llvm::to_vector(op->getUsers()))
    if (auto read = dyn_cast<tensor::ExtractOp>(user)) {
      b.setInsertionPoint(read);
      read.replaceAllUsesWith(readElement(b, op, read.getIndices()));
      read.erase();
    }
  b.setInsertionPoint(op);
  if (!op->use_empty())
    op->replaceAllUsesWith(buildMap(b, getSizes(op), [&](ValueRange at) {
      return Values{readElement(b, op, at)};
    }));
  op.erase();
}

/// The canonicalizer makes this of a branch that only yields tensors.
static void restoreBranch(arith::SelectOp select) {
  if (!isa<TensorType>(select.getType()) ||
      isa<TensorType>(select.getCondition().getType()))
    return;
  ImplicitLocOpBuilder b(select.getLoc(), select);
  select->replaceAllUsesWith(buildWhen(
      b, select.getCondition(), [&] { return Values{select.getTrueValue()}; },
      select.getFalseValue()));
  select.erase();
}

LogicalResult pane::lowerToMaps(Operation *root) {
  if (failed(resolveShapes(root)))
    return failure();
  root->walk([](linalg::LinalgOp op) {
    IRRewriter rewriter(op);
    if (isCoreGeneric(op))
      removeInputs(cast<linalg::GenericOp>(op));
    else
      (void)lowerStructured(rewriter, op, sched::maxUnrolledTaps);
  });
  SmallVector<Operation *> indirect;
  root->walk([&](Operation *op) {
    if (isa<tensor::ExtractSliceOp, tensor::PadOp, arith::SelectOp>(op) &&
        isa<TensorType>(op->getResult(0).getType()) && isInHostCode(op))
      indirect.push_back(op);
  });
  for (Operation *op : llvm::reverse(indirect))
    TypeSwitch<Operation *>(op)
        .Case<tensor::ExtractSliceOp, tensor::PadOp>(
            [](auto op) { readThrough(op); })
        .Case([](arith::SelectOp select) { restoreBranch(select); });
  return success();
}
