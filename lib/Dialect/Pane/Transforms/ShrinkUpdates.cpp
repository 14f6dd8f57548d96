// Makes a step of a loop cost what it changes, and not its whole buffer.

#include "Analysis/Aliasing.h"
#include "Dialect/Pane/PaneOps.h"
#include "Dialect/Pane/Transforms/Maps.h"
#include "Dialect/Pane/Transforms/Passes.h"
#include "Dialect/Pane/Utils/CoreBuilder.h"
#include "Dialect/Pane/Utils/Starts.h"
#include "Hoist.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pane {
#define GEN_PASS_DEF_SHRINKUPDATES
#include "Dialect/Pane/Transforms/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;
using namespace mlir::pane;

/// The one insert of a scatter loop, if that reads its tensor nowhere else.
static tensor::InsertOp findOnlyInsert(scf::ForOp loop) {
  SmallVector<tensor::InsertOp> inserts;
  SmallVector<tensor::ExtractOp> reads;
  WalkResult walk = loop.getBody()->walk([&](Operation *op) {
    if (auto insert = dyn_cast<tensor::InsertOp>(op))
      inserts.push_back(insert);
    else if (auto read = dyn_cast<tensor::ExtractOp>(op))
      reads.push_back(read);
    else if (llvm::any_of(op->getResults(), isTensor))
      return WalkResult(
          success(isa<scf::ForOp, scf::IfOp>(op) && op->getNumResults() == 1));
    else if (llvm::any_of(op->getOperands(), isTensor))
      return WalkResult(
          success(isa<scf::YieldOp>(op) && op->getNumOperands() == 1));
    return WalkResult::advance();
  });
  bool staysLocal = true;
  loop.walk([&](scf::YieldOp yield) {
    for (Value tensor : llvm::make_filter_range(yield.getOperands(), isTensor))
      staysLocal &= !loop.isDefinedOutsideOfLoop(tensor);
  });
  loop.getBody()->walk([&](scf::ForOp inner) {
    for (Value tensor : llvm::make_filter_range(inner.getInitArgs(), isTensor))
      staysLocal &= !loop.isDefinedOutsideOfLoop(tensor);
  });
  if (walk.wasInterrupted() || !staysLocal || loop.getNumResults() != 1 ||
      inserts.size() != 1)
    return nullptr;
  tensor::InsertOp insert = inserts.front();
  bool readsOwnPlace = llvm::all_of(reads, [&](tensor::ExtractOp read) {
    return loop.isDefinedOutsideOfLoop(read.getTensor()) ||
           (read.getTensor() == insert.getDest() &&
            llvm::equal(read.getIndices(), insert.getIndices()) &&
            llvm::all_of(read->getUsers(), [&](Operation *user) {
              return insert->getParentOp()->isProperAncestor(user);
            }));
  });
  return readsOwnPlace && !loop.isDefinedOutsideOfLoop(insert.getDest())
             ? insert
             : nullptr;
}

/// The tensor that `op` changes a part of, if it is an update or a scatter.
static OpOperand *getUpdated(Operation *op) {
  if (auto update = dyn_cast_if_present<DynamicUpdateSliceOp>(op))
    return &update.getDestMutable();
  auto loop = dyn_cast_if_present<scf::ForOp>(op);
  return loop && findOnlyInsert(loop) ? &loop.getInitArgsMutable()[0] : nullptr;
}

static bool writesEachElementOnce(Operation *update) {
  return !update
              ->walk([](scf::ForOp loop) {
                return WalkResult(
                    success(loop->hasAttr(pane::attrs::parallel) ||
                            loop.getStaticTripCount() == APInt(64, 1)));
              })
              .wasInterrupted();
}

/// The one op of an elementwise map, if that is all it computes.
static Operation *getOnlyOp(Operation *op) {
  if (!isElementwiseMap(op) || op->getNumResults() != 1)
    return nullptr;
  Block &body = op->getRegion(0).front();
  Operation *only = body.back().getOperand(0).getDefiningOp();
  return only == &body.front() && only->getNextNode() == &body.back() ? only
                                                                      : nullptr;
}

/// The input of `map` that `element` is from, or null.
static Value getTensorOf(Operation *map, Value element) {
  auto argument = dyn_cast<BlockArgument>(element);
  return argument && argument.getOwner()->getParentOp() == map
             ? map->getOperand(argument.getArgNumber())
             : nullptr;
}

/// The constant in all of `tensor`, or null.
static Attribute findFill(Value tensor) {
  OpBuilder builder(tensor.getContext());
  builder.setInsertionPointAfterValue(tensor);
  Attribute value;
  Value element = findUniformElement(builder, tensor.getLoc(), tensor);
  return element && matchPattern(element, m_Constant(&value)) ? value : nullptr;
}

/// Adding +0 changes only -0, and a sum is -0 only if both its terms are. What
/// a loop carries is `assumed` to be free of it while its next value is
/// checked.
static bool lacksNegativeZero(Value tensor, DenseSet<Value> &assumed) {
  constexpr size_t mostVisited = 32;
  if (assumed.contains(tensor))
    return true;
  if (assumed.size() == mostVisited)
    return false;
  assumed.insert(tensor);
  auto lacks = [&](Value other) {
    return other && lacksNegativeZero(other, assumed);
  };
  auto check = [&] {
    if (auto fill = dyn_cast_if_present<FloatAttr>(findFill(tensor)))
      return !fill.getValue().isNegZero();
    Operation *op = tensor.getDefiningOp();
    if (auto sum = dyn_cast_if_present<arith::AddFOp>(getOnlyOp(op)))
      return lacks(getTensorOf(op, sum.getLhs())) ||
             lacks(getTensorOf(op, sum.getRhs()));
    Operation *owner = op ? op : tensor.getParentBlock()->getParentOp();
    unsigned number = op ? cast<OpResult>(tensor).getResultNumber()
                         : cast<BlockArgument>(tensor).getArgNumber();
    if (auto loop = dyn_cast<scf::ForOp>(owner)) {
      unsigned carried = op ? number : number - loop.getNumInductionVars();
      return lacks(loop.getInitArgs()[carried]) &&
             lacks(loop.getYieldedValues()[carried]);
    }
    auto loop = dyn_cast<scf::WhileOp>(owner);
    if (loop && tensor.getParentBlock() == loop.getBeforeBody())
      return lacks(loop.getInits()[number]) &&
             lacks(loop.getYieldOp().getOperand(number));
    return loop && lacks(loop.getConditionOp().getArgs()[number]);
  };
  DenseSet<Value> before = assumed;
  if (check())
    return true;
  assumed = before;
  assumed.erase(tensor);
  return false;
}

namespace {
/// An elementwise `map` of an `update`, which equals its input `kept` outside
/// the updated part.
struct Shrinkable {
  linalg::GenericOp map;
  Operation *update;
  Value kept;
};
} // namespace

/// select(p, update(x), x), or x + update(zeros).
static std::optional<Shrinkable> match(linalg::GenericOp map) {
  Operation *op = getOnlyOp(map);
  if (!isa_and_present<arith::SelectOp, arith::AddIOp, arith::AddFOp>(op))
    return std::nullopt;
  ValueRange pair = op->getOperands().take_back(2);
  for (size_t side : {0, 1}) {
    Value changed = getTensorOf(map, pair[side]),
          kept = getTensorOf(map, pair[1 - side]);
    OpOperand *base = changed && kept && changed.hasOneUse() &&
                              changed.getParentBlock() == map->getBlock()
                          ? getUpdated(changed.getDefiningOp())
                          : nullptr;
    if (!base || changed.getType() != kept.getType() ||
        kept.getType() != map.getType(0))
      continue;
    DenseSet<Value> assumed;
    bool isKept =
        isa<arith::SelectOp>(op)
            ? base->get() == kept
            : findFill(base->get()) ==
                      Builder(op).getZeroAttr(getElementTypeOrSelf(kept)) &&
                  !lacksNaNOrZero(getElementTypeOrSelf(kept)) &&
                  writesEachElementOnce(base->getOwner()) &&
                  (isa<arith::AddIOp>(op) || lacksNegativeZero(kept, assumed));
    if (isKept)
      return Shrinkable{map, base->getOwner(), kept};
  }
  return std::nullopt;
}

/// map(update(base, part)) -> update(kept, map(part)).
static void shrink(Shrinkable found) {
  auto [map, update, kept] = found;
  Value changed = update->getResult(0);
  SetVector<Value> others = getInputs(map);
  others.remove(changed);
  if (failed(hoistAbove(others.getArrayRef(), update)))
    return;
  OpOperand &base = *getUpdated(update);
  ImplicitLocOpBuilder b(map.getLoc(), update);
  auto compute = [&](Value element, Value current, ValueRange at) {
    Values arguments;
    for (Value input : map.getDpsInputs())
      arguments.push_back(
          input == changed
              ? element
              : buildExtracts(b, input == kept ? current : input, at)[0]);
    arguments.push_back(element); // The output, which is not read.
    return inlineCopy(b, *map.getBody(), arguments);
  };
  if (auto slice = dyn_cast<DynamicUpdateSliceOp>(update)) {
    Sizes sizes = getSizes(slice.getUpdate());
    Values offsets = clampStarts(b, slice.getStarts(), getSizes(kept), sizes);
    slice.getUpdateMutable().assign(buildMap(b, sizes, [&](ValueRange at) {
      return compute(buildExtracts(b, slice.getUpdate(), at)[0], kept,
                     addOffsets(b, at, offsets));
    })[0]);
  } else {
    tensor::InsertOp insert = findOnlyInsert(cast<scf::ForOp>(update));
    if (base.get() != kept)
      for (Operation *user : llvm::to_vector(insert.getDest().getUsers()))
        if (auto read = dyn_cast<tensor::ExtractOp>(user))
          read.getTensorMutable().assign(base.get());
    b.setInsertionPoint(insert);
    insert.getScalarMutable().assign(
        compute(insert.getScalar(), insert.getDest(), insert.getIndices())[0]);
  }
  base.set(kept);
  map.getResult(0).replaceAllUsesWith(changed);
  map.erase();
}

/// A read of the old tensor after its update would need a copy.
static void readBeforeUpdating(Operation *update, Value tensor) {
  for (OpOperand *use : getUsesThroughViews(skipViews(tensor))) {
    Operation *reader =
        update->getBlock()->findAncestorOpInBlock(*use->getOwner());
    if (reader && update->isBeforeInBlock(reader) && getUpdated(reader) != use)
      (void)hoistAbove(reader->getResults(), update);
  }
}

namespace {
struct ShrinkUpdatesPass : pane::impl::ShrinkUpdatesBase<ShrinkUpdatesPass> {
  void runOnOperation() override {
    if (failed(resolveShapes(getOperation())))
      return signalPassFailure();
    auto isInLoop = [](Operation *op) {
      return isInHostCode(op) && op->getParentOfType<LoopLikeOpInterface>();
    };
    // A rewrite hides a sum from the search for negative zeros, so all are
    // found first.
    SmallVector<Shrinkable> found;
    getOperation()->walk([&](linalg::GenericOp map) {
      if (auto shrinkable = isInLoop(map) ? match(map) : std::nullopt)
        found.push_back(*shrinkable);
    });
    for (Shrinkable &each : llvm::reverse(found))
      shrink(each);

    SmallVector<OpOperand *> updated;
    getOperation()->walk([&](Operation *op) {
      if (OpOperand *tensor = isInLoop(op) ? getUpdated(op) : nullptr)
        updated.push_back(tensor);
    });
    for (OpOperand *tensor : updated)
      if (isWritable(tensor->get()))
        readBeforeUpdating(tensor->getOwner(), tensor->get());
  }
};
} // namespace
