// Places all temporaries of a function in one allocation.

#include "Analysis/Aliasing.h"
#include "Dialect/Kernel/Transforms/Passes.h"
#include "Dialect/Kernel/Utils/Buffers.h"
#include "Dialect/Kernel/Utils/Form.h"
#include "Utils/Builders.h"
#include "Utils/Types.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pane {
#define GEN_PASS_DEF_PLANMEMORY
#include "Dialect/Kernel/Transforms/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;
using namespace mlir::pane;

/// Enough for any vector, and for a GPU's widest memory transaction.
static constexpr int64_t alignment = 256;
/// No machine has this much, so a larger plan fails when it is allocated.
static constexpr int64_t mostBytes = int64_t{1} << 60;

namespace {

struct Temporary {
  memref::AllocOp alloc;
  /// The numbers of the first and last ops that need it.
  size_t born, dead;
  /// Both count only if its size is static.
  int64_t bytes, offset = 0;
};

struct PlanMemoryPass : pane::impl::PlanMemoryBase<PlanMemoryPass> {
  void runOnOperation() override;
};

} // namespace

static SmallVector<Temporary> findTemporaries(func::FuncOp function) {
  DenseMap<Operation *, std::pair<size_t, size_t>> spans;
  size_t now = 0;
  function.walk([&](Operation *op, const WalkStage &stage) {
    if (stage.isBeforeAllRegions())
      spans[op].first = now++;
    spans[op].second = now++;
  });
  SmallVector<Temporary> temporaries;
  function.walk([&](memref::AllocOp alloc) {
    auto [first, last] = getLifetime(alloc, alloc->getBlock());
    if (!first)
      return alloc.erase();
    MemRefType type = alloc.getType();
    uint64_t bytes = llvm::SaturatingMultiply<uint64_t>(
        type.hasStaticShape() ? type.getNumElements() : 0,
        getElementBytes(type.getElementType()));
    temporaries.push_back(
        {alloc, spans[first].first, spans[last].second,
         static_cast<int64_t>(llvm::alignTo(
             std::clamp<uint64_t>(bytes, 1, mostBytes), alignment))});
  });
  llvm::sort(temporaries, [](const Temporary &a, const Temporary &b) {
    return a.born < b.born;
  });
  return temporaries;
}

/// Puts each temporary in the lowest gap among those alive at its birth, and
/// gives the bytes needed.
static int64_t assignOffsets(MutableArrayRef<Temporary> temporaries) {
  SmallVector<Temporary *> alive; // By offset.
  int64_t total = 0;
  for (Temporary &next : temporaries) {
    llvm::erase_if(alive, [&](Temporary *t) { return t->dead < next.born; });
    auto *above = alive.begin();
    for (; above != alive.end() && (*above)->offset < next.offset + next.bytes;
         ++above)
      next.offset = std::min((*above)->offset + (*above)->bytes, mostBytes);
    alive.insert(above, &next);
    total = std::max(total, next.offset + next.bytes);
  }
  return total;
}

/// Temporaries of unknown size share a slot, as large as the largest, where
/// their lifetimes do not overlap. The slots lie from `end` on, and move it.
static Values assignSlots(ImplicitLocOpBuilder &b,
                          ArrayRef<Temporary> temporaries, ValueRange sizes,
                          Index &end) {
  struct Slot {
    size_t dead;
    Index bytes;
    Value offset;
  };
  SmallVector<Slot> slots;
  SmallVector<size_t> numbers;
  for (auto [temporary, size] : llvm::zip_equal(temporaries, sizes)) {
    auto *slot = llvm::find_if(slots, [born = temporary.born](Slot &slot) {
      return slot.dead < born;
    });
    if (slot == slots.end())
      slot = &slots.emplace_back(Slot{0, Index(b, 1), nullptr});
    slot->dead = temporary.dead;
    slot->bytes = slot->bytes.max(
        Index(b, size) *
        getElementBytes(getElementTypeOrSelf(temporary.alloc->getResult(0))));
    numbers.push_back(slot - slots.begin());
  }
  for (Slot &slot : slots) {
    slot.offset = end;
    end = (end + slot.bytes.ceilDiv(alignment) * alignment).min(mostBytes);
  }
  return llvm::map_to_vector(
      numbers, [&](size_t number) { return slots[number].offset; });
}

static LogicalResult plan(func::FuncOp function) {
  SmallVector<Temporary> temporaries = findTemporaries(function);
  if (temporaries.empty())
    return success();
  SmallVector<Temporary> fixed, varying;
  for (Temporary temporary : temporaries)
    (hasStaticSize(temporary.alloc) ? fixed : varying).push_back(temporary);

  auto b =
      ImplicitLocOpBuilder::atBlockBegin(function.getLoc(), &function.front());
  IRMapping copies;
  Values sizes;
  for (Temporary &temporary : varying)
    if (!sizes.emplace_back(
            recomputeSize(b, temporary.alloc.getDynamicSizes()[0], copies)))
      return temporary.alloc.emitOpError(
          "has a size that does not follow from the function's arguments");
  Size total = assignOffsets(fixed);
  Values offsets;
  if (!varying.empty()) {
    Index end(b, total);
    offsets = assignSlots(b, varying, sizes, end);
    total = Value(end);
  }

  Value arena = kernel::buildAlloc(b, total, b.getI8Type());
  auto replace = [&](Temporary &temporary, Value offset, ValueRange size) {
    temporary.alloc.getResult().replaceAllUsesWith(memref::ViewOp::create(
        b, temporary.alloc.getType(), arena, offset, size));
  };
  for (Temporary &temporary : fixed)
    replace(temporary, Index(b, temporary.offset), {});
  for (auto [temporary, offset, size] :
       llvm::zip_equal(varying, offsets, sizes))
    replace(temporary, offset, size);
  for (Temporary &temporary : temporaries)
    temporary.alloc.erase();
  b.setInsertionPoint(function.front().getTerminator());
  memref::DeallocOp::create(b, arena);
  return success();
}

void PlanMemoryPass::runOnOperation() {
  if (failed(requireFlatBuffers(getOperation())) ||
      getOperation()
          ->walk(
              [](func::FuncOp function) { return WalkResult(plan(function)); })
          .wasInterrupted())
    signalPassFailure();
}
