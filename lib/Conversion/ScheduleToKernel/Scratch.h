// The tables in which a tile keeps its intermediate states.

#ifndef PANE_LIB_CONVERSION_SCHEDULETOKERNEL_SCRATCH_H
#define PANE_LIB_CONVERSION_SCHEDULETOKERNEL_SCRATCH_H

#include "Dialect/Schedule/Transforms/Chain.h"

namespace mlir::pane {

/// The indices that hold real elements along one dimension.
struct Interval {
  Value begin, end;
  /// No index reaches this. If it is 1, the interval is one row anywhere.
  int64_t size;
};
using Box = SmallVector<Interval>;

struct Table {
  /// The buffers that hold it, which later tables reuse.
  size_t slot;
  SmallVector<int64_t> strides;
  int64_t offset = 0;
};

/// Allocates tables at the start of the builder's current block.
class Scratch {
public:
  Scratch(ImplicitLocOpBuilder &b, const Chain &chain, sched::TargetAttr target)
      : b(b), chain(chain), target(target), block(b.getInsertionBlock()) {}

  /// In long rows, the element at `aligned` starts a cache line on a CPU and a
  /// vector on a GPU.
  Table allocate(const Box &shape, int64_t aligned = 0);
  /// The same, in buffers that no earlier table has used.
  Table allocateApart(const Box &shape);
  void release(const Table &table) { isTaken[table.slot] = false; }

  void store(const Table &table, ValueRange at, ValueRange state);
  Reader getReader(const Table &table);

private:
  Value getOffset(const Table &table, ValueRange at);
  size_t takeSlot(int64_t size);

  ImplicitLocOpBuilder &b;
  const Chain &chain;
  sched::TargetAttr target;
  Block *block;
  SmallVector<Values> slots;
  SmallVector<bool> isTaken;
};

} // namespace mlir::pane

#endif // PANE_LIB_CONVERSION_SCHEDULETOKERNEL_SCRATCH_H
