// Vector code for a map that reads across the rows that it writes.

#include "Analysis/LinearForm.h"
#include "Dialect/Kernel/IR/Builders.h"
#include "Dialect/Kernel/Utils/LaneEmitter.h"
#include "MapLanes.h"
#include "Utils/Types.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::pane;

/// A step of the last index of at most this is left to plain shuffles.
static constexpr int64_t longestShuffledStride = 4;
/// Neighbouring blocks that run together, so that whole cache lines are
/// written.
static constexpr int64_t blocksInGroup = 4;
/// A smaller block is left to the vector code of other maps.
static constexpr int64_t shortestSide = 4;
/// Narrower elements count as this wide, since a block takes a register for
/// each of its rows.
static constexpr int64_t narrowestElementBytes = 4;

/// Whether the last index takes `address` far.
static bool movesFar(const LinearForm &address, Value last) {
  return std::abs(address.terms.lookup(last)) > longestShuffledStride;
}

LogicalResult pane::vectorizeTranspose(kernel::ParallelOp loop,
                                       int64_t vectorBytes) {
  if (!loop.getRepeatable() || !loop.getDynamicExtents().empty() ||
      holds<LoopLikeOpInterface, scf::IfOp>(loop))
    return failure();
  Values indices(loop.getIndices());
  ArrayRef<int64_t> shape = loop.getLimits();
  std::optional<size_t> across;
  int64_t side = 0;
  for (auto load : loop.getBody()->getOps<memref::LoadOp>()) {
    LinearForm address = LinearForm::of(load.getIndices().front());
    for (auto [d, index] : llvm::enumerate(ArrayRef(indices).drop_back()))
      if (std::abs(address.terms.lookup(index)) == 1 &&
          movesFar(address, indices.back())) {
        across = d;
        side = vectorBytes / std::max<int64_t>(getElementBytes(load.getType()),
                                               narrowestElementBytes);
      }
  }
  if (across)
    side = std::min<int64_t>(side, llvm::bit_floor<uint64_t>(
                                       std::min(shape[*across], shape.back())));
  if (side < shortestSide)
    return failure();

  // A group of rows is read from end to end, as a prefetcher expects.
  int64_t columns = llvm::divideCeil(shape.back(), side);
  int64_t group = std::min(columns, blocksInGroup);
  SmallVector<kernel::Extent> box(shape.begin(), shape.end());
  box[*across] = 1;
  box.back() = llvm::divideCeil(columns, group);
  box.append({llvm::divideCeilSigned(shape[*across], side), group});
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  buildLike(b, loop, box, [&](ValueRange at) {
    LaneEmitter emitter(b, side * side, vectorBytes);
    for (auto [index, value] : llvm::zip(indices, at))
      emitter.bindUniform(index, value);
    auto bind = [&](size_t d, Index block, auto getOffset) {
      emitter.bindAffine(
          indices[d], (block * side).min(shape[d] - side),
          llvm::map_to_vector(llvm::seq(side * side), getOffset));
    };
    size_t last = indices.size() - 1;
    bind(*across, Index(b, at[last + 1]),
         [&](int64_t lane) { return lane / side; });
    bind(last, Index(b, at[last]) * group + at.back(),
         [&](int64_t lane) { return lane % side; });
    emitter.emit(*loop.getBody());
  }).setLanes(side * side);
  loop.erase();
  return success();
}
