// Turns a loop around kernels into one kernel, whose tiles each run the loop.
//
// Say that iteration i of each kernel's last dimension, and offset i of each
// buffer that the loop writes, are in column i mod N. If every iteration keeps
// to its own column, then no range of columns ever waits for another.

#include "Dialect/Kernel/Transforms/Passes.h"
#include "Dialect/Kernel/Utils/Loops.h"
#include "Utils/Builders.h"
#include "Utils/KernelForm.h"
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
    bool fits = isa<scf::IfOp, scf::ForOp, scf::WhileOp, scf::ParallelOp,
                    memref::AllocOp>(op) ||
                op->hasTrait<OpTrait::IsTerminator>() || isMemoryEffectFree(op);
    if (isa<memref::LoadOp, memref::StoreOp>(op))
      fits = op->getParentOfType<scf::ParallelOp>() ||
             !written.contains(op->getOperand(isa<memref::StoreOp>(op)));
    return fits && !op->hasAttr(marks::tiles) ? WalkResult::advance()
                                              : WalkResult::interrupt();
  });
  if (walk.wasInterrupted() || written.empty())
    return std::nullopt;
  return written;
}

namespace {
/// An index that is `slope` times the last loop's, plus a multiple of `period`.
struct Residue {
  int64_t slope = 0, period = 1;
};
} // namespace

/// The largest N for which `kernel` keeps to its columns of `written`.
static int64_t countColumns(scf::ParallelOp kernel,
                            const DenseSet<Value> &written) {
  // Below this, no sum or product of two overflows.
  constexpr int64_t largest = int64_t{1} << 31;
  DenseMap<Value, Residue> known = {{kernel.getInductionVars().back(), {1, 0}}};
  auto get = [&](Value index) {
    std::optional<int64_t> constant = getConstantIntValue(index);
    return constant && *constant > -largest && *constant < largest
               ? Residue{0, *constant}
               : known.lookup(index);
  };
  int64_t columns = getExtents(kernel).back();
  kernel.getBody()->walk([&](Operation *op) {
    if (isa<memref::LoadOp, memref::StoreOp>(op) &&
        written.contains(op->getOperand(isa<memref::StoreOp>(op)))) {
      Residue offset = get(op->getOperands().back());
      columns = std::gcd(columns, std::gcd(offset.slope - 1, offset.period));
    }
    if (!isa<arith::AddIOp, arith::MulIOp>(op))
      return;
    Residue x = get(op->getOperand(0)), y = get(op->getOperand(1));
    Residue result{x.slope + y.slope, std::gcd(x.period, y.period)};
    if (isa<arith::MulIOp>(op)) {
      if (getConstantIntValue(op->getOperand(1)) != y.period)
        return;
      result = {x.slope * y.period, x.period * y.period};
    }
    if (std::max(std::abs(result.slope), std::abs(result.period)) < largest)
      known[op->getResult(0)] = result;
  });
  return columns;
}

/// The columns in a tile, unless the loop is better left as it is.
static std::optional<int64_t> chooseWidth(ArrayRef<scf::ParallelOp> kernels,
                                          int64_t columns, bool forGpu) {
  constexpr int64_t manyTiles = 64, smallStep = 4096;
  // A CPU's tile fits its first-level cache. A narrower one would break up the
  // runs that prefetchers follow.
  int64_t width = forGpu ? 256 : 2048;
  if (!forGpu && columns < 2 * width)
    return std::nullopt;
  width = std::min(width, columns);
  // A large kernel alone would occupy more of the machine than a few tiles do.
  bool hasSmallSteps = llvm::all_of(kernels, [&](scf::ParallelOp kernel) {
    return llvm::product_of(getExtents(kernel)) / columns * width <= smallStep;
  });
  if (!hasSmallSteps && columns / width < manyTiles)
    return std::nullopt;
  return width;
}

/// Makes `kernel` a stage that runs `count` of its `columns`, from `first` on.
static void narrow(scf::ParallelOp kernel, int64_t columns, Value first,
                   Value count, int64_t width) {
  ImplicitLocOpBuilder b(kernel.getLoc(), kernel);
  SmallVector<int64_t> extents = getExtents(kernel);
  extents.back() /= columns;
  Values ends = llvm::map_to_vector(
      extents, [&](int64_t extent) -> Value { return Index(b, extent); });
  ends.push_back(count);
  extents.push_back(width);
  Operation *stage = buildParallel(
      b, Values(ends.size(), Index(b, 0)), ends, [&](ValueRange at) {
        Values old = at.drop_back();
        old.back() = Index(b, old.back()) * columns + first + at.back();
        inlineCopy(b, *kernel.getBody(), old);
      });
  stage->setDiscardableAttrs(kernel->getDiscardableAttrDictionary());
  stage->setAttr(marks::extents, b.getDenseI64ArrayAttr(extents));
  kernel.erase();
}

/// Whether the host, which runs `loop` again for its results, might take other
/// steps than a GPU with its own math library.
static bool mayDisagree(Operation *loop) {
  return !loop->use_empty() &&
         loop->walk<WalkOrder::PreOrder>([](Operation *op) {
               return isa<scf::ParallelOp>(op)
                          ? WalkResult::skip()
                          : WalkResult(failure(comesFromMathLibrary(op)));
             })
             .wasInterrupted();
}

static bool split(Operation *loop, bool forGpu) {
  std::optional<DenseSet<Value>> written = getWrittenBuffers(loop);
  if (!written || !isSmall(loop) || (forGpu && mayDisagree(loop)))
    return false;
  SmallVector<scf::ParallelOp> kernels = findKernels(loop);
  int64_t columns = 0;
  for (scf::ParallelOp &kernel : kernels) {
    if (llvm::is_contained(getExtents(kernel), 0))
      return false;
    kernel = collapseLoops(kernel);
    columns = std::gcd(columns, countColumns(kernel, *written));
  }
  std::optional<int64_t> width = chooseWidth(kernels, columns, forGpu);
  if (!width)
    return false;

  loop->walk([&](Operation *op) {
    if (isa<memref::AllocOp, memref::GetGlobalOp>(op))
      op->moveBefore(loop);
  });
  ImplicitLocOpBuilder b(loop->getLoc(), loop);
  int64_t tiles = llvm::divideCeil(columns, *width);
  buildParallel(b, tiles, [&](ValueRange at) {
    Index first = Index(b, at[0]) * *width;
    Index count = columns % *width == 0
                      ? Index(b, *width)
                      : (Index(b, columns) - first).min(*width);
    for (scf::ParallelOp kernel : findKernels(b.clone(*loop)))
      narrow(kernel, columns, first, count, *width);
  })->setAttr(marks::tiles, b.getUnitAttr());
  // The scalar code stays, if something after the loop needs its results.
  for (scf::ParallelOp kernel : kernels)
    kernel.erase();
  if (loop->use_empty())
    loop->erase();
  return true;
}

namespace {
struct SplitLoopsPass : pane::impl::SplitLoopsBase<SplitLoopsPass> {
  using SplitLoopsBase::SplitLoopsBase;

  void runOnOperation() override {
    getOperation()->walk<WalkOrder::PreOrder>([&](Operation *op) {
      bool isDone = isa<scf::ParallelOp>(op) ||
                    (isa<scf::ForOp, scf::WhileOp>(op) && split(op, forGpu));
      return isDone ? WalkResult::skip() : WalkResult::advance();
    });
    simplify(getOperation());
  }
};
} // namespace
