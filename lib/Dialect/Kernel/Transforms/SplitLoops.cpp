// Turns a loop around kernels into one kernel, whose tiles each run the loop.
//
// Say that iteration i of each kernel's last dimension, and offset i of each
// buffer that the loop writes, are in column i mod N. If every iteration keeps
// to its own column, then no range of columns ever waits for another.

#include "Analysis/LinearForm.h"
#include "Dialect/Kernel/Transforms/Passes.h"
#include "Dialect/Kernel/Utils/Form.h"
#include "Dialect/Kernel/Utils/Loops.h"
#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "Utils/Builders.h"
#include "Utils/MathLibrary.h"
#include "Utils/Simplify.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::pane {
#define GEN_PASS_DEF_SPLITLOOPS
#include "Dialect/Kernel/Transforms/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;
using namespace mlir::pane;

/// The buffer that `op` loads from or stores to, or null.
static Value getAccessedBuffer(Operation *op) {
  if (auto load = dyn_cast<memref::LoadOp>(op))
    return load.getMemRef();
  auto store = dyn_cast<memref::StoreOp>(op);
  return store ? store.getMemRef() : Value();
}

static bool isDefinedIn(Value value, Operation *loop) {
  return loop->isAncestor(value.getParentRegion()->getParentOp());
}

/// Whether `loop` would make a kernel that is quick to compile, with few enough
/// arguments for a GPU.
static bool isSmall(Operation *loop) {
  constexpr size_t mostKernels = 16, mostArguments = 256;
  SetVector<Value> arguments = getInputs(loop);
  loop->walk([&](Operation *op) {
    if (isa<memref::AllocOp, memref::GetGlobalOp>(op))
      arguments.insert(op->getResult(0));
  });
  return findKernels(loop).size() <= mostKernels &&
         arguments.size() <= mostArguments;
}

/// The buffers that `loop` writes, if it holds only maps and scalar code that
/// does not depend on them.
static std::optional<DenseSet<Value>> getWrittenBuffers(Operation *loop) {
  DenseSet<Value> written;
  loop->walk([&](memref::StoreOp store) { written.insert(store.getMemRef()); });
  WalkResult walk = loop->walk<WalkOrder::PreOrder>([&](Operation *op) {
    bool fits = isa<scf::IfOp, scf::ForOp, scf::WhileOp, memref::AllocOp>(op) ||
                op->hasTrait<OpTrait::IsTerminator>() || isMemoryEffectFree(op);
    if (Value buffer = getAccessedBuffer(op))
      fits =
          op->getParentOfType<kernel::LaunchOp>() || !written.contains(buffer);
    if (auto launch = dyn_cast<kernel::LaunchOp>(op))
      fits = !launch.getTiled();
    if (isa<kernel::LaunchOp, memref::AllocOp>(op))
      fits &= llvm::none_of(op->getOperands(), [&](Value size) {
        return isDefinedIn(size, loop);
      });
    return WalkResult(success(fits && !isa<kernel::FoldOp>(op)));
  });
  if (walk.wasInterrupted() || written.empty())
    return std::nullopt;
  return written;
}

/// The largest N for which `kernels` keep to their columns of `written`: each
/// offset differs from the last index by a multiple of N. If their last extent
/// is a value, N is that or nothing.
static std::optional<Size> countColumns(ArrayRef<kernel::LaunchOp> kernels,
                                        const DenseSet<Value> &written) {
  Value row = getExtents(kernels.front()).back().size;
  auto isRows = [&](Value term) {
    auto product = term.getDefiningOp<arith::MulIOp>();
    return term == row ||
           (product && llvm::is_contained(product.getOperands(), row));
  };
  int64_t columns = 0;
  bool keepsColumns = true;
  for (kernel::LaunchOp launch : kernels) {
    kernel::Extent last = getExtents(launch).back();
    if (last.size != row)
      return std::nullopt;
    columns = std::gcd(columns, row ? 1 : last.limit);
    launch.walk([&](Operation *op) {
      if (!written.contains(getAccessedBuffer(op)))
        return;
      LinearForm offset = LinearForm::of(op->getOperands().back());
      offset.add(launch.getIndices().back(), -1);
      columns = std::gcd(columns, offset.constant % columns);
      keepsColumns &= !row || offset.constant == 0;
      for (auto [term, factor] : offset.terms) {
        columns = std::gcd(columns, factor % columns);
        keepsColumns &= !row || factor == 0 || isRows(term);
      }
    });
  }
  if (!keepsColumns)
    return std::nullopt;
  return row ? Size(row) : Size(columns);
}

/// The columns in a tile, unless the loop is better left as it is.
static std::optional<int64_t> chooseWidth(ArrayRef<kernel::LaunchOp> kernels,
                                          Size columns,
                                          sched::TargetAttr target) {
  // Each thread of a block takes a column. A lone thread takes what fits its
  // first-level cache; fewer would break up the runs that prefetchers follow.
  constexpr int64_t bytesInColumn = 12;
  int64_t width = target.getTileThreads();
  if (target.hasSerialTiles()) {
    width =
        llvm::bit_floor<uint64_t>(target.getCacheBytes() / bytesInColumn + 1);
    if (columns.isStatic() && columns.getNumber() < target.getWorkers() * width)
      return std::nullopt;
  }
  if (columns.isStatic())
    width = std::min(width, columns.getNumber());
  // A large kernel alone would occupy more of the machine than a few tiles do.
  // So there must be many tiles, or each must have few points in a step.
  constexpr int64_t manyTiles = 64, smallStep = 4096;
  bool hasSmallSteps = true;
  for (kernel::LaunchOp launch : kernels) {
    ArrayRef<int64_t> limits = launch.getLimits();
    if (ShapedType::isDynamicShape(limits.drop_back()))
      return std::nullopt;
    int64_t rows =
        llvm::product_of(limits.drop_back()) *
        (columns.isStatic() ? limits.back() / columns.getNumber() : 1);
    hasSmallSteps &= rows * width <= smallStep;
  }
  if (!hasSmallSteps &&
      (!columns.isStatic() || columns.getNumber() / width < manyTiles))
    return std::nullopt;
  return width;
}

/// Makes `launch` a stage that runs `count` of its `columns`, from `first` on.
static void narrow(kernel::LaunchOp launch, Size columns, Value first,
                   kernel::Extent count) {
  ImplicitLocOpBuilder b(launch.getLoc(), launch);
  SmallVector<kernel::Extent> extents = getExtents(launch);
  extents.back() =
      columns.isStatic() ? extents.back().limit / columns.getNumber() : 1;
  extents.push_back(count);
  kernel::buildStage(b, extents, [&](ValueRange at) {
    Values old = at.drop_back();
    old.back() = Index(b, old.back()) * columns + first + at.back();
    moveBody(b, *launch.getBody(), old);
  }).setRepeatable(launch.getRepeatable());
  launch.erase();
}

/// Whether the host, which runs `loop` again for its results, might take other
/// steps than a GPU with its own math library.
static bool mayDisagree(Operation *loop) {
  return !loop->use_empty() &&
         loop->walk<WalkOrder::PreOrder>([](Operation *op) {
               return isa<kernel::LaunchOp>(op)
                          ? WalkResult::skip()
                          : WalkResult(failure(comesFromMathLibrary(op)));
             })
             .wasInterrupted();
}

static bool split(Operation *loop, sched::TargetAttr target) {
  std::optional<DenseSet<Value>> written = getWrittenBuffers(loop);
  SmallVector<kernel::LaunchOp> kernels = findKernels(loop);
  if (!written || kernels.empty() || !isSmall(loop) ||
      (!target.hasSerialTiles() && mayDisagree(loop)))
    return false;
  for (kernel::LaunchOp &launch : kernels)
    launch = cast<kernel::LaunchOp>(collapseLoops(launch));
  std::optional<Size> columns = countColumns(kernels, *written);
  if (!columns ||
      (!columns->isStatic() && isDefinedIn(columns->getValue(), loop)))
    return false;
  std::optional<int64_t> width = chooseWidth(kernels, *columns, target);
  if (!width)
    return false;

  loop->walk([&](Operation *op) {
    if (isa<memref::AllocOp, memref::GetGlobalOp>(op))
      op->moveBefore(loop);
  });
  ImplicitLocOpBuilder b(loop->getLoc(), loop);
  Index all(b, *columns);
  Size tiles = all.max(0).ceilDiv(*width).toSize();
  if (tiles == 0)
    return false;
  kernel::buildLaunch(b, Sizes(tiles), [&](ValueRange at) {
    Index first = Index(b, at[0]) * *width;
    Index count = (all % *width).toSize() == 0 ? Index(b, *width)
                                               : (all - first).min(*width);
    for (kernel::LaunchOp launch : findKernels(b.clone(*loop)))
      narrow(launch, *columns, first, {count, *width});
  }).setTiled(true);
  // The scalar code stays, if something after the loop needs its results.
  for (kernel::LaunchOp launch : kernels)
    launch.erase();
  if (loop->use_empty())
    loop->erase();
  return true;
}

namespace {
struct SplitLoopsPass : pane::impl::SplitLoopsBase<SplitLoopsPass> {
  using SplitLoopsBase::SplitLoopsBase;

  void runOnOperation() override {
    if (failed(requireFlatBuffers(getOperation())))
      return signalPassFailure();
    sched::TargetAttr target = sched::getTarget(getOperation(), forGpu);
    getOperation()->walk<WalkOrder::PreOrder>([&](Operation *op) {
      bool isDone = isa<kernel::LaunchOp>(op) ||
                    (isa<scf::ForOp, scf::WhileOp>(op) && split(op, target));
      return isDone ? WalkResult::skip() : WalkResult::advance();
    });
    simplify(getOperation());
  }
};
} // namespace
