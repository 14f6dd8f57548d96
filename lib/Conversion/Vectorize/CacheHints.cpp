// Prefetches and streaming stores for vector loops.

#include "CacheHints.h"
#include "Conversion/Vectorize/LaneEmitter.h"
#include "Dialect/Pane/Types.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::pane;

static constexpr int64_t cacheLine = 64;

static bool isInColumn(Operation *access, scf::ParallelOp loop) {
  auto walk = access->getParentOfType<scf::ForOp>();
  return walk && loop->isAncestor(walk);
}

void pane::prefetchColumns(scf::ParallelOp loop) {
  constexpr int64_t distance = 4 * cacheLine;
  auto prefetch = [&](auto access) {
    Value buffer = access.getBase();
    if (!isInColumn(access, loop) || buffer.getDefiningOp<memref::AllocaOp>())
      return;
    ImplicitLocOpBuilder b(access.getLoc(), access);
    int64_t bytes = getElementBytes(access.getMemRefType().getElementType());
    for (int64_t i = 0; i < access.getVectorType().getNumElements();
         i += cacheLine / bytes)
      memref::PrefetchOp::create(
          b, buffer,
          Value(Index(b, access.getIndices()[0]) + (i + distance / bytes)),
          /*isWrite=*/false, /*localityHint=*/2, /*isDataCache=*/true);
  };
  loop.walk([&](vector::LoadOp load) { prefetch(load); });
  loop.walk([&](vector::StoreOp store) {
    // What streams past the cache must not be fetched into it.
    if (!isa<scf::IfOp>(store->getParentOp()))
      prefetch(store);
  });
}

static void stream(vector::StoreOp store, int64_t elementBytes) {
  ImplicitLocOpBuilder b(store.getLoc(), store);
  int64_t bytes = store.getVectorType().getNumElements() * elementBytes;
  int64_t alignment = std::min(bytes & -bytes, cacheLine);
  Index address = Index(b, memref::ExtractAlignedPointerAsIndexOp::create(
                               b, store.getBase())) +
                  Index(b, store.getIndices().front()) * elementBytes;
  auto copyStore = [&](bool nontemporal) {
    auto copy = cast<vector::StoreOp>(b.clone(*store));
    copy.setNontemporal(nontemporal);
    if (nontemporal)
      copy.setAlignment(alignment);
    return Values();
  };
  buildIf(
      b, (address % alignment).equals(0), [&] { return copyStore(true); },
      [&] { return copyStore(false); });
  store.erase();
}

void pane::streamStores(scf::ParallelOp loop, int64_t minBytes) {
  DenseSet<Value> loaded;
  bool walksMemory = false;
  int64_t stepBytes = 0;
  loop.walk([&](Operation *op) {
    if (!isa<vector::LoadOp, memref::LoadOp>(op) ||
        op->getOperand(0).getDefiningOp<memref::AllocaOp>())
      return;
    loaded.insert(op->getOperand(0));
    walksMemory |= isInColumn(op, loop);
    if (auto type = dyn_cast<VectorType>(op->getResult(0).getType()))
      stepBytes +=
          type.getNumElements() * getElementBytes(type.getElementType());
  });
  // Columns of loads and of streaming stores together thrash the memory's rows.
  if (walksMemory)
    return;
  loop.walk([&](vector::StoreOp store) {
    MemRefType type = store.getMemRefType();
    int64_t elementBytes = getElementBytes(type.getElementType());
    int64_t bytes = store.getVectorType().getNumElements() * elementBytes;
    // An update may write a small part of a large buffer; a window never does.
    bool writesAll =
        isInColumn(store, loop) || loop->getParentOfType<scf::ParallelOp>();
    int64_t written =
        writesAll ? type.getNumElements() * elementBytes
                  : ShapedType::getNumElements(getExtents(loop)) * bytes;
    // A smaller kernel still finds much of its data in the last-level cache,
    // and
    // only a column's stores, which nothing prefetches, gain from leaving it.
    int64_t read = ShapedType::getNumElements(getExtents(loop)) * stepBytes;
    bool gains = isInColumn(store, loop) || read + written >= 4 * minBytes;
    // Only whole lines leave the write buffers quickly.
    int64_t unit = isInColumn(store, loop) ? cacheLine : 16;
    if (gains && written >= minBytes && bytes % unit == 0 &&
        isa<BlockArgument>(store.getBase()) &&
        !loaded.contains(store.getBase()))
      stream(store, elementBytes);
  });
}
