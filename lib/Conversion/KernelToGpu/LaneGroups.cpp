// Gives each thread a group of neighbouring iterations, as vector lanes.

#include "Dialect/Kernel/Utils/Buffers.h"
#include "Dialect/Kernel/Utils/LaneEmitter.h"
#include "Dialect/Kernel/Utils/Loops.h"
#include "Mapping.h"
#include "Support/Limits.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::pane;

/// With a longer stride, lanes are no longer neighbours in memory.
static constexpr int64_t longestVectorStride = 4;
/// The ends of a ragged row are slow, so it needs this many groups to make them
/// rare. Ends that may overhang are slow only in their stores.
static constexpr int64_t fewestRaggedGroups = 32, fewestOverhangingGroups = 4;
/// For the sake of more threads, lanes are divided by at most this.
static constexpr int64_t mostLaneDivisor = 4;

/// The values of a loop's body that change with its `index`.
static DenseSet<Value> findVarying(Value index) {
  DenseSet<Value> varying = {index};
  SmallVector<Value> pending = {index};
  auto mark = [&](ValueRange values) {
    for (Value value : values)
      if (varying.insert(value).second)
        pending.push_back(value);
  };
  Operation *loop = index.getParentBlock()->getParentOp();
  while (!pending.empty()) {
    for (Operation *user : pending.pop_back_val().getUsers()) {
      if (user->hasTrait<OpTrait::IsTerminator>())
        user = user->getParentOp();
      if (user == loop)
        continue;
      mark(user->getResults());
      for (Region &region : user->getRegions())
        mark(region.getArguments());
    }
  }
  return varying;
}

SmallVector<Access> pane::findAccesses(Value index) {
  DenseSet<Value> varying = findVarying(index);
  // What a loop carries varies, but its counter does only if its bounds do.
  auto isIrregular = [&](Value term) {
    scf::ForOp loop = scf::getForInductionVarOwner(term);
    return term != index &&
           varying.contains(loop ? loop.getLowerBound() : term);
  };
  SmallVector<Access> accesses;
  index.getParentBlock()->walk([&](Operation *op) {
    if (!isa<memref::LoadOp, memref::StoreOp>(op))
      return;
    Access access{op->getOperands().take_back(2).front(),
                  op->getOperands().back(), isa<memref::StoreOp>(op),
                  std::nullopt};
    LinearForm form = LinearForm::of(access.index);
    if (llvm::none_of(llvm::make_first_range(form.terms), isIrregular))
      access.stride = form.terms.lookup(index);
    // A store that stays in one place must keep its row out of vectors.
    if (access.stride != 0 || access.isStore)
      accesses.push_back(access);
  });
  return accesses;
}

int64_t pane::getNaturalLanes(ArrayRef<Access> accesses) {
  int64_t widest = 0;
  for (const Access &access : accesses) {
    if (!access.stride || (access.isStore && std::abs(*access.stride) != 1))
      return 1;
    if (std::abs(*access.stride) <= longestVectorStride)
      widest = std::max(widest,
                        getElementBytes(getElementTypeOrSelf(access.buffer)));
  }
  return widest == 0 ? 1 : accessBytes / widest;
}

/// The ops of the body that may run once before all of a row, in order.
static SetVector<Operation *> findRowInvariants(kernel::ParallelOp loop) {
  SetVector<Operation *> invariants;
  Value index = loop.getIndices().back();
  auto isKnown = [&](Value value) {
    if (Operation *source = value.getDefiningOp())
      return invariants.contains(source) || !loop->isAncestor(source);
    // A loop that is still being built has no op yet.
    Operation *owner = value.getParentBlock()->getParentOp();
    return value != index && !(owner && loop->isProperAncestor(owner));
  };
  bool hasStored = false;
  loop.getBody()->walk([&](Operation *op) {
    hasStored |= isa<memref::StoreOp>(op);
    bool isSureLoad =
        isa<memref::LoadOp>(op) && !hasStored && op->getParentOp() == loop;
    if ((isSureLoad || isPure(op)) && op->getNumRegions() == 0 &&
        !op->hasTrait<OpTrait::IsTerminator>() &&
        llvm::all_of(op->getOperands(), isKnown))
      invariants.insert(op);
  });
  return invariants;
}

/// The contiguous access whose misalignment would cost most, or null.
static const Access *findLeader(ArrayRef<Access> accesses) {
  const Access *leader =
      llvm::min_element(accesses, [](const Access &x, const Access &y) {
        return std::tuple(x.stride != 1, isShared(x.buffer), !x.isStore) <
               std::tuple(y.stride != 1, isShared(y.buffer), !y.isStore);
      });
  return leader != accesses.end() && leader->stride == 1 ? leader : nullptr;
}

/// Where in memory `access` starts a row.
static LinearForm findRowStart(kernel::ParallelOp loop, const Access &access) {
  LinearForm start = LinearForm::of(access.index);
  // Terms that change within an iteration are left out.
  SetVector<Operation *> invariants = findRowInvariants(loop);
  start.terms.remove_if([&](auto &term) {
    Value value = term.first;
    return !llvm::is_contained(loop.getIndices(), value) &&
           loop->getRegion(0).isAncestor(value.getParentRegion()) &&
           !invariants.contains(value.getDefiningOp());
  });
  start.terms.erase(loop.getIndices().back());
  return start;
}

/// Whether a group that is partly outside its row can harmlessly load and
/// compute all its lanes: each load is then one aligned piece of its buffer.
static bool canOverhang(kernel::ParallelOp loop, ArrayRef<Access> accesses,
                        const Access &leader, int64_t lanes) {
  auto isSafe = [&](const Access &access) {
    if (access.isStore)
      return access.stride == 1;
    LinearForm distance = LinearForm::of(access.index);
    distance.add(leader.index, -1);
    return access.stride == 1 && distance.getRemainder(lanes) == 0 &&
           hasStaticSize(access.buffer) &&
           cast<MemRefType>(access.buffer.getType()).getNumElements() % lanes ==
               0 &&
           !isWrittenByBlocks(access.buffer) &&
           llvm::none_of(accesses, [&](const Access &other) {
             return other.isStore && other.buffer == access.buffer;
           });
  };
  return llvm::all_of(accesses, isSafe) &&
         llvm::all_of(loop.getBody()->without_terminator(), [](Operation &op) {
           return isa<memref::LoadOp, memref::StoreOp>(op) ||
                  (isPure(&op) && op.getNumRegions() == 0);
         });
}

LaneGroups::LaneGroups(ImplicitLocOpBuilder &b, kernel::ParallelOp loop,
                       int64_t enoughThreads)
    : loop(loop), shape(getBounds(b, loop)) {
  SmallVector<Access> accesses = findAccesses(loop.getIndices().back());
  const Access *leader = findLeader(accesses);
  if (leader)
    rowStart = findRowStart(loop, *leader);
  // What has no known size is taken to be large.
  auto orMany = [](Size size) {
    return size.isStatic() ? size.getNumber() : maxExtent;
  };
  int64_t length = orMany(shape.back());
  int64_t iterations = orMany(countElements(b, shape));
  bool hasLoop = holds<scf::ForOp, scf::WhileOp>(loop);

  int64_t natural = getNaturalLanes(accesses);
  for (lanes = natural; lanes > 1; lanes /= 2) {
    mayOverhang = leader && canOverhang(loop, accesses, *leader, lanes);
    bool isRagged = length % lanes != 0 || rowStart.getRemainder(lanes) != 0;
    bool isShort =
        length <
        (mayOverhang ? fewestOverhangingGroups : fewestRaggedGroups) * lanes;
    bool wantsThreads = hasLoop && iterations / lanes < enoughThreads &&
                        lanes * mostLaneDivisor > natural;
    if (!(isRagged && isShort) && !wantsThreads)
      break;
  }
  shape.back() = (Index(b, shape.back()) +
                  rowStart.getRemainder(lanes).value_or(lanes - 1))
                     .ceilDiv(lanes)
                     .toSize();
  count = countElements(b, shape);
}

/// Whether a dimension always runs up to its bound.
static bool isWhole(kernel::Extent extent) {
  if (!extent.size || !extent.hasLimit())
    return true;
  LinearForm length = LinearForm::of(extent.size);
  return length.terms.empty() && length.constant == extent.limit;
}

void LaneGroups::emit(ImplicitLocOpBuilder &b, Index group) {
  Values position = delinearize(b, group, shape), inBounds;
  Index groupInRow(b, position.pop_back_val());
  SmallVector<kernel::Extent> extents = getExtents(loop);
  for (auto [index, replaced, extent] :
       llvm::zip(position, loop.getIndices(), extents)) {
    replaced.replaceAllUsesWith(index);
    int64_t factor = rowStart.terms.lookup(replaced);
    rowStart.terms.erase(replaced);
    rowStart.add(index, factor);
    if (!isWhole(extent))
      inBounds.push_back(Index(b, index).isBelow(extent.size));
  }
  if (!isWhole(extents.back()) || !extents.back().hasLimit())
    inBounds.push_back(Index(b, 0).isBelow(extents.back().size));
  buildIf(b, buildAll(b, inBounds), [&] { emitRow(b, groupInRow); });
}

void LaneGroups::emitRow(ImplicitLocOpBuilder &b, Index group) {
  for (Operation *op : findRowInvariants(loop))
    op->moveBefore(b.getInsertionBlock(), b.getInsertionPoint());

  // Groups start before the row by as much as its start is misaligned.
  std::optional<int64_t> known = rowStart.getRemainder(lanes);
  Index shift = known ? Index(b, *known) : rowStart.build(b) % lanes;
  kernel::Extent row = getExtents(loop).back();
  Index end = row.build(b), first = group * lanes - shift;

  auto emitOne = [&](Value index) {
    inlineCopy(b, *loop.getBody(), Values(shape.size(), index));
  };
  auto emitAll = [&] {
    if (lanes == 1)
      return emitOne(first);
    LaneEmitter emitter(b, lanes);
    emitter.bindConsecutive(loop.getIndices().back(), first);
    emitter.emit(*loop.getBody());
  };

  Values isFull;
  if (known != 0)
    isFull.push_back(first.isAtLeast(0));
  if (!isWhole(row) || !row.hasLimit() ||
      shape.back().getNumber() * lanes - known.value_or(0) != row.limit)
    isFull.push_back(end.isAtLeast(first + lanes));
  if (known == 0 && LinearForm::of(end).getRemainder(lanes) == 0)
    return buildIf(b, buildAll(b, isFull), emitAll);
  if (mayOverhang)
    return buildIf(b, first.isBelow(end), [&] {
      emitWithGuardedStores(b, first, buildAll(b, isFull));
    });
  buildEither(b, buildAll(b, isFull), emitAll, [&] {
    buildFor(b, first.max(0), end.min(first + lanes), emitOne);
  });
}

void LaneGroups::emitWithGuardedStores(ImplicitLocOpBuilder &b, Index first,
                                       Value isFull) {
  LaneEmitter emitter(b, lanes);
  emitter.bindConsecutive(loop.getIndices().back(), first);
  auto storeLaneByLane = [&](memref::StoreOp store) {
    Value values = emitter.getVector(store.getValue());
    Index start(b, b.createOrFold<vector::ExtractOp>(
                       emitter.getVector(store.getIndices().front()), 0));
    for (int64_t lane : llvm::seq(lanes)) {
      Values inRow = {(first + lane).isAtLeast(0),
                      (first + lane).isBelow(getExtents(loop).back().build(b))};
      buildIf(b, buildAll(b, inRow), [&] {
        memref::StoreOp::create(b, vector::ExtractOp::create(b, values, lane),
                                store.getMemRef(), Value(start + lane));
      });
    }
  };
  for (Operation &op : loop.getBody()->without_terminator()) {
    if (auto store = dyn_cast<memref::StoreOp>(op))
      buildEither(
          b, isFull, [&] { emitter.emit(store); },
          [&] { storeLaneByLane(store); });
    else
      emitter.emit(&op);
  }
}
