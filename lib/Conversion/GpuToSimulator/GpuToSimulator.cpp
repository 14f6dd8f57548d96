// Turns NVVM and ROCDL kernels into host functions that call the simulator.

#include "Conversion/GpuToRuntime/RuntimeCall.h"
#include "Conversion/GpuToSimulator/Passes.h"
#include "Runtime/Simulator.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::pane {
#define GEN_PASS_DEF_GPUTOSIMULATOR
#include "Conversion/GpuToSimulator/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;
using namespace mlir::pane;
using ::pane::SimRegister;
using ::pane::SimShuffle;

namespace {

/// Both vendors give shared memory this number.
constexpr unsigned sharedAddressSpace = 3;

/// The simulator's number for the register that `op` reads, if it reads one.
std::optional<int32_t> getRegister(Operation *op) {
  StringRef name = op->getName().getStringRef();
  if (isa<NVVM::LaneIdOp>(op))
    return int32_t(SimRegister::Lane);
  auto [group, axis] = name.rsplit('.');
  auto first = StringSwitch<std::optional<SimRegister>>(group)
                   .Cases({"nvvm.read.ptx.sreg.tid", "rocdl.workitem.id"},
                          SimRegister::ThreadX)
                   .Cases({"nvvm.read.ptx.sreg.ctaid", "rocdl.workgroup.id"},
                          SimRegister::BlockX)
                   .Cases({"nvvm.read.ptx.sreg.ntid", "rocdl.workgroup.dim"},
                          SimRegister::BlockSizeX)
                   .Cases({"nvvm.read.ptx.sreg.nctaid", "rocdl.grid.dim"},
                          SimRegister::GridSizeX)
                   .Default(std::nullopt);
  if (!first)
    return std::nullopt;
  return int32_t(*first) + (axis.front() - 'x');
}

/// The C library's name for a function of libdevice or of AMD's OCML.
std::optional<std::string> getHostMathName(StringRef name) {
  if (name.consume_front("__nv_"))
    return name.str();
  if (name.consume_front("__ocml_"))
    return (name.rsplit('_').first + (name.ends_with("_f32") ? "f" : "")).str();
  return std::nullopt;
}

class SimulatorLowering {
public:
  SimulatorLowering(ModuleOp module, int64_t warpSize)
      : module(module), warpSize(warpSize),
        b(module.getLoc(), module.getContext()), i32(b.getI32Type()),
        pointerType(b.getType<LLVM::LLVMPointerType>()) {}

  LogicalResult run() {
    for (auto kernels :
         llvm::make_early_inc_range(module.getOps<gpu::GPUModuleOp>())) {
      for (auto function : kernels.getOps<LLVM::LLVMFuncOp>())
        if (!function.isExternal() && failed(lowerKernel(kernels, function)))
          return failure();
      kernels.erase();
    }
    module.walk([&](gpu::LaunchFuncOp launch) { lowerLaunch(launch); });
    module->removeAttr(gpu::GPUDialect::getContainerModuleAttrName());
    return success();
  }

private:
  struct Kernel {
    LLVM::LLVMFuncOp entry;
    LLVM::GlobalOp name;
    /// The struct that `entry` takes a pointer to.
    Type arguments;
    int64_t sharedBytes = 0;
  };

  Value call(StringRef name, Type result, ValueRange arguments) {
    return callRuntime(b, module, name, result, arguments);
  }

  Value nextSite() { return createI32(b, sites++); }

  Value getField(Value structure, Type type, int32_t field) {
    return LLVM::GEPOp::create(b, pointerType, type, structure,
                               ArrayRef<LLVM::GEPArg>{0, field});
  }

  LogicalResult lowerKernel(gpu::GPUModuleOp source,
                            LLVM::LLVMFuncOp function) {
    auto symbol = SymbolRefAttr::get(source.getNameAttr(),
                                     FlatSymbolRefAttr::get(function));
    Kernel &kernel = kernels[symbol];
    std::string name = (source.getName() + "." + function.getName()).str();
    b.setLoc(function.getLoc());
    b.setInsertionPoint(source);
    StringAttr text = b.getStringAttr(function.getName().str() + '\0');
    kernel.name = LLVM::GlobalOp::create(
        b, LLVM::LLVMArrayType::get(b.getI8Type(), text.size()),
        /*isConstant=*/true, LLVM::Linkage::Internal, name + ".name", text);
    kernel.arguments = LLVM::LLVMStructType::getLiteral(
        b.getContext(), function.getArgumentTypes());
    kernel.entry = LLVM::LLVMFuncOp::create(
        b, name,
        LLVM::LLVMFunctionType::get(b.getType<LLVM::LLVMVoidType>(),
                                    pointerType),
        LLVM::Linkage::Internal);

    b.setInsertionPointToStart(kernel.entry.addEntryBlock(b));
    SmallVector<Value> arguments;
    for (auto [field, type] : llvm::enumerate(function.getArgumentTypes()))
      arguments.push_back(LLVM::LoadOp::create(
          b, type,
          getField(kernel.entry.getArgument(0), kernel.arguments, field)));
    SmallVector<Operation *> ops;
    function.getBody().walk([&](Operation *op) { ops.push_back(op); });
    LLVM::BrOp::create(b, arguments, &function.front());
    kernel.entry.getBlocks().splice(kernel.entry.end(), function.getBlocks());

    DenseMap<Attribute, uint64_t> sharedPointers;
    for (Operation *op : ops) {
      b.setLoc(op->getLoc());
      b.setInsertionPoint(op);
      if (auto address = dyn_cast<LLVM::AddressOfOp>(op)) {
        auto array =
            source.lookupSymbol<LLVM::GlobalOp>(address.getGlobalName());
        if (!array || array.getAddrSpace() != sharedAddressSpace)
          return op->emitOpError("is not of shared memory, so it cannot be "
                                 "simulated");
        uint64_t &pointer = sharedPointers[address.getGlobalNameAttr()];
        if (pointer == 0)
          pointer = placeShared(array, kernel);
        replace(op, LLVM::IntToPtrOp::create(b, address.getType(),
                                             createI64(b, pointer)));
      } else if (failed(lower(op))) {
        return op->emitOpError("cannot be simulated");
      }
    }
    return success();
  }

  uint64_t placeShared(LLVM::GlobalOp array, Kernel &kernel) {
    DataLayout layout;
    uint64_t bytes = layout.getTypeSize(array.getType());
    uint64_t offset = llvm::alignTo(
        kernel.sharedBytes, array.getAlignment().value_or(
                                layout.getTypeABIAlignment(array.getType())));
    kernel.sharedBytes = offset + bytes;
    return ::pane::makeSharedPointer(offset, bytes);
  }

  static bool replace(Operation *op, Value value) {
    if (value)
      op->replaceAllUsesWith(ValueRange(value));
    op->erase();
    return true;
  }

  LogicalResult lower(Operation *op) {
    if (std::optional<int32_t> number = getRegister(op))
      return success(replace(op, readRegister(*number, op->getResult(0))));
    return success(
        TypeSwitch<Operation *, bool>(op)
            .Case([&](LLVM::LoadOp load) {
              return check(load.getAddrMutable(), load.getType(), false);
            })
            .Case([&](LLVM::StoreOp store) {
              return check(store.getAddrMutable(), store.getValue().getType(),
                           true);
            })
            .Case<NVVM::Barrier0Op, ROCDL::BarrierOp, ROCDL::SBarrierOp,
                  ROCDL::BarrierWaitOp>([&](auto) {
              return replace(op, call("paneSimBarrier", {}, nextSite()));
            })
            // Simulated threads see each other's stores at once.
            .Case<LLVM::FenceOp, ROCDL::BarrierSignalOp>(
                [&](auto) { return replace(op, {}); })
            .Case<LLVM::CallOp, LLVM::FPTruncOp, NVVM::ShflOp,
                  NVVM::ConvertF32x2ToF8x2Op, NVVM::ConvertF8x2ToF16x2Op,
                  ROCDL::DsBpermuteOp>([&](auto op) { return lowerOne(op); })
            .Case([&](ROCDL::MbcntLoOp) { return countLanesBelow(op, 0); })
            .Case([&](ROCDL::MbcntHiOp) { return countLanesBelow(op, 32); })
            // Any other use of memory would go unchecked.
            .Default([&](Operation *) {
              return isa<LLVM::LLVMDialect>(op->getDialect()) &&
                     (isMemoryEffectFree(op) ||
                      op->hasTrait<OpTrait::IsTerminator>() ||
                      isa<LLVM::AssumeOp, LLVM::CallIntrinsicOp>(op));
            }));
  }

  Value readRegister(int32_t number, Value like) {
    Value value = call("paneSimRead", i32, createI32(b, number));
    return like.getType() == i32
               ? value
               : LLVM::ZExtOp::create(b, like.getType(), value);
  }

  bool check(OpOperand &address, Type type, bool isStore) {
    auto pointer = cast<LLVM::LLVMPointerType>(address.get().getType());
    int64_t bytes = DataLayout().getTypeSize(type);
    address.set(call(
        pointer.getAddressSpace() == sharedAddressSpace ? "paneSimShared"
                                                        : "paneSimGlobal",
        pointerType,
        {nextSite(), LLVM::PtrToIntOp::create(b, b.getI64Type(), address.get()),
         createI32(b, bytes), createI32(b, isStore)}));
    // No instruction moves any other amount.
    return bytes <= 16 && llvm::isPowerOf2_64(bytes);
  }

  /// Builds a value of `type` from one scalar for each element.
  Value buildElements(Type type, function_ref<Value(int64_t)> build) {
    auto vector = dyn_cast<VectorType>(type);
    if (!vector)
      return build(0);
    Value result = LLVM::PoisonOp::create(b, type);
    for (int64_t index : llvm::seq(vector.getNumElements()))
      result = LLVM::InsertElementOp::create(b, result, build(index),
                                             createI32(b, index));
    return result;
  }

  Value getElement(Value value, int64_t index) {
    return isa<VectorType>(value.getType())
               ? LLVM::ExtractElementOp::create(b, value, createI32(b, index))
               : value;
  }

  Value getMantissaBits(Type f8) {
    return createI32(b, cast<FloatType>(f8).getFPMantissaWidth() - 1);
  }

  Value shuffle(SimShuffle mode, Value value, Value operand, Value clamp) {
    Value bits = LLVM::BitcastOp::create(b, i32, value);
    Value received =
        call("paneSimShuffle", i32,
             {nextSite(), createI32(b, int32_t(mode)), bits, operand, clamp});
    return LLVM::BitcastOp::create(b, value.getType(), received);
  }

  bool lowerOne(LLVM::CallOp op) {
    std::optional<std::string> name =
        getHostMathName(op.getCallee().value_or(""));
    return name && op.getResult() &&
           replace(op, call(*name, op.getResult().getType(), op.getOperands()));
  }

  /// The host's instruction for bf16 would flush subnormals.
  bool lowerOne(LLVM::FPTruncOp op) {
    if (!getElementTypeOrSelf(op.getType()).isBF16())
      return true;
    Type bits = b.getI16Type();
    if (auto vector = dyn_cast<VectorType>(op.getType()))
      bits = vector.clone(bits);
    Value rounded = buildElements(bits, [&](int64_t index) {
      return LLVM::TruncOp::create(
          b, b.getI16Type(),
          call("paneSimToBF16", i32, getElement(op.getArg(), index)));
    });
    return replace(op, LLVM::BitcastOp::create(b, op.getType(), rounded));
  }

  bool lowerOne(NVVM::ConvertF32x2ToF8x2Op op) {
    return isa<VectorType>(op.getType()) &&
           replace(op, buildElements(op.getType(), [&](int64_t index) {
                     return LLVM::TruncOp::create(
                         b, b.getI8Type(),
                         call("paneSimToF8", i32,
                              {index == 0 ? op.getB() : op.getA(),
                               getMantissaBits(op.getDstTy())}));
                   }));
  }

  bool lowerOne(NVVM::ConvertF8x2ToF16x2Op op) {
    return replace(op, buildElements(op.getType(), [&](int64_t index) {
                     Value bits = LLVM::ZExtOp::create(
                         b, i32, getElement(op.getSrc(), index));
                     return LLVM::FPTruncOp::create(
                         b, b.getF16Type(),
                         call("paneSimFromF8", b.getF32Type(),
                              {bits, getMantissaBits(op.getSrcType())}));
                   }));
  }

  bool lowerOne(NVVM::ShflOp op) {
    NVVM::ShflKind kind = op.getKind();
    SimShuffle mode = kind == NVVM::ShflKind::up     ? SimShuffle::Up
                      : kind == NVVM::ShflKind::down ? SimShuffle::Down
                      : kind == NVVM::ShflKind::bfly ? SimShuffle::Butterfly
                                                     : SimShuffle::Index;
    return !op.getReturnValueAndIsValid() &&
           replace(op, shuffle(mode, op.getVal(), op.getOffset(),
                               op.getMaskAndClamp()));
  }

  /// ds_bpermute names its source lane by four times its number.
  bool lowerOne(ROCDL::DsBpermuteOp op) {
    Value lane = LLVM::LShrOp::create(b, op.getIndex(), createI32(b, 2));
    return replace(op, shuffle(SimShuffle::Index, op.getSrc(), lane,
                               createI32(b, warpSize - 1)));
  }

  /// mbcnt adds the number of set bits in one half of a 64-bit mask that stand
  /// for lanes below this one.
  bool countLanesBelow(Operation *op, int64_t firstLane) {
    Value one = createI64(b, 1);
    Value lane = readRegister(int32_t(SimRegister::Lane), one);
    Value below =
        LLVM::SubOp::create(b, LLVM::ShlOp::create(b, one, lane), one);
    Value half = LLVM::TruncOp::create(
        b, i32, LLVM::LShrOp::create(b, below, createI64(b, firstLane)));
    Value count = LLVM::CtPopOp::create(
        b, LLVM::AndOp::create(b, half, op->getOperand(0)));
    return replace(op, LLVM::AddOp::create(b, count, op->getOperand(1)));
  }

  /// Puts `values` on the stack as a struct of `type`.
  Value pack(Type type, ValueRange values) {
    Value structure =
        LLVM::AllocaOp::create(b, pointerType, type, createI32(b, 1));
    for (auto [field, value] : llvm::enumerate(values))
      LLVM::StoreOp::create(b, value, getField(structure, type, field));
    return structure;
  }

  void lowerLaunch(gpu::LaunchFuncOp op) {
    b.setLoc(op.getLoc());
    b.setInsertionPoint(op);
    const Kernel &kernel = kernels.at(op.getKernel());
    Value sizes =
        pack(LLVM::LLVMArrayType::get(b.getI64Type(), 6),
             {op.getGridSizeX(), op.getGridSizeY(), op.getGridSizeZ(),
              op.getBlockSizeX(), op.getBlockSizeY(), op.getBlockSizeZ()});
    call("paneSimLaunch", {},
         {LLVM::AddressOfOp::create(b, kernel.name),
          LLVM::AddressOfOp::create(b, kernel.entry),
          pack(kernel.arguments, op.getKernelOperands()), sizes,
          createI32(b, warpSize), createI64(b, kernel.sharedBytes)});
    op.erase();
  }

  ModuleOp module;
  int64_t warpSize;
  ImplicitLocOpBuilder b;
  Type i32, pointerType;
  DenseMap<Attribute, Kernel> kernels;
  int32_t sites = 0;
};

struct GpuToSimulatorPass
    : mlir::pane::impl::GpuToSimulatorBase<GpuToSimulatorPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(SimulatorLowering(getOperation(), warpSize).run()))
      signalPassFailure();
  }
};

} // namespace
