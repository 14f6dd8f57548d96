// Moves kernels into a gpu.module, maps them to threads and launches them.

#include "Conversion/KernelToGpu/Passes.h"
#include "Dialect/Kernel/Utils/Buffers.h"
#include "Dialect/Kernel/Utils/Form.h"
#include "Dialect/Kernel/Utils/Loops.h"
#include "Dialect/Kernel/Utils/Outline.h"
#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "Mapping.h"
#include "SeparateBuffers.h"
#include "Utils/ExactFolds.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <map>

namespace mlir::pane {
#define GEN_PASS_DEF_KERNELSTOGPU
#include "Conversion/KernelToGpu/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;
using namespace mlir::pane;

/// AMD's devices count the threads along one axis of a grid in 32 bits.
static constexpr int64_t longestGridX = int64_t{1} << 23;
static constexpr int64_t longestGridY = 65535;
/// Each argument takes at most 8 of the 4,096 bytes that all devices allow.
static constexpr size_t mostArguments = 512;
/// About as many threads as keep a large GPU's memory busy.
static constexpr int64_t threadsInDevice = int64_t{1} << 16;

Index KernelBuilder::setLaunch(Size blocks, int64_t threads) {
  Index rows = Index(b, blocks).ceilDiv(longestGridX).max(1);
  gridY = rows.toSize();
  // Full rows may waste blocks, but spare each thread a division.
  gridX = blocks.isStatic() ? ((rows + blocks - 1) / rows).toSize()
                            : Size(Index(b, blocks).min(longestGridX));
  blockSize = threads;
  if (blocks.isStatic())
    function.setKnownGridSize(
        {{int32_t(gridX.getNumber()), int32_t(gridY.getNumber()), 1}});
  function.setKnownBlockSize({{int32_t(blockSize), 1, 1}});
  Index x(b, gpu::BlockIdOp::create(b, gpu::Dimension::x));
  if (gridY == 1)
    return x;
  int64_t width = blocks.isStatic() ? gridX.getNumber() : longestGridX;
  return Index(b, gpu::BlockIdOp::create(b, gpu::Dimension::y)) * width + x;
}

Index KernelBuilder::getThreadInBlock() {
  return {b, gpu::ThreadIdOp::create(b, gpu::Dimension::x)};
}

void KernelBuilder::forEachThread(Size threads,
                                  function_ref<void(Index)> body) {
  int64_t size = usualBlockSize;
  if (threads.isStatic())
    size =
        std::min<int64_t>(size, llvm::alignTo(threads.getNumber(), warpSize));
  Index block = setLaunch(Index(b, threads).ceilDiv(size).toSize(), size);
  Index thread = block * size + getThreadInBlock();
  if (threads.isStatic() &&
      threads == gridX.getNumber() * gridY.getNumber() * size)
    return body(thread);
  buildIf(b, thread.isBelow(threads), [&] { body(thread); });
}

void KernelBuilder::runPoint(kernel::LaunchOp launch, Index number,
                             function_ref<void(ValueRange)> body) {
  Values indices = delinearize(b, number, getBounds(b, launch));
  buildIf(b, buildIsInside(b, launch, indices), [&] { body(indices); });
}

namespace {

/// PTX has no parameters of 2 or 4 bits.
void passInBytes(kernel::LaunchOp launch) {
  for (Value operand : getKernelOperands(launch)) {
    auto type = dyn_cast<IntegerType>(operand.getType());
    if (!type || type.getWidth() == 1 || type.getWidth() >= 8)
      continue;
    ImplicitLocOpBuilder b(launch.getLoc(), launch);
    Value byte = arith::ExtUIOp::create(b, b.getI8Type(), operand);
    b.setInsertionPointToStart(launch.getBody());
    operand.replaceUsesWithIf(arith::TruncIOp::create(b, type, byte),
                              [&](OpOperand &use) {
                                return launch->isProperAncestor(use.getOwner());
                              });
  }
}

struct KernelsToGpuPass : pane::impl::KernelsToGpuBase<KernelsToGpuPass> {
  using Base::Base;

  /// Copies `launch` into a new function of `kernels`, which takes `operands`.
  static gpu::GPUFuncOp outline(kernel::LaunchOp launch,
                                gpu::GPUModuleOp kernels, const Twine &name,
                                ArrayRef<Value> operands) {
    auto b =
        ImplicitLocOpBuilder::atBlockEnd(launch.getLoc(), kernels.getBody());
    auto function = gpu::GPUFuncOp::create(
        b, name.str(), b.getFunctionType(ValueRange(operands).getTypes(), {}));
    function->setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                      b.getUnitAttr());
    b.setInsertionPointToStart(&function.front());
    gpu::ReturnOp::create(b);
    copyKernel(launch, function.front());
    markSeparateBuffers(function, operands, launch.getTiled());
    return function;
  }

  static void map(KernelBuilder &kernel) {
    ImplicitLocOpBuilder &b = kernel.b;
    auto launch = *kernel.function.getOps<kernel::LaunchOp>().begin();
    auto folds = launch.getOps<kernel::FoldOp>();
    b.setInsertionPoint(launch);
    if (launch.getTiled()) {
      mapTiles(kernel, launch);
    } else if (!folds.empty()) {
      mapFold(kernel, *folds.begin());
    } else {
      launch = cast<kernel::LaunchOp>(collapseLoops(launch));
      b.setInsertionPoint(launch);
      LaneGroups groups(b, launch, threadsInDevice);
      kernel.forEachThread(groups.size(),
                           [&](Index thread) { groups.emit(b, thread); });
    }
    launch.erase();
  }

  LogicalResult convert(kernel::LaunchOp loop, gpu::GPUModuleOp kernels,
                        size_t number) {
    if (loop.walk([](kernel::ParallelOp op) {
              return WalkResult(failure(op.getLanes().has_value()));
            })
            .wasInterrupted())
      return loop.emitOpError("has lanes for a CPU already");
    loop.walk([](kernel::FoldOp fold) {
      if (!isWorthWarp(fold))
        replaceByLoop(fold);
    });
    StringRef kind = loop.getTiled()               ? "tiles_"
                     : holds<kernel::FoldOp>(loop) ? "fold_"
                                                   : "map_";
    passInBytes(loop);
    Values operands = getKernelOperands(loop);
    ImplicitLocOpBuilder b(loop.getLoc(), loop);
    for (Value operand : Values(operands))
      if (isa<MemRefType>(operand.getType()) && !hasStaticSize(operand))
        operands.push_back(buildBytes(b, operand));
    if (operands.size() > mostArguments)
      return emitError(loop.getLoc(), "this uses ")
             << operands.size() << " tensors and scalars, but a kernel takes "
             << mostArguments;
    gpu::GPUFuncOp function =
        outline(loop, kernels, kind + Twine(number), operands);
    auto [entry, isNew] = mapped.try_emplace(
        {describeKernel(loop), function.getArgAttrsAttr().getAsOpaquePointer()},
        b, function, warp, blockSize);
    KernelBuilder &kernel = entry->second;
    if (isNew)
      map(kernel);
    else
      function.erase();
    if (kernel.gridY.getNumber() > longestGridY)
      return emitError(loop.getLoc(), "this needs ")
             << kernel.gridX.getNumber() * kernel.gridY.getNumber()
             << " blocks, but a grid holds " << longestGridX * longestGridY;

    IRMapping onHost;
    onHost.map(kernel.function.getArguments(), operands);
    auto toHost = [&](Size size) -> Value {
      return size.isStatic() ? Index(b, size)
                             : recomputeSize(b, size.getValue(), onHost);
    };
    Index one(b, 1);
    gpu::LaunchFuncOp::create(
        b, kernel.function,
        gpu::KernelDim3{toHost(kernel.gridX), toHost(kernel.gridY), one},
        gpu::KernelDim3{Index(b, kernel.blockSize), one, one},
        /*dynamicSharedMemorySize=*/nullptr, operands);
    return success();
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    sched::TargetAttr target = sched::getTarget(module, /*orElseGpu=*/true);
    if (!target.lanesCanDiverge())
      target = sched::TargetAttr::getGpu(&getContext());
    warp = warpSize ? warpSize : target.getWarpSize();
    blockSize = std::max(target.getTileThreads(), warp);
    if (warp != 32 && warp != 64) {
      emitError(module.getLoc(), "a warp has 32 or 64 lanes, not ") << warp;
      return signalPassFailure();
    }
    if (failed(requireLegalScalars(module)))
      return signalPassFailure();
    keepCasts(module);
    mapped.clear();
    SmallVector<kernel::LaunchOp> loops = findKernels(module);
    OpBuilder b(&getContext());
    // From here on, the stock tools can read the module.
    if (module->removeAttr(sched::attrs::target))
      module->setAttr(sched::attrs::chip, b.getStringAttr(target.getChip()));
    module->setAttr(gpu::GPUDialect::getContainerModuleAttrName(),
                    b.getUnitAttr());
    auto kernels = gpu::GPUModuleOp::create(b, module.getLoc(), "kernels");
    SymbolTable(module).insert(kernels);
    for (auto [number, loop] : llvm::enumerate(loops)) {
      if (failed(convert(loop, kernels, number)))
        return signalPassFailure();
      loop.erase();
    }
  }

  int64_t warp = 0, blockSize = 0;
  /// By their description, and what is known of their buffers.
  std::map<std::pair<std::string, const void *>, KernelBuilder> mapped;
};

} // namespace
