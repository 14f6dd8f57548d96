// Maps each kind of kernel to threads.

#ifndef PANE_LIB_CONVERSION_KERNELTOGPU_MAPPING_H
#define PANE_LIB_CONVERSION_KERNELTOGPU_MAPPING_H

#include "Analysis/LinearForm.h"
#include "Dialect/GPU/Transforms/Memory.h"
#include "Dialect/Kernel/IR/Builders.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::pane {

/// A kernel's function while it is mapped. `b` stands before its loop.
struct KernelBuilder {
  /// Fixes the launch, and gives the number of the running block. A few
  /// numbers from `blocks` on may occur too.
  Index setLaunch(Size blocks, int64_t blockSize);
  Index getThreadInBlock();
  /// Launches enough warps for `threads`, and runs `body` in as many of them.
  void forEachThread(Size threads, function_ref<void(Index)> body);
  /// Runs `body` for the point of `launch` with this `number`, unless run-time
  /// extents leave that out.
  void runPoint(kernel::LaunchOp launch, Index number,
                function_ref<void(ValueRange)> body);

  ImplicitLocOpBuilder b;
  gpu::GPUFuncOp function;
  int64_t warpSize, usualBlockSize;
  /// If they are values, those of the function.
  Size gridX = 1, gridY = 1;
  int64_t blockSize = 1;
};

/// A load or store, and how its index moves with a loop's.
struct Access {
  Value buffer;
  Value index;
  bool isStore;
  /// Nothing if it is irregular.
  std::optional<int64_t> stride;
};

/// The accesses in the body that `index` is an argument of, which it moves.
SmallVector<Access> findAccesses(Value index);

/// How many neighbouring iterations fill the widest access; 1 if they are not
/// neighbours in memory.
int64_t getNaturalLanes(ArrayRef<Access> accesses);

/// Divides the iterations of a map or stage among threads. Each takes a group
/// of neighbours in a row, as the lanes of vector code.
class LaneGroups {
public:
  /// A loop in the body keeps a thread busy for long, so then lanes are given
  /// up until there are `enoughThreads`.
  LaneGroups(ImplicitLocOpBuilder &b, kernel::ParallelOp loop,
             int64_t enoughThreads);

  Size size() const { return count; }

  /// Emits the work of one group. It may be called once, and spoils the loop.
  void emit(ImplicitLocOpBuilder &b, Index group);

private:
  void emitRow(ImplicitLocOpBuilder &b, Index group);
  void emitWithGuardedStores(ImplicitLocOpBuilder &b, Index first,
                             Value isFull);

  kernel::ParallelOp loop;
  int64_t lanes = 1;
  /// The extents, with the last one in groups.
  Sizes shape;
  Size count = 0;
  /// Where the access that groups are aligned for starts each row.
  LinearForm rowStart;
  /// Whether lanes beyond the ends of a row may do all but store.
  bool mayOverhang = false;
};

void mapTiles(KernelBuilder &kernel, kernel::LaunchOp launch);

/// Whether `fold` is long enough for a warp.
bool isWorthWarp(kernel::FoldOp fold);
void mapFold(KernelBuilder &kernel, kernel::FoldOp fold);

} // namespace mlir::pane

#endif // PANE_LIB_CONVERSION_KERNELTOGPU_MAPPING_H
