// Maps a tile to a block: scratch is shared memory, and barriers end stages.

#include "Dialect/Kernel/Utils/Loops.h"
#include "Mapping.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::pane;

/// Scratch is padded to whole accesses, so that aligned loads stay inside it.
static void moveToSharedMemory(KernelBuilder &kernel,
                               kernel::ScratchOp scratch) {
  Builder &b = kernel.b;
  int64_t size = llvm::alignTo(
      scratch.getType().getNumElements(),
      accessBytes / getElementBytes(getElementTypeOrSelf(scratch)));
  Value shared = kernel.function.addWorkgroupAttribution(
      MemRefType::get(
          size, scratch.getType().getElementType(), MemRefLayoutAttrInterface(),
          b.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup)),
      scratch.getLoc());
  kernel.function.setWorkgroupAttributionAttr(
      kernel.function.getNumWorkgroupAttributions() - 1,
      b.getStringAttr(LLVM::LLVMDialect::getAlignAttrName()),
      b.getI64IntegerAttr(accessBytes));
  scratch.replaceAllUsesWith(shared);
  scratch.erase();
}

/// All threads run the scalar code between stages. One of them does its stores,
/// and all wait after an access that could meet another thread's.
static void placeBarriers(KernelBuilder &kernel, Block &block, bool isLast) {
  ImplicitLocOpBuilder &b = kernel.b;
  for (Operation *op :
       llvm::to_vector(llvm::make_pointer_range(block.without_terminator()))) {
    bool endsKernel = isLast && op->getNextNode() == block.getTerminator();
    if (!isa<kernel::StageOp>(op) && op->getNumRegions() != 0) {
      for (Region &region : op->getRegions())
        if (!region.empty())
          placeBarriers(kernel, region.front(),
                        endsKernel && isa<scf::IfOp>(op));
      continue;
    }
    auto load = dyn_cast<memref::LoadOp>(op);
    bool isStore = isa<memref::StoreOp>(op);
    if (!isa<kernel::StageOp>(op) && !isStore &&
        !(load && isShared(load.getMemRef())))
      continue;
    b.setInsertionPointAfter(op);
    if (isStore) {
      buildIf(b, kernel.getThreadInBlock().equals(0), [&] { b.clone(*op); });
      op->erase();
    }
    if (!endsKernel)
      gpu::BarrierOp::create(b);
  }
}

void pane::mapTiles(KernelBuilder &kernel, kernel::LaunchOp loop) {
  ImplicitLocOpBuilder &b = kernel.b;
  loop.walk(
      [&](kernel::ScratchOp scratch) { moveToSharedMemory(kernel, scratch); });
  placeBarriers(kernel, *loop.getBody(), /*isLast=*/true);

  SmallVector<kernel::ParallelOp> loops;
  loop.getBody()->walk([&](kernel::StageOp stage) { loops.push_back(stage); });
  SmallVector<LaneGroups, 4> stages;
  int64_t mostGroups = 1;
  for (kernel::ParallelOp &stage : loops) {
    stage = collapseLoops(stage);
    b.setInsertionPoint(stage);
    stages.emplace_back(b, stage, kernel.usualBlockSize);
    mostGroups = std::max(mostGroups, stages.back().size().getNumber());
  }
  int64_t blockSize = std::min<int64_t>(
      kernel.usualBlockSize, llvm::alignTo(mostGroups, kernel.warpSize));

  for (auto [stage, groups] : llvm::zip_equal(loops, stages)) {
    b.setInsertionPoint(stage);
    Index thread = kernel.getThreadInBlock();
    if (groups.size().getNumber() > blockSize)
      scf::ForOp::create(b, thread, Index(b, groups.size()),
                         Index(b, blockSize), ValueRange(),
                         [&](OpBuilder &, Location, Value group, ValueRange) {
                           groups.emit(b, Index(b, group));
                           scf::YieldOp::create(b);
                         });
    else
      buildIf(b, thread.isBelow(groups.size()),
              [&] { groups.emit(b, thread); });
    stage.erase();
  }

  b.setInsertionPoint(loop);
  Size tiles = countElements(b, getBounds(b, loop));
  Index tile = kernel.setLaunch(tiles, blockSize);
  buildIf(b, tile.isBelow(tiles), [&] {
    kernel.runPoint(loop, tile,
                    [&](ValueRange at) { moveBody(b, *loop.getBody(), at); });
  });
}
