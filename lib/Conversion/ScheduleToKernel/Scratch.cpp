// The tables in which a tile keeps its intermediate states.

#include "Scratch.h"
#include "Dialect/Kernel/IR/KernelOps.h"
#include "Support/Limits.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::pane;

/// Rows of this many lines or vectors are padded to whole ones. Shorter rows
/// would grow by too large a share.
static constexpr int64_t fewestUnitsToPad = 8;

Table Scratch::allocate(const Box &shape, int64_t aligned) {
  int64_t unit = std::max<int64_t>(
      (target.hasCache() ? target.getLineBytes() : target.getVectorBytes()) /
          getElementBytes(chain.identity[0].getType()),
      1);
  SmallVector<int64_t> strides(shape.size());
  int64_t size = 1;
  for (size_t d : llvm::reverse(llvm::seq(shape.size()))) {
    if (size >= fewestUnitsToPad * unit && shape[d].size > 1) {
      // An odd number of lines spreads a column over the sets of the cache.
      bool isOdd = target.hasCache() && chain.axes[d].size > 1;
      size = (llvm::divideCeil(size, unit) | isOdd) * unit;
    }
    strides[d] = shape[d].size == 1 ? 0 : size;
    // No target has that much scratch, so counting may stop there.
    size = std::min<uint64_t>(
        llvm::SaturatingMultiply<uint64_t>(size, shape[d].size), maxExtent);
  }
  int64_t offset = llvm::mod(-aligned, unit);
  return {takeSlot(size + offset), strides, offset};
}

Table Scratch::allocateApart(const Box &shape) {
  SmallVector<bool> wasTaken =
      std::exchange(isTaken, SmallVector<bool>(slots.size(), true));
  Table table = allocate(shape);
  llvm::copy(wasTaken, isTaken.begin());
  return table;
}

size_t Scratch::takeSlot(int64_t size) {
  size_t slot = llvm::find(isTaken, false) - isTaken.begin();
  if (slot == slots.size()) {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(block);
    isTaken.push_back(true);
    Values &buffers = slots.emplace_back();
    for (auto [i, part] : llvm::enumerate(chain.identity))
      buffers.push_back(chain.isConstant(i)
                            ? Value()
                            : kernel::ScratchOp::create(
                                  b, MemRefType::get(size, part.getType())));
  }
  isTaken[slot] = true;
  for (Value buffer : slots[slot])
    if (auto type = buffer ? cast<MemRefType>(buffer.getType()) : nullptr)
      buffer.setType(type.clone(std::max(size, type.getNumElements())));
  return slot;
}

Value Scratch::getOffset(const Table &table, ValueRange at) {
  Index offset(b, table.offset);
  for (auto [index, stride] : llvm::zip_equal(at, table.strides))
    offset = Index(b, index) * stride + offset;
  return offset;
}

void Scratch::store(const Table &table, ValueRange at, ValueRange state) {
  Value offset = getOffset(table, at);
  for (auto [part, buffer] : llvm::zip_equal(state, slots[table.slot]))
    if (buffer)
      memref::StoreOp::create(b, part, buffer, offset);
}

Reader Scratch::getReader(const Table &table) {
  return [this, table](ValueRange at) {
    Value offset = getOffset(table, at);
    Values state;
    for (auto [buffer, part] : llvm::zip(slots[table.slot], chain.identity))
      state.push_back(buffer ? memref::LoadOp::create(b, buffer, offset)
                             : part);
    return chain.withConstants(b, state);
  };
}
