// Moves kernels into a gpu.module, maps them to threads and launches them.

#include "Conversion/KernelToGpu/Passes.h"
#include "Dialect/Kernel/Utils/Loops.h"
#include "Dialect/Kernel/Utils/Outline.h"
#include "Mapping.h"
#include "Utils/KernelForm.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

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

Index KernelBuilder::setLaunch(int64_t blocks, int64_t threads) {
  gridY = llvm::divideCeil(blocks, longestGridX);
  gridX = llvm::divideCeil(blocks, gridY);
  blockSize = threads;
  function.setKnownGridSize({{int32_t(gridX), int32_t(gridY), 1}});
  function.setKnownBlockSize({{int32_t(blockSize), 1, 1}});
  Index x(b, gpu::BlockIdOp::create(b, gpu::Dimension::x));
  if (gridY == 1)
    return x;
  return Index(b, gpu::BlockIdOp::create(b, gpu::Dimension::y)) * gridX + x;
}

Index KernelBuilder::getThreadInBlock() {
  return {b, gpu::ThreadIdOp::create(b, gpu::Dimension::x)};
}

void KernelBuilder::forEachThread(int64_t threads,
                                  function_ref<void(Index)> body) {
  int64_t size =
      std::min<int64_t>(usualBlockSize, llvm::alignTo(threads, warpSize));
  Index block = setLaunch(llvm::divideCeil(threads, size), size);
  Index thread = block * size + getThreadInBlock();
  if (gridX * gridY * size == threads)
    return body(thread);
  buildIf(b, thread.isBelow(threads), [&] { body(thread); });
}

Values KernelBuilder::inlineCall(func::CallOp call, ValueRange arguments) {
  auto callee = callees.lookup<func::FuncOp>(call.getCallee());
  return inlineCopy(b, callee.front(), arguments);
}

/// Upstream's canonicalizer, which kernels pass through, would cancel a cast
/// from an index and one back, whatever bits the first has dropped.
static void truncateApart(Operation *cast) {
  if (!isa<arith::IndexCastOp, arith::IndexCastUIOp>(cast))
    return;
  Type type = cast->getResult(0).getType();
  if (!type.isInteger() || type.getIntOrFloatBitWidth() >= 64)
    return;
  IRRewriter rewriter(cast);
  Value whole = arith::IndexCastOp::create(
      rewriter, cast->getLoc(), rewriter.getI64Type(), cast->getOperand(0));
  rewriter.replaceOpWithNewOp<arith::TruncIOp>(cast, type, whole);
}

namespace {

/// Whether two different buffers of the host code are known to be apart.
bool areApart(Value first, Value second) {
  auto x = first.getDefiningOp<memref::ViewOp>();
  auto y = second.getDefiningOp<memref::ViewOp>();
  if (x && y && x.getSource() == y.getSource()) {
    auto endsBefore = [](memref::ViewOp low, memref::ViewOp high) {
      auto start = getConstantIntValue(low.getByteShift());
      int64_t bytes = low.getType().getNumElements() *
                      getElementBytes(getElementTypeOrSelf(low));
      return start &&
             *start + bytes <= getConstantIntValue(high.getByteShift());
    };
    return endsBefore(x, y) || endsBefore(y, x);
  }
  auto getFunction = [](Value buffer) -> func::FuncOp {
    return isa<BlockArgument>(buffer)
               ? dyn_cast<func::FuncOp>(buffer.getParentBlock()->getParentOp())
               : nullptr;
  };
  auto isOwn = [&](Value buffer) {
    if (auto view = buffer.getDefiningOp<memref::ViewOp>())
      return bool(view.getSource().getDefiningOp<memref::AllocOp>());
    return getFunction(buffer) || buffer.getDefiningOp<memref::GetGlobalOp>();
  };
  auto mayShare = [&](Value result, Value donated) {
    auto number = getFunction(result).getArgAttrOfType<IntegerAttr>(
        cast<BlockArgument>(result).getArgNumber(), marks::mayAlias);
    return number &&
           number.getInt() == cast<BlockArgument>(donated).getArgNumber();
  };
  if (getFunction(first) && getFunction(second))
    return !mayShare(first, second) && !mayShare(second, first);
  return isOwn(first) && isOwn(second);
}

/// Lets loads pass stores, and use the cache for read-only data.
/// LLVM takes `noalias` to mean that no other thread writes either, and would
/// move an access across a barrier.
void markSeparateBuffers(gpu::GPUFuncOp function, ArrayRef<Value> operands,
                         bool hasBarriers) {
  auto isWritten = [&](size_t number) {
    return llvm::any_of(function.getArgument(number).getUsers(),
                        [](Operation *op) { return !isa<memref::LoadOp>(op); });
  };
  auto isBuffer = [&](size_t number) {
    return isa<MemRefType>(operands[number].getType());
  };
  auto buffers = llvm::make_filter_range(llvm::seq(operands.size()), isBuffer);
  Builder b(function.getContext());
  for (size_t own : buffers) {
    if ((hasBarriers && isWritten(own)) ||
        !llvm::all_of(buffers, [&](size_t other) {
          return own == other || (!isWritten(own) && !isWritten(other)) ||
                 areApart(operands[own], operands[other]);
        }))
      continue;
    function.setArgAttr(own, LLVM::LLVMDialect::getNoAliasAttrName(),
                        b.getUnitAttr());
    // No thread writes this one, so a load may cover more of it than it needs.
    auto type = cast<MemRefType>(operands[own].getType());
    if (!isWritten(own) && type.getNumElements() > 0)
      function.setArgAttr(
          own, LLVM::LLVMDialect::getDereferenceableAttrName(),
          b.getI64IntegerAttr(type.getNumElements() *
                              getElementBytes(type.getElementType())));
  }
}

struct KernelsToGpuPass : pane::impl::KernelsToGpuBase<KernelsToGpuPass> {
  using Base::Base;

  /// Copies `loop` into a new function, which takes `operands`. That stays
  /// beside the host code for now, where lanes find their callees.
  gpu::GPUFuncOp outline(scf::ParallelOp loop, const Twine &name,
                         ArrayRef<Value> operands) {
    ImplicitLocOpBuilder b(loop.getLoc(),
                           loop->getParentOfType<func::FuncOp>());
    auto function = gpu::GPUFuncOp::create(
        b, name.str(), b.getFunctionType(ValueRange(operands).getTypes(), {}));
    function->setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                      b.getUnitAttr());
    b.setInsertionPointToStart(&function.front());
    gpu::ReturnOp::create(b);
    copyKernel(loop, function.front());
    markSeparateBuffers(function, operands, loop->hasAttr(marks::tiles));
    return function;
  }

  static void map(KernelBuilder &kernel) {
    ImplicitLocOpBuilder &b = kernel.b;
    scf::ParallelOp loop = *kernel.function.getOps<scf::ParallelOp>().begin();
    b.setInsertionPoint(loop);
    if (loop->hasAttr(marks::tiles)) {
      mapTiles(kernel, loop);
    } else if (scf::ForOp fold = findFold(loop)) {
      mapFold(kernel, loop, fold);
    } else {
      loop = collapseLoops(loop);
      b.setInsertionPoint(loop);
      LaneGroups groups(loop, threadsInDevice);
      kernel.forEachThread(groups.size(),
                           [&](Index thread) { groups.emit(b, thread); });
    }
    loop.erase();
    kernel.function.walk([&](func::CallOp call) {
      b.setInsertionPoint(call);
      call.replaceAllUsesWith(kernel.inlineCall(call, call.getOperands()));
      call.erase();
    });
  }

  LogicalResult convert(scf::ParallelOp loop, gpu::GPUModuleOp kernels,
                        const SymbolTable &symbols, size_t number) {
    StringRef kind = loop->hasAttr(marks::tiles) ? "tiles_"
                     : findFold(loop)            ? "fold_"
                                                 : "map_";
    Values operands = getKernelOperands(loop);
    if (operands.size() > mostArguments)
      return emitError(loop.getLoc(), "this uses ")
             << operands.size() << " tensors and scalars, but a kernel takes "
             << mostArguments;
    KernelBuilder kernel{ImplicitLocOpBuilder(loop.getLoc(), &getContext()),
                         outline(loop, kind + Twine(number), operands), symbols,
                         warpSize};
    map(kernel);
    kernel.function->moveBefore(kernels.getBody(), kernels.getBody()->end());
    if (kernel.gridY > longestGridY)
      return emitError(loop.getLoc(), "this needs ")
             << kernel.gridX * kernel.gridY << " blocks, but a grid holds "
             << longestGridX * longestGridY;

    ImplicitLocOpBuilder b(loop.getLoc(), loop);
    Index one(b, 1);
    gpu::LaunchFuncOp::create(
        b, kernel.function,
        gpu::KernelDim3{Index(b, kernel.gridX), Index(b, kernel.gridY), one},
        gpu::KernelDim3{Index(b, kernel.blockSize), one, one},
        /*dynamicSharedMemorySize=*/nullptr, operands);
    return success();
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    module.walk(truncateApart);
    SmallVector<scf::ParallelOp> loops = findKernels(module);
    OpBuilder b(&getContext());
    module->setAttr(gpu::GPUDialect::getContainerModuleAttrName(),
                    b.getUnitAttr());
    auto kernels = gpu::GPUModuleOp::create(b, module.getLoc(), "kernels");
    SymbolTable symbols(module);
    symbols.insert(kernels);
    for (auto [number, loop] : llvm::enumerate(loops)) {
      if (!llvm::is_contained(getExtents(loop), 0) &&
          failed(convert(loop, kernels, symbols, number)))
        return signalPassFailure();
      loop.erase();
    }
  }
};

} // namespace
