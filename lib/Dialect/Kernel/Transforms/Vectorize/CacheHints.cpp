// Prefetches and streaming stores for vector loops.

#include "CacheHints.h"
#include "Utils/Builders.h"
#include "Utils/Types.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::pane;

static bool isInColumn(Operation *access, kernel::ParallelOp loop) {
  auto walk = access->getParentOfType<scf::ForOp>();
  return walk && loop->isAncestor(walk);
}

template <typename Access> static int64_t getVectorBytes(Access access) {
  VectorType type = access.getVectorType();
  return type.getNumElements() * getElementBytes(type.getElementType());
}

/// Asks for the lines `distance` bytes after those of `access`.
template <typename Access>
static void prefetch(Access access, int64_t distance, int64_t lineBytes) {
  ImplicitLocOpBuilder b(access.getLoc(), access);
  int64_t bytes = getElementBytes(access.getMemRefType().getElementType());
  for (int64_t line = 0; line < getVectorBytes(access); line += lineBytes)
    memref::PrefetchOp::create(
        b, access.getBase(),
        Value(Index(b, access.getIndices()[0]) + (line + distance) / bytes),
        /*isWrite=*/false, /*localityHint=*/2, /*isDataCache=*/true);
}

static bool isScratch(Value buffer) {
  return buffer.getDefiningOp<kernel::ScratchOp>();
}

void CacheHints::prefetchColumns(kernel::ParallelOp loop) const {
  int64_t distance = 4 * lineBytes;
  loop.walk([&](vector::LoadOp load) {
    if (isInColumn(load, loop) && !isScratch(load.getBase()))
      prefetch(load, distance, lineBytes);
  });
  loop.walk([&](vector::StoreOp store) {
    // What streams past the cache must not be fetched into it.
    if (isInColumn(store, loop) && !isScratch(store.getBase()) &&
        !isa<scf::IfOp>(store->getParentOp()))
      prefetch(store, distance, lineBytes);
  });
}

void CacheHints::prefetchRows(kernel::ParallelOp loop) const {
  constexpr int64_t distance = 2048, smallestBuffer = 1 << 20;
  ArrayRef<int64_t> extents = loop.getLimits();
  llvm::MapVector<Value, SmallVector<vector::LoadOp>> loads;
  for (auto load : loop.getBody()->getOps<vector::LoadOp>())
    if (!isScratch(load.getBase()))
      loads[load.getBase()].push_back(load);
  for (auto &[buffer, ofBuffer] : loads) {
    auto type = cast<MemRefType>(buffer.getType());
    int64_t bytes =
        type.getNumElements() * getElementBytes(type.getElementType());
    int64_t step = 0;
    for (vector::LoadOp load : ofBuffer)
      step += getVectorBytes(load);
    // What follows a row is wasted, unless it is needed next or the row is
    // long.
    bool readsMost = loop->getParentOfType<kernel::ParallelOp>() ||
                     llvm::product_of(extents) * step >= bytes / 3 * 2;
    if (bytes >= smallestBuffer &&
        (readsMost || extents.back() * step >= 16 * distance))
      for (vector::LoadOp load : ofBuffer)
        prefetch(load, distance, lineBytes);
  }
}

static void stream(vector::StoreOp store, int64_t elementBytes,
                   int64_t lineBytes) {
  ImplicitLocOpBuilder b(store.getLoc(), store);
  int64_t bytes = getVectorBytes(store);
  int64_t alignment = std::min(bytes & -bytes, lineBytes);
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

/// Whether any stage of the kernel around `loop` loads from `buffer`.
static bool isReadBack(Value buffer, kernel::ParallelOp loop) {
  auto tiles = loop->getParentOfType<kernel::ParallelOp>();
  return llvm::any_of(buffer.getUsers(), [&](Operation *user) {
    return isa<vector::LoadOp, memref::LoadOp>(user) &&
           (tiles ? tiles : loop)->isAncestor(user);
  });
}

void CacheHints::streamStores(kernel::ParallelOp loop) const {
  bool walksMemory = false;
  int64_t stepBytes = 0;
  loop.walk([&](Operation *op) {
    if (!isa<vector::LoadOp, memref::LoadOp>(op) ||
        isScratch(op->getOperand(0)))
      return;
    walksMemory |= isInColumn(op, loop);
    if (auto load = dyn_cast<vector::LoadOp>(op))
      stepBytes += getVectorBytes(load);
  });
  // Columns of loads and of streaming stores together thrash the memory's rows.
  if (walksMemory)
    return;
  loop.walk([&](vector::StoreOp store) {
    MemRefType type = store.getMemRefType();
    int64_t elementBytes = getElementBytes(type.getElementType());
    int64_t bytes = getVectorBytes(store);
    // An update may write a small part of a large buffer; a tiled kernel is
    // taken to write all of it.
    bool writesAll =
        isInColumn(store, loop) || loop->getParentOfType<kernel::ParallelOp>();
    int64_t written =
        writesAll ? type.getNumElements() * elementBytes
                  : ShapedType::getNumElements(loop.getLimits()) * bytes;
    // A smaller kernel still finds much of its data in the last-level cache,
    // and only a column's stores, which nothing prefetches, gain from leaving
    // it.
    int64_t read = ShapedType::getNumElements(loop.getLimits()) * stepBytes;
    bool gains =
        isInColumn(store, loop) || read + written >= 4 * streamingBytes;
    // Only whole lines leave the write buffers quickly.
    int64_t unit = isInColumn(store, loop) ? lineBytes : 16;
    if (gains && written >= streamingBytes && bytes % unit == 0 &&
        isa<BlockArgument>(store.getBase()) &&
        !isReadBack(store.getBase(), loop))
      stream(store, elementBytes, lineBytes);
  });
}
