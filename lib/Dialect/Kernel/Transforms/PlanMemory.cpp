// Places all temporaries of a function in one allocation.

#include "Analysis/Aliasing.h"
#include "Dialect/Kernel/Transforms/Passes.h"
#include "Dialect/Kernel/Utils/Form.h"
#include "Utils/Builders.h"
#include "Utils/Types.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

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
        type.getNumElements(), getElementBytes(type.getElementType()));
    temporaries.push_back(
        {alloc, spans[first].first, spans[last].second,
         static_cast<int64_t>(llvm::alignTo(
             std::clamp<uint64_t>(bytes, 1, mostBytes), alignment))});
  });
  return temporaries;
}

/// Puts each temporary in the lowest gap among those alive at its birth, and
/// gives the bytes needed.
static int64_t assignOffsets(MutableArrayRef<Temporary> temporaries) {
  llvm::sort(temporaries, [](const Temporary &a, const Temporary &b) {
    return a.born < b.born;
  });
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

void PlanMemoryPass::runOnOperation() {
  if (failed(requireFlatBuffers(getOperation())))
    return signalPassFailure();
  getOperation()->walk([](func::FuncOp function) {
    SmallVector<Temporary> temporaries = findTemporaries(function);
    if (temporaries.empty())
      return;
    auto b = ImplicitLocOpBuilder::atBlockBegin(function.getLoc(),
                                                &function.front());
    Value arena = memref::AllocOp::create(
        b, MemRefType::get(assignOffsets(temporaries), b.getI8Type()));
    for (Temporary &temporary : temporaries)
      temporary.alloc.getResult().replaceAllUsesWith(
          memref::ViewOp::create(b, temporary.alloc.getType(), arena,
                                 Index(b, temporary.offset), ValueRange()));
    for (Temporary &temporary : temporaries)
      temporary.alloc.erase();
    b.setInsertionPoint(function.front().getTerminator());
    memref::DeallocOp::create(b, arena);
  });
}
