// Turns kernels into loops, and shares large ones among threads.

#include "Conversion/KernelToThreads/Passes.h"
#include "Dialect/Kernel/Utils/Buffers.h"
#include "Dialect/Kernel/Utils/Form.h"
#include "Dialect/Kernel/Utils/Loops.h"
#include "Dialect/Kernel/Utils/Outline.h"
#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "Utils/Builders.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Transforms/RegionUtils.h"

namespace mlir::pane {
#define GEN_PASS_DEF_KERNELSTOTHREADS
#include "Conversion/KernelToThreads/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;
using namespace mlir::pane;

/// Waking the threads takes about as long as this many instructions...
static constexpr double minThreadedWork = 16384;
/// ...and this many make the cost of starting a task negligible.
static constexpr double taskWork = 2048;
/// Few enough to run without polling the runtime, and enough to hide a call.
static constexpr double batchWork = 1 << 18;
/// LLVM's time grows with the square of a function's size. So few kernels are
/// quick to compile together, and save the calls.
static constexpr size_t mostInlineKernels = 16;

static double estimateWork(Block &block);

/// Roughly the instructions that `op` runs.
static double estimateWork(Operation &op) {
  // A vector op counts once for each register. Several scalar ops run at once.
  constexpr double registerBytes = 32, scalarWork = 0.25;
  // A guess, for a loop whose bounds are known only at run time.
  constexpr double unknownTrips = 256;
  double inner = 0;
  for (Region &region : op.getRegions())
    if (!region.empty())
      inner = std::max(inner, estimateWork(region.front()));
  if (auto loop = dyn_cast<kernel::ParallelOp>(op))
    return inner * llvm::product_of(loop.getLimits());
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op)) {
    std::optional<APInt> trips = loop.getStaticTripCount();
    return inner * (trips ? trips->roundToDouble() : unknownTrips);
  }
  auto vector = op.getNumResults() == 1
                    ? dyn_cast<VectorType>(op.getResult(0).getType())
                    : nullptr;
  return inner + (vector ? getStaticBytes(vector) / registerBytes : scalarWork);
}

static double estimateWork(Block &block) {
  double work = 0;
  for (Operation &op : block)
    work += estimateWork(op);
  return work;
}

/// An `scf.for` that runs at most `extent` times, unless that is `kDynamic`.
/// Knowing that spares a short one from polling the runtime.
static void buildBoundedFor(ImplicitLocOpBuilder &b, Value begin, Value end,
                            int64_t extent, function_ref<void(Index)> body) {
  Operation *loop = buildFor(b, begin, end, body);
  if (ShapedType::isStatic(extent))
    loop->setAttr(kernel::attrs::maxTrips, b.getI64IntegerAttr(extent));
}

/// Moves the body of `loop` to the builder, under sequential loops for the
/// dimensions after those of `indices`.
static void buildLoops(ImplicitLocOpBuilder &b, kernel::ParallelOp loop,
                       Values indices = {}) {
  if (indices.size() == loop.getIndices().size())
    return moveBody(b, *loop.getBody(), indices);
  kernel::Extent extent = getExtents(loop)[indices.size()];
  buildBoundedFor(b, Index(b, 0), extent.build(b), extent.limit, [&](Index i) {
    indices.push_back(i);
    buildLoops(b, loop, indices);
  });
}

static void makeSequential(kernel::StageOp stage) {
  ImplicitLocOpBuilder b(stage.getLoc(), stage);
  buildLoops(b, stage);
  stage.erase();
}

/// Replaces the scratch of `kernel` by views of one allocation at the builder.
static void allocateScratch(ImplicitLocOpBuilder &b, kernel::LaunchOp kernel) {
  auto tables = llvm::to_vector(kernel.getOps<kernel::ScratchOp>());
  if (tables.empty())
    return;
  SmallVector<int64_t> offsets = {0};
  for (kernel::ScratchOp table : tables) {
    int64_t bytes = getStaticBytes(table.getType());
    offsets.push_back(
        offsets.back() +
        llvm::alignTo(bytes, sched::getTarget(kernel).getLineBytes()));
  }
  auto scratch = memref::AllocOp::create(
      b, MemRefType::get(offsets.back(), b.getI8Type()));
  scratch->setAttr(kernel::attrs::threadScratch, b.getUnitAttr());
  for (auto [table, offset] : llvm::zip(tables, offsets)) {
    table.getResult().replaceAllUsesWith(memref::ViewOp::create(
        b, table.getType(), scratch, Index(b, offset), ValueRange()));
    table.erase();
  }
}

namespace {
/// How a kernel divides into tasks. Each takes `chunk` points of its first
/// `rank` dimensions, and the whole of the others. Where all have limits, a
/// task keeps to one row.
struct Tasks {
  size_t rank;
  int64_t chunk;
  /// The most tasks that one call of the kernel's function runs.
  int64_t batch;
  /// Their numbers along each of those dimensions; empty without limits.
  SmallVector<int64_t> shape;

  bool hasLimits() const { return !shape.empty(); }
  int64_t getCount() const {
    return hasLimits() ? ShapedType::getNumElements(shape)
                       : ShapedType::kDynamic;
  }
};
} // namespace

/// The tasks of `kernel`, if it may be worth sharing among threads.
static std::optional<Tasks> divideIntoTasks(kernel::LaunchOp kernel) {
  SmallVector<int64_t> shape(kernel.getLimits());
  bool hasLimits = ShapedType::isStaticShape(shape);
  double work = estimateWork(*kernel.getBody());
  if (hasLimits && (ShapedType::getNumElements(shape) <= 1 ||
                    work * ShapedType::getNumElements(shape) < minThreadedWork))
    return std::nullopt;
  while (shape.size() > 1 && ShapedType::isStatic(shape.back()) &&
         work * shape.back() < taskWork)
    work *= shape.pop_back_val();
  int64_t chunk = std::ceil(taskWork / work);
  int64_t batch = std::ceil(batchWork / (work * chunk));
  if (!hasLimits)
    return Tasks{shape.size(), chunk, batch, {}};
  shape.back() = llvm::divideCeil(shape.back(), chunk);
  return Tasks{shape.size(), chunk,
               std::min(batch, ShapedType::getNumElements(shape)), shape};
}

/// The bounds of the dimensions that `tasks` divide.
static Sizes getDividedBounds(ImplicitLocOpBuilder &b, kernel::LaunchOp kernel,
                              const Tasks &tasks) {
  Sizes bounds = getBounds(b, kernel);
  bounds.truncate(tasks.rank);
  return bounds;
}

/// Moves the body of a `kernel` without limits to the builder, under loops over
/// the points of a range of tasks. Only the first row takes divisions to find.
static void buildRows(ImplicitLocOpBuilder &b, kernel::LaunchOp kernel,
                      const Tasks &tasks, Index begin, Index end) {
  Sizes bounds = getDividedBounds(b, kernel, tasks);
  Index first = begin * tasks.chunk;
  Index count = (end * tasks.chunk).min(countElements(b, bounds)) - first;
  Values start = delinearize(b, first, bounds);
  Index column(b, start.pop_back_val()), length(b, bounds.back());
  Index last = column + count;
  auto runRow = [&](Index row, ValueRange outer) {
    Index passed = row * length;
    auto runPoint = [&](Index i) {
      Values indices = outer;
      indices.push_back(i);
      buildIf(b, buildIsInside(b, kernel, indices),
              [&] { buildLoops(b, kernel, indices); });
    };
    // The bound of the loop over rows counts all their points, so this loop
    // counts as one trip.
    buildBoundedFor(b, (column - passed).max(0), (last - passed).min(length), 1,
                    runPoint);
    Values next = outer;
    Value carry = buildAll(b, {});
    for (size_t d : llvm::reverse(llvm::seq(next.size()))) {
      Value raised =
          buildSelect(b, carry, Value(Index(b, next[d]) + 1), next[d])[0];
      carry = Index(b, raised).equals(bounds[d]);
      next[d] = buildSelect(b, carry, Value(Index(b, 0)), raised)[0];
    }
    return next;
  };
  Index rows = start.empty() ? Index(b, 1) : (last + length - 1) / length;
  buildFor(b, Index(b, 0), rows, start, runRow)
      ->setAttr(kernel::attrs::maxTrips,
                b.getI64IntegerAttr(tasks.batch * tasks.chunk));
}

/// Moves the body of `kernel` to the builder, under the loops of one task.
static void buildTask(ImplicitLocOpBuilder &b, kernel::LaunchOp kernel,
                      const Tasks &tasks, Value number) {
  Values indices = delinearize(b, number, tasks.shape);
  SmallVector<kernel::Extent> extents = getExtents(kernel);
  Index first = Index(b, indices.pop_back_val()) * tasks.chunk;
  Index end = (first + tasks.chunk).min(extents[indices.size()].build(b));
  // Tasks are counted by the limits.
  buildIf(b, buildIsInside(b, kernel, indices), [&] {
    buildBoundedFor(b, first, end, tasks.chunk, [&](Index i) {
      indices.push_back(i);
      buildLoops(b, kernel, indices);
    });
  });
}

/// Replaces `kernel` by its scratch and the loops that `build` makes.
static void replaceByLoops(kernel::LaunchOp kernel,
                           function_ref<void(ImplicitLocOpBuilder &)> build) {
  bool streams = false;
  kernel.walk(
      [&](vector::StoreOp store) { streams |= store.getNontemporal(); });
  kernel.getBody()->walk(makeSequential);

  ImplicitLocOpBuilder b(kernel.getLoc(), kernel);
  b.createBlock(&scf::ExecuteRegionOp::create(b, TypeRange()).getRegion());
  allocateScratch(b, kernel);
  build(b);
  // Streaming stores are not ordered with what follows them.
  if (streams)
    LLVM::FenceOp::create(b, LLVM::AtomicOrdering::seq_cst);
  scf::YieldOp::create(b);
  kernel.erase();
}

/// LLVM folds and hoists loads from a table only if it sees that it is
/// constant.
static void sinkGlobals(kernel::LaunchOp kernel) {
  auto b = OpBuilder::atBlockBegin(kernel.getBody());
  for (Value input : getInputs(kernel))
    if (auto global = input.getDefiningOp<memref::GetGlobalOp>())
      replaceAllUsesInRegionWith(input, b.clone(*global)->getResult(0),
                                 kernel.getRegion());
}

/// Adds a function that only returns, and moves the builder to its start.
static func::FuncOp addFunction(ImplicitLocOpBuilder &b, const Twine &name,
                                TypeRange parameters, SymbolTable &symbols) {
  b.clearInsertionPoint();
  auto function =
      func::FuncOp::create(b, name.str(), b.getFunctionType(parameters, {}));
  function.setPrivate();
  symbols.insert(function);
  b.setInsertionPointToStart(function.addEntryBlock());
  b.setInsertionPoint(func::ReturnOp::create(b));
  return function;
}

/// Copies `kernel` into a new function, and gives the copy.
static kernel::LaunchOp outline(kernel::LaunchOp kernel, const Twine &name,
                                SymbolTable &symbols) {
  SmallVector<Value> operands = getKernelOperands(kernel);
  ImplicitLocOpBuilder b(kernel.getLoc(), kernel.getContext());
  func::FuncOp function =
      addFunction(b, name, ValueRange(operands).getTypes(), symbols);
  copyKernel(kernel, function.front());
  return *function.getOps<kernel::LaunchOp>().begin();
}

static void runInPlace(kernel::LaunchOp kernel) {
  replaceByLoops(kernel,
                 [&](ImplicitLocOpBuilder &b) { buildLoops(b, kernel); });
}

/// A function that runs any range of tasks by calling `runBatch`. The polls go
/// here, because a call in the kernel's own loops would cost them registers.
static func::FuncOp buildBatchLoop(func::FuncOp runBatch, const Tasks &tasks,
                                   SymbolTable &symbols) {
  ImplicitLocOpBuilder b(runBatch.getLoc(), runBatch.getContext());
  func::FuncOp function = addFunction(b, runBatch.getName() + "_batches",
                                      runBatch.getArgumentTypes(), symbols);
  Values operands(function.getArguments());
  Index begin(b, operands[0]), end(b, operands[1]);
  buildBoundedFor(b, Index(b, 0), (end - begin).ceilDiv(tasks.batch),
                  tasks.hasLimits()
                      ? llvm::divideCeilSigned(tasks.getCount(), tasks.batch)
                      : ShapedType::kDynamic,
                  [&](Index number) {
                    Index first = begin + number * tasks.batch;
                    operands[0] = first;
                    operands[1] = (first + tasks.batch).min(end);
                    func::CallOp::create(b, runBatch, operands);
                  });
  return function;
}

/// Makes the function of an outlined `kernel` run a range of its tasks, and
/// gives the function that runs any range.
static func::FuncOp runRangeOfTasks(kernel::LaunchOp kernel, const Tasks &tasks,
                                    SymbolTable &symbols) {
  auto function = kernel->getParentOfType<func::FuncOp>();
  Block &body = function.front();
  Type index = IndexType::get(kernel.getContext());
  Value begin = body.insertArgument(0U, index, kernel.getLoc());
  Value end = body.insertArgument(1U, index, kernel.getLoc());
  function.setType(
      function.getFunctionType().clone(body.getArgumentTypes(), {}));
  replaceByLoops(kernel, [&](ImplicitLocOpBuilder &b) {
    if (!tasks.hasLimits())
      return buildRows(b, kernel, tasks, Index(b, begin), Index(b, end));
    buildBoundedFor(b, begin, end, tasks.batch,
                    [&](Index number) { buildTask(b, kernel, tasks, number); });
  });
  return tasks.getCount() == tasks.batch
             ? function
             : buildBatchLoop(function, tasks, symbols);
}

/// Calls `function` for all `tasks` of `kernel`, on several threads if they are
/// enough.
static void callForTasks(kernel::LaunchOp kernel, func::FuncOp function,
                         const Tasks &tasks) {
  ImplicitLocOpBuilder b(kernel.getLoc(), kernel);
  Index count =
      tasks.hasLimits()
          ? Index(b, tasks.getCount())
          : Index(b, countElements(b, getDividedBounds(b, kernel, tasks)))
                .ceilDiv(tasks.chunk);
  Values operands = {Index(b, 0), count};
  operands.append(getKernelOperands(kernel));
  auto share = [&] {
    func::CallOp::create(b, function, operands)
        ->setAttr(kernel::attrs::tasks, b.getUnitAttr());
  };
  if (tasks.hasLimits())
    return share();
  // A batch is `batchWork`, so this many tasks are `minThreadedWork`.
  int64_t enough = std::ceil(tasks.batch * minThreadedWork / batchWork);
  buildEither(b, count.isAtLeast(std::max<int64_t>(enough, 2)), share,
              [&] { func::CallOp::create(b, function, operands); });
}

namespace {
struct KernelsToThreadsPass
    : pane::impl::KernelsToThreadsBase<KernelsToThreadsPass> {

  void runOnOperation() override {
    if (failed(requireFlatBuffers(getOperation())))
      return signalPassFailure();
    getOperation().walk([](kernel::FoldOp fold) { replaceByLoop(fold); });
    SmallVector<kernel::LaunchOp> kernels = findKernels(getOperation());
    SymbolTable symbols(getOperation());
    llvm::StringMap<func::FuncOp> functions;
    for (auto [number, kernel] : llvm::enumerate(kernels)) {
      std::optional<Tasks> tasks = divideIntoTasks(kernel);
      if (!tasks && kernels.size() <= mostInlineKernels) {
        runInPlace(kernel);
        continue;
      }
      sinkGlobals(kernel);
      func::FuncOp &function = functions[describeKernel(kernel)];
      if (!function) {
        kernel::LaunchOp copy =
            outline(kernel, "pane_kernel_" + Twine(number), symbols);
        function = copy->getParentOfType<func::FuncOp>();
        if (tasks)
          function = runRangeOfTasks(copy, *tasks, symbols);
        else
          runInPlace(copy);
      }
      if (tasks) {
        callForTasks(kernel, function, *tasks);
      } else {
        ImplicitLocOpBuilder b(kernel.getLoc(), kernel);
        func::CallOp::create(b, function, getKernelOperands(kernel));
      }
      kernel.erase();
    }
  }
};
} // namespace
