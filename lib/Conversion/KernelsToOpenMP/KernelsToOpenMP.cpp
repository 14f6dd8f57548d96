// Turns kernels into loops, and shares large ones among threads.

#include "Conversion/HostToLLVM/Marks.h"
#include "Conversion/Kernels/Loops.h"
#include "Conversion/KernelsToOpenMP/Passes.h"
#include "Dialect/Pane/Builders.h"
#include "Dialect/Pane/KernelForm.h"
#include "Dialect/Pane/Types.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::pane {
#define GEN_PASS_DEF_KERNELSTOOPENMP
#include "Conversion/KernelsToOpenMP/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;
using namespace mlir::pane;

/// Waking the threads takes about as long as this many instructions...
static constexpr double minThreadedWork = 16384;
/// ...and this many make the cost of starting a task negligible.
static constexpr double taskWork = 2048;

static double estimateWork(Block &block);

/// Roughly the instructions that `op` runs.
static double estimateWork(Operation &op) {
  constexpr double unknownTrips = 256, registerBytes = 32;
  double inner = 0;
  for (Region &region : op.getRegions())
    if (!region.empty())
      inner = std::max(inner, estimateWork(region.front()));
  if (auto loop = dyn_cast<scf::ParallelOp>(op))
    return inner * ShapedType::getNumElements(getExtents(loop));
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op)) {
    std::optional<APInt> trips = loop.getStaticTripCount();
    return inner * (trips ? trips->roundToDouble() : unknownTrips);
  }
  auto vector = op.getNumResults() == 1
                    ? dyn_cast<VectorType>(op.getResult(0).getType())
                    : nullptr;
  return inner +
         (vector ? vector.getNumElements() *
                       getElementBytes(vector.getElementType()) / registerBytes
                 : 0.25);
}

static double estimateWork(Block &block) {
  double work = 0;
  for (Operation &op : block)
    work += estimateWork(op);
  return work;
}

/// Moves the body of `loop` to the builder, under sequential loops.
static void buildLoops(ImplicitLocOpBuilder &b, scf::ParallelOp loop,
                       Values indices, ValueRange begins, ValueRange ends) {
  if (!begins.empty()) {
    buildFor(b, begins.front(), ends.front(), {}, [&](Index i, ValueRange) {
      indices.push_back(i);
      buildLoops(b, loop, indices, begins.drop_front(), ends.drop_front());
      return Values();
    });
    return;
  }
  for (auto [old, index] : llvm::zip_equal(loop.getInductionVars(), indices))
    old.replaceAllUsesWith(index);
  auto &ops = loop.getBody()->getOperations();
  b.getInsertionBlock()->getOperations().splice(
      b.getInsertionPoint(), ops, ops.begin(), std::prev(ops.end()));
}

static void makeSequential(scf::ParallelOp loop) {
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  buildLoops(b, loop, {}, loop.getLowerBound(), loop.getUpperBound());
  loop.erase();
}

/// Replaces the allocas of `kernel` by views of one allocation at the builder.
static void allocateScratch(ImplicitLocOpBuilder &b, scf::ParallelOp kernel) {
  auto tables = llvm::to_vector(kernel.getOps<memref::AllocaOp>());
  if (tables.empty())
    return;
  SmallVector<int64_t> offsets = {0};
  for (memref::AllocaOp table : tables) {
    MemRefType type = table.getType();
    int64_t bytes =
        type.getNumElements() * getElementBytes(type.getElementType());
    offsets.push_back(offsets.back() + llvm::alignTo(bytes, cacheLine));
  }
  auto scratch = memref::AllocOp::create(
      b, MemRefType::get(offsets.back(), b.getI8Type()));
  scratch->setAttr(marks::threadScratch, b.getUnitAttr());
  for (auto [table, offset] : llvm::zip(tables, offsets)) {
    table.getResult().replaceAllUsesWith(memref::ViewOp::create(
        b, table.getType(), scratch, Index(b, offset), ValueRange()));
    table.erase();
  }
}

/// A worksharing loop over tasks, each a range of one dimension of `kernel`.
static void buildTasks(ImplicitLocOpBuilder &b, scf::ParallelOp kernel,
                       double iterationWork) {
  SmallVector<int64_t> tasks = getExtents(kernel);
  double work = iterationWork;
  while (tasks.size() > 1 && work * tasks.back() < taskWork)
    work *= tasks.pop_back_val();
  int64_t chunk = std::ceil(taskWork / work);
  tasks.back() = llvm::divideCeil(tasks.back(), chunk);
  size_t split = tasks.size() - 1;

  Value zero = Index(b, 0), one = Index(b, 1);
  Value count = Index(b, ShapedType::getNumElements(tasks));
  OpBuilder::InsertionGuard guard(b);
  auto sharing = omp::WsloopOp::create(b);
  sharing.setNowait(true);
  b.createBlock(&sharing.getRegion());
  omp::LoopNestOperands bounds;
  bounds.loopLowerBounds = {zero};
  bounds.loopUpperBounds = {count};
  bounds.loopSteps = {one};
  bounds.collapseNumLoops = b.getI64IntegerAttr(1);
  auto nest = omp::LoopNestOp::create(b, bounds);
  Block *body =
      b.createBlock(&nest.getRegion(), {}, b.getIndexType(), b.getLoc());

  Values indices = delinearize(b, body->getArgument(0), tasks);
  Values begins = kernel.getLowerBound().drop_front(split);
  Values ends = kernel.getUpperBound().drop_front(split);
  Index first = Index(b, indices.pop_back_val()) * chunk + begins.front();
  begins.front() = first;
  ends.front() = (first + chunk).min(ends.front());
  // Only a remainder loop can be shorter than its extent, and it starts after
  // 0.
  Values inside;
  for (auto [index, begin, end] :
       llvm::zip(indices, kernel.getLowerBound(), kernel.getUpperBound())) {
    index = Index(b, index) + begin;
    if (!isZeroInteger(begin))
      inside.push_back(Index(b, index).isBelow(end));
  }
  buildIf(b, buildAll(b, inside),
          [&] { buildLoops(b, kernel, indices, begins, ends); });
  omp::YieldOp::create(b, ValueRange());
}

namespace {
struct KernelsToOpenMPPass
    : pane::impl::KernelsToOpenMPBase<KernelsToOpenMPPass> {

  void runOnOperation() override {
    for (scf::ParallelOp kernel : findKernels(getOperation()))
      lower(kernel);
  }

  void lower(scf::ParallelOp kernel) {
    double iterationWork = estimateWork(*kernel.getBody());
    int64_t iterations = ShapedType::getNumElements(getExtents(kernel));
    bool threaded =
        iterations > 1 && iterationWork * iterations >= minThreadedWork;
    bool streams = false;
    kernel.walk(
        [&](vector::StoreOp store) { streams |= store.getNontemporal(); });
    kernel.getBody()->walk(makeSequential);

    ImplicitLocOpBuilder b(kernel.getLoc(), kernel);
    Operation *scope = threaded ? omp::ParallelOp::create(b).getOperation()
                                : scf::ExecuteRegionOp::create(b, TypeRange());
    b.createBlock(&scope->getRegion(0));
    allocateScratch(b, kernel);
    if (threaded)
      buildTasks(b, kernel, iterationWork);
    else
      buildLoops(b, kernel, {}, kernel.getLowerBound(), kernel.getUpperBound());
    // Streaming stores are not ordered with what follows them.
    if (streams)
      LLVM::FenceOp::create(b, LLVM::AtomicOrdering::seq_cst);
    if (threaded)
      omp::TerminatorOp::create(b);
    else
      scf::YieldOp::create(b);
    kernel.erase();
  }
};
} // namespace
