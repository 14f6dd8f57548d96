// Puts the host code's buffers on the device, through calls to the runtime.

#include "Conversion/GpuToRuntime/Passes.h"
#include "Dialect/Kernel/Utils/Buffers.h"
#include "Dialect/Kernel/Utils/Form.h"
#include "Runtime/Device.h"
#include "Utils/RuntimeCall.h"
#include "Utils/Types.h"
#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::pane {
#define GEN_PASS_DEF_GPUTORUNTIME
#include "Conversion/GpuToRuntime/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;
using namespace mlir::pane;

namespace {

class HostLowering {
public:
  HostLowering(ModuleOp module, PaneDeviceKind kind)
      : module(module), kind(kind), b(module.getLoc(), module.getContext()),
        converter(module.getContext()),
        pointerType(b.getType<LLVM::LLVMPointerType>()) {}

  void lower(func::FuncOp function) {
    SmallVector<Operation *> ops;
    function.walk([&](Operation *op) {
      // The host reads its own copy of a constant.
      auto load = dyn_cast<memref::LoadOp>(op);
      if (!load || !load.getMemRef().getDefiningOp<memref::GetGlobalOp>())
        ops.push_back(op);
    });
    lowered = DenseSet<Operation *>(ops.begin(), ops.end());
    enter(function);
    // A copy asks the ops of its buffers for their size, so it goes before
    // them.
    auto copies = llvm::filter_to_vector(ops, llvm::IsaPred<memref::CopyOp>);
    llvm::erase_if(ops, llvm::IsaPred<memref::CopyOp>);
    for (Operation *op : llvm::concat<Operation *>(copies, ops)) {
      b.setInsertionPoint(op);
      b.setLoc(op->getLoc());
      TypeSwitch<Operation *>(op)
          .Case<memref::AllocOp, memref::DeallocOp, memref::CopyOp,
                memref::LoadOp, memref::GetGlobalOp, memref::ViewOp,
                gpu::LaunchFuncOp>([&](auto op) { lower(op); });
    }
  }

  /// Adds a function that brings the kernels and the constants to the device.
  void addPreparation() {
    b.setLoc(module.getLoc());
    b.setInsertionPointToEnd(module.getBody());
    auto function =
        func::FuncOp::create(b, prepareName, b.getFunctionType({}, {}));
    b.setInsertionPointToStart(function.addEntryBlock());
    call("paneDeviceBeginProgram", b.getI1Type(),
         {createI32(b, kind), createI64(b, 0)});
    for (auto [name, constant] : constants)
      upload(cast<memref::GetGlobalOp>(b.clone(*constant.use)));
    // MLIR names a kernel only in a launch, so each gets one of no blocks.
    Value zero = createI64(b, 0);
    Value anyStream = LLVM::ZeroOp::create(b, pointerType);
    gpu::KernelDim3 none{zero, zero, zero};
    for (SymbolRefAttr kernel : kernels)
      gpu::LaunchFuncOp::create(b, kernel, none, none,
                                /*dynamicSharedMemorySize=*/nullptr,
                                ValueRange(), anyStream);
    func::ReturnOp::create(b);
  }

  /// Frees the device's copies of constants when the program is unloaded.
  void addDestructor() {
    if (constants.empty())
      return;
    b.setInsertionPointToEnd(module.getBody());
    auto destructor = LLVM::LLVMFuncOp::create(
        b, "pane.release_constants",
        LLVM::LLVMFunctionType::get(b.getType<LLVM::LLVMVoidType>(), {}),
        LLVM::Linkage::Internal);
    constexpr int32_t defaultPriority = 65535;
    LLVM::GlobalDtorsOp::create(
        b, b.getArrayAttr(FlatSymbolRefAttr::get(destructor)),
        b.getI32ArrayAttr(defaultPriority),
        b.getArrayAttr(b.getAttr<LLVM::ZeroAttr>()));
    b.setInsertionPointToStart(destructor.addEntryBlock(b));
    for (auto [name, constant] : constants)
      call("paneDeviceReleaseConstant", {},
           {LLVM::AddressOfOp::create(b, constant.slot)});
    LLVM::ReturnOp::create(b, ValueRange());
  }

private:
  struct Constant {
    memref::GetGlobalOp use;
    /// Where the runtime keeps its copies.
    LLVM::GlobalOp slot;
  };

  Value call(StringRef name, Type result, ValueRange arguments) {
    return callRuntime(b, module, name, result, arguments).getResult();
  }

  Value toI64(Value index) {
    return b.createOrFold<arith::IndexCastOp>(b.getI64Type(), index);
  }

  Value getBytes(Value buffer) { return toI64(buildBytes(b, buffer)); }

  Value getAddress(Value buffer) {
    return toI64(memref::ExtractAlignedPointerAsIndexOp::create(b, buffer));
  }

  Value getPointer(Value buffer) {
    return LLVM::IntToPtrOp::create(b, pointerType, getAddress(buffer));
  }

  Value asBuffer(Value pointer, MemRefType type) {
    type = eraseSize(type);
    Value descriptor = MemRefDescriptor::fromStaticShape(
        b, b.getLoc(), converter, type, pointer);
    return UnrealizedConversionCastOp::create(b, type, descriptor).getResult(0);
  }

  void copy(Value to, Value from, Value bytes, PaneCopyKind direction) {
    call("paneDeviceCopy", b.getI1Type(),
         {to, from, bytes, createI32(b, direction)});
  }

  /// Selects the device, and checks the alignment that kernels rely on.
  void enter(func::FuncOp function) {
    b.setInsertionPointToStart(&function.front());
    b.setLoc(function.getLoc());
    staging = LLVM::AllocaOp::create(b, pointerType, b.getI64Type(),
                                     createI32(b, 1), /*alignment=*/8);
    Value misalignment = Index(b, 0);
    for (Value argument : function.getArguments()) {
      if (!isa<MemRefType>(argument.getType()))
        continue;
      // No access is wider than 16 bytes, or than its buffer.
      Index bytes = buildBytes(b, argument);
      Value mask = Index(b, 0);
      for (int64_t width : {2, 4, 8, 16})
        mask = buildSelect(b, bytes.isAtLeast(width),
                           Value(Index(b, width - 1)), mask)[0];
      Value address =
          memref::ExtractAlignedPointerAsIndexOp::create(b, argument);
      misalignment = b.createOrFold<arith::OrIOp>(
          misalignment, b.createOrFold<arith::AndIOp>(address, mask));
    }
    call("paneDeviceBeginProgram", b.getI1Type(),
         {createI32(b, kind), toI64(misalignment)});
    stream = call("paneDeviceStream", pointerType, {});
  }

  void lower(memref::AllocOp op) {
    Value pointer =
        call("paneDeviceAllocateTemporary", pointerType, getBytes(op));
    op.replaceAllUsesWith(asBuffer(pointer, op.getType()));
    op.erase();
  }

  void lower(memref::DeallocOp op) {
    call("paneDeviceFreeTemporary", {}, getPointer(op.getMemref()));
    op.erase();
  }

  void lower(memref::CopyOp op) {
    Value to = getPointer(op.getTarget());
    copy(to, getPointer(op.getSource()), getBytes(op.getSource()),
         PaneCopyOnDevice);
    op.erase();
  }

  void lower(memref::LoadOp op) {
    Value from = getPointer(op.getMemRef());
    for (Value index : op.getIndices())
      from = LLVM::GEPOp::create(b, pointerType, op.getType(), from,
                                 ValueRange(toI64(index)));
    // What a failed copy leaves is harmless as a bound, a step or a divisor.
    LLVM::StoreOp::create(b, createI64(b, 1), staging);
    copy(staging, from, createI64(b, getElementBytes(op.getType())),
         PaneCopyToHost);
    op.replaceAllUsesWith(
        LLVM::LoadOp::create(b, op.getType(), staging).getResult());
    op.erase();
  }

  /// So that a simulator can keep accesses within their own temporary.
  void lower(memref::ViewOp op) {
    Value pointer = call(
        "paneDeviceView", pointerType,
        {getPointer(op.getSource()), toI64(op.getByteShift()), getBytes(op)});
    op.replaceAllUsesWith(asBuffer(pointer, op.getType()));
    op.erase();
  }

  /// Gives the device's copy of a constant.
  Value upload(memref::GetGlobalOp op) {
    Constant &constant = constants[op.getNameAttr()];
    if (!constant.slot) {
      auto top = OpBuilder::atBlockBegin(module.getBody());
      constant = {op, LLVM::GlobalOp::create(
                          top, op.getLoc(), pointerType, /*isConstant=*/false,
                          LLVM::Linkage::Internal,
                          (op.getName() + ".on_device").str(),
                          b.getAttr<LLVM::ZeroAttr>())};
    }
    return call("paneDeviceConstant", pointerType,
                {LLVM::AddressOfOp::create(b, constant.slot), getPointer(op),
                 getBytes(op)});
  }

  void lower(memref::GetGlobalOp op) {
    auto needsDevice = [&](OpOperand &use) {
      return lowered.contains(use.getOwner());
    };
    if (llvm::none_of(op->getUses(), needsDevice))
      return;
    SmallVector<OpOperand *> uses = llvm::to_vector(llvm::make_pointer_range(
        llvm::make_filter_range(op->getUses(), needsDevice)));

    b.setInsertionPointAfter(op);
    Value buffer = asBuffer(upload(op), op.getType());
    for (OpOperand *use : uses)
      use->set(buffer);
  }

  void lower(gpu::LaunchFuncOp op) {
    for (OpOperand &operand : op->getOpOperands()) {
      Type type = operand.get().getType();
      if (isa<MemRefType>(type))
        operand.set(getPointer(operand.get()));
      else if (type.isIndex())
        operand.set(toI64(operand.get()));
    }
    op.getAsyncObjectMutable().assign(stream);
    kernels.insert(op.getKernel());
    // A launch puts its arguments on the stack, which a loop would use up.
    Value stack = LLVM::StackSaveOp::create(b, pointerType);
    b.setInsertionPointAfter(op);
    LLVM::StackRestoreOp::create(b, stack);
  }

  ModuleOp module;
  PaneDeviceKind kind;
  ImplicitLocOpBuilder b;
  LLVMTypeConverter converter;
  Type pointerType;
  llvm::MapVector<Attribute, Constant> constants;
  SetVector<SymbolRefAttr> kernels;
  /// The current function's ops that work on device memory.
  DenseSet<Operation *> lowered;
  /// Where a loaded scalar arrives on the host.
  Value staging;
  Value stream;
};

struct GpuToRuntimePass : pane::impl::GpuToRuntimeBase<GpuToRuntimePass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(requireFlatBuffers(getOperation())))
      return signalPassFailure();
    HostLowering lowering(getOperation(),
                          simulated
                              ? (amd ? PaneDeviceRocmSim : PaneDeviceCudaSim)
                              : (amd ? PaneDeviceRocm : PaneDeviceCuda));
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (!function.isExternal() && !isShapeFunction(function))
        lowering.lower(function);
    lowering.addPreparation();
    lowering.addDestructor();
  }
};

} // namespace
