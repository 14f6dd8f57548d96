// Prefetches and streaming stores for vector loops.

#include "CacheHints.h"
#include "Dialect/Kernel/Utils/Buffers.h"
#include "Utils/Builders.h"
#include "Utils/Types.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::pane;

/// In bytes: how far ahead a row is fetched, and the least buffer that gains.
static constexpr int64_t rowDistance = 2048, smallestBuffer = 1 << 20;
/// In a row of this many bytes, what is fetched past its end is a small share.
static constexpr int64_t longRow = 16 * rowDistance;
/// How many cache lines to the side a column's accesses are fetched.
static constexpr int64_t columnDistance = 4;
/// The narrowest vector that has a streaming store, in bytes.
static constexpr int64_t narrowestStream = 16;

static bool isInColumn(Operation *access, kernel::ParallelOp loop) {
  auto walk = access->getParentOfType<scf::ForOp>();
  return walk && loop->isAncestor(walk);
}

template <typename Access> static int64_t getVectorBytes(Access access) {
  return getStaticBytes(access.getVectorType());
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
  auto fetchNext = [&](auto access) {
    prefetch(access,
             std::max(columnDistance * lineBytes, getVectorBytes(access)),
             lineBytes);
  };
  loop.walk([&](vector::LoadOp load) {
    if (isInColumn(load, loop) && !isScratch(load.getBase()))
      fetchNext(load);
  });
  loop.walk([&](vector::StoreOp store) {
    // What streams past the cache must not be fetched into it.
    if (isInColumn(store, loop) && !isScratch(store.getBase()) &&
        !isa<scf::IfOp>(store->getParentOp()))
      fetchNext(store);
  });
}

void CacheHints::prefetchRows(kernel::ParallelOp loop) const {
  ArrayRef<int64_t> extents = loop.getLimits();
  llvm::MapVector<Value, SmallVector<vector::LoadOp>> loads;
  loop.walk([&](vector::LoadOp load) {
    if (!isScratch(load.getBase()) && !isInColumn(load, loop))
      loads[load.getBase()].push_back(load);
  });
  for (auto &[buffer, ofBuffer] : loads) {
    int64_t step = 0;
    for (vector::LoadOp load : ofBuffer)
      step += getVectorBytes(load);
    // What follows a row is wasted, unless it is needed next or the row is
    // long. What has no known size is taken to be large.
    bool gains = true;
    if (hasStaticSize(buffer)) {
      int64_t bytes = getStaticBytes(cast<MemRefType>(buffer.getType()));
      auto readsMost = [&] {
        return loop->getParentOfType<kernel::ParallelOp>() ||
               ShapedType::isDynamicShape(extents) ||
               llvm::product_of(extents) * step >= bytes / 3 * 2;
      };
      gains = bytes >= smallestBuffer &&
              (readsMost() || extents.back() * step >= longRow);
    }
    if (gains)
      for (vector::LoadOp load : ofBuffer)
        prefetch(load, rowDistance, lineBytes);
  }
}

static void stream(vector::StoreOp store, Value gains, int64_t lineBytes) {
  ImplicitLocOpBuilder b(store.getLoc(), store);
  int64_t bytes = getVectorBytes(store);
  int64_t elementBytes =
      getElementBytes(store.getMemRefType().getElementType());
  int64_t alignment = std::min(bytes & -bytes, lineBytes);
  Index address = Index(b, memref::ExtractAlignedPointerAsIndexOp::create(
                               b, store.getBase())) +
                  Index(b, store.getIndices().front()) * elementBytes;
  auto copyStore = [&](bool nontemporal) {
    auto copy = cast<vector::StoreOp>(b.clone(*store));
    copy.setNontemporal(nontemporal);
    if (nontemporal)
      copy.setAlignment(alignment);
  };
  buildEither(
      b, buildAll(b, {gains, (address % alignment).equals(0)}),
      [&] { copyStore(true); }, [&] { copyStore(false); });
  store.erase();
}

/// Whether any stage of the kernel around `loop` loads from `buffer`.
static bool isReadBack(Value buffer, kernel::ParallelOp loop) {
  auto tiles = loop->getParentOfType<kernel::ParallelOp>();
  return llvm::any_of(buffer.getUsers(), [&](Operation *user) {
    return isa<vector::LoadOp, vector::MaskedLoadOp, memref::LoadOp>(user) &&
           (tiles ? tiles : loop)->isAncestor(user);
  });
}

void CacheHints::streamStores(kernel::ParallelOp loop, Value isWanted) const {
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
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  Index steps(b, countElements(b, getBounds(b, loop)));
  loop.walk([&](vector::StoreOp store) {
    int64_t bytes = getVectorBytes(store);
    bool inColumn = isInColumn(store, loop);
    // Only whole lines leave the write buffers quickly.
    if (bytes % (inColumn ? lineBytes : narrowestStream) != 0 ||
        !isa<BlockArgument>(store.getBase()) ||
        isReadBack(store.getBase(), loop))
      return;
    // An update may write a small part of a large buffer; a tiled kernel is
    // taken to write all of it.
    Index written = inColumn || loop->getParentOfType<kernel::ParallelOp>()
                        ? buildBytes(b, store.getBase())
                        : steps * bytes;
    Values conditions = {isWanted, written.isAtLeast(streamingBytes)};
    // A smaller kernel still finds much of its data in the last-level cache,
    // and only a column's stores, which nothing prefetches, gain from leaving
    // it.
    if (!inColumn)
      conditions.push_back(
          (steps * stepBytes + written).isAtLeast(4 * streamingBytes));
    if (Value gains = buildAll(b, conditions); !matchPattern(gains, m_Zero()))
      stream(store, gains, lineBytes);
  });
}

void CacheHints::prefetchFolds(kernel::ParallelOp loop) const {
  auto visit = [&](auto access) {
    MemRefType type = access.getMemRefType();
    if (type.getRank() == 1 && getVectorBytes(access) >= lineBytes &&
        (!type.hasStaticShape() || getStaticBytes(type) >= smallestBuffer))
      prefetch(access, rowDistance, lineBytes);
  };
  loop.walk([&](vector::LoadOp load) { visit(load); });
  loop.walk([&](vector::StoreOp store) {
    if (!isa<BlockArgument>(store.getBase()) ||
        getVectorBytes(store) % lineBytes != 0 ||
        isReadBack(store.getBase(), loop))
      return visit(store);
    // A scan reads as much as it writes.
    ImplicitLocOpBuilder b(loop.getLoc(), loop);
    Value gains = buildBytes(b, store.getBase()).isAtLeast(2 * streamingBytes);
    if (matchPattern(gains, m_Zero()))
      return visit(store);
    stream(store, gains, lineBytes);
  });
}
