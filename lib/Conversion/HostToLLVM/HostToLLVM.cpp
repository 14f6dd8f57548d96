// Lowers host code to the LLVM dialect and calls to the runtime.

#include "Conversion/HostToLLVM/Passes.h"
#include "Dialect/Kernel/IR/KernelOps.h"
#include "Dialect/Kernel/Utils/Buffers.h"
#include "Dialect/Kernel/Utils/Form.h"
#include "Dialect/Kernel/Utils/Loops.h"
#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "MathCalls.h"
#include "Polls.h"
#include "Runtime/Runtime.h"
#include "TaskCalls.h"
#include "Utils/Builders.h"
#include "Utils/FreshNames.h"
#include "Utils/RuntimeCall.h"
#include "Utils/Types.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::pane {
#define GEN_PASS_DEF_HOSTTOLLVM
#include "Conversion/HostToLLVM/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;
using namespace mlir::pane;

/// Replaces `arena` by an allocation for each of its views.
static void separateViews(memref::AllocOp arena) {
  if (!llvm::all_of(arena->getUsers(),
                    llvm::IsaPred<memref::ViewOp, memref::DeallocOp>))
    return;
  for (Operation *user : llvm::make_early_inc_range(arena->getUsers())) {
    if (auto view = dyn_cast<memref::ViewOp>(user)) {
      ImplicitLocOpBuilder b(view.getLoc(), view);
      Value own = memref::AllocOp::create(b, view.getType(), view.getSizes());
      view.replaceAllUsesWith(own);
      b.setInsertionPoint(view->getBlock()->getTerminator());
      memref::DeallocOp::create(b, own);
    }
    user->erase();
  }
  arena.erase();
}

static SmallVector<memref::AllocOp> findAllocs(ModuleOp module) {
  SmallVector<memref::AllocOp> allocs;
  module.walk([&](memref::AllocOp op) { allocs.push_back(op); });
  return allocs;
}

/// Runs the rest of the block only if `alloc` succeeded. If not, the runtime
/// has recorded why, and the block gives zeros.
static void skipRestOnFailure(memref::AllocOp alloc) {
  Block *block = alloc->getBlock();
  Operation *terminator = block->getTerminator();
  auto rest = llvm::to_vector(llvm::make_pointer_range(llvm::make_range(
      std::next(alloc->getIterator()), terminator->getIterator())));
  ImplicitLocOpBuilder b(alloc.getLoc(), terminator);
  Index address(b, memref::ExtractAlignedPointerAsIndexOp::create(b, alloc));
  auto giveZeros = [&] {
    return llvm::map_to_vector(terminator->getOperandTypes(), [&](Type type) {
      return Value(arith::ConstantOp::create(b, b.getZeroAttr(type)));
    });
  };
  auto runRest = [&] {
    for (Operation *op : rest)
      op->moveBefore(b.getInsertionBlock(), b.getInsertionPoint());
    return Values(terminator->getOperands());
  };
  terminator->setOperands(buildIf(b, address.equals(0), giveZeros, runRest));
}

/// An assertion becomes a branch around one that always fails.
static void isolateFailure(cf::AssertOp assertion) {
  ImplicitLocOpBuilder b(assertion.getLoc(), assertion);
  buildEither(
      b, assertion.getArg(), [] {},
      [&] {
        cf::AssertOp::create(b,
                             arith::ConstantOp::create(b, b.getBoolAttr(false)),
                             assertion.getMsg());
      });
  assertion.erase();
}

/// With AVX-512's VBMI extensions, LLVM 22 never finishes some shuffles of
/// bytes. The attribute tells whichever tool compiles the module.
static void avoidBytePermutes(ModuleOp module) {
  for (auto function : module.getOps<LLVM::LLVMFuncOp>())
    if (!function.isExternal())
      function.setTargetFeaturesAttr(LLVM::TargetFeaturesAttr::get(
          module.getContext(), "-avx512vbmi,-avx512vbmi2"));
}

namespace {

struct AllocateInRuntime : ConvertOpToLLVMPattern<memref::AllocOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;
  LogicalResult
  matchAndRewrite(memref::AllocOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    MemRefType type = op.getType();
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    Value elements = adaptor.getDynamicSizes().empty()
                         ? createI64(b, type.getNumElements())
                         : adaptor.getDynamicSizes().front();
    Value bytes = LLVM::MulOp::create(
        b, elements, createI64(b, getElementBytes(type.getElementType())));
    LLVM::CallOp call = callRuntime(b, op->getParentOfType<ModuleOp>(),
                                    op->hasAttr(kernel::attrs::threadScratch)
                                        ? "paneThreadScratch"
                                        : "paneAllocate",
                                    getPtrType(), bytes);
    rewriter.replaceOp(op, Value(MemRefDescriptor::fromStaticShape(
                               rewriter, op.getLoc(), *getTypeConverter(), type,
                               call.getResult())));
    return success();
  }
};

struct FreeInRuntime : ConvertOpToLLVMPattern<memref::DeallocOp> {
  using ConvertOpToLLVMPattern::ConvertOpToLLVMPattern;
  LogicalResult
  matchAndRewrite(memref::DeallocOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    callRuntime(
        b, op->getParentOfType<ModuleOp>(), "paneFree", {},
        MemRefDescriptor(adaptor.getMemref()).alignedPtr(b, op.getLoc()));
    rewriter.eraseOp(op);
    return success();
  }
};

/// For the assertions that `isolateFailure` leaves.
struct FailInRuntime : ConvertOpToLLVMPattern<cf::AssertOp> {
  FailInRuntime(const LLVMTypeConverter &converter, FreshNames &names)
      : ConvertOpToLLVMPattern(converter, /*benefit=*/2), names(names) {}

  LogicalResult
  matchAndRewrite(cf::AssertOp op, OpAdaptor,
                  ConversionPatternRewriter &rewriter) const override {
    Value message = LLVM::createGlobalString(
        op.getLoc(), rewriter, names.getNext(), op.getMsg().str() + '\0',
        LLVM::Linkage::Private);
    ImplicitLocOpBuilder b(op.getLoc(), rewriter);
    callRuntime(b, op->getParentOfType<ModuleOp>(), "paneFail", {},
                {createI32(b, PaneCheckFailed), message});
    rewriter.eraseOp(op);
    return success();
  }

  FreshNames &names;
};

struct HostToLLVMPass : pane::impl::HostToLLVMBase<HostToLLVMPass> {
  void runOnOperation() override {
    if (failed(requireFlatBuffers(getOperation())))
      return signalPassFailure();
    if (auto kernels = findKernels(getOperation()); !kernels.empty()) {
      kernels.front().emitOpError(
          "is no host code; run --convert-kernels-to-threads");
      return signalPassFailure();
    }
    auto target =
        getOperation()->getAttrOfType<sched::TargetAttr>(sched::attrs::target);
    bool hasAvx512 = target && target.hasAvx512();
    // The stock tools could not read these.
    getOperation()->removeAttr(sched::attrs::target);
    for (auto function : getOperation().getOps<func::FuncOp>())
      function->removeAttr(kernel::attrs::signature);
    if (getOperation()->removeAttr(kernel::attrs::separateViews))
      llvm::for_each(findAllocs(getOperation()), separateViews);
    llvm::for_each(findAllocs(getOperation()), skipRestOnFailure);
    getOperation().walk(isolateFailure);
    SmallVector<Poll> polls = placePolls(getOperation());
    callMathFunctions(getOperation());
    if (failed(lowerWithinMLIR()))
      return signalPassFailure();
    expandPolls(polls);
    eraseSizes(getOperation());
    if (failed(lowerToLLVM()) || failed(lowerTaskCalls(getOperation())))
      return signalPassFailure();
    if (hasAvx512)
      avoidBytePermutes(getOperation());
  }

  /// Structured control flow, and what LLVM has no exact instruction for.
  LogicalResult lowerWithinMLIR() {
    RewritePatternSet patterns(&getContext());
    populateSCFToControlFlowConversionPatterns(patterns);
    populateMathToLibmConversionPatterns(patterns);
    arith::populateCeilFloorDivExpandOpsPatterns(patterns);
    ConversionTarget target(getContext());
    target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
    target.addIllegalDialect<scf::SCFDialect>();
    target.addIllegalOp<arith::CeilDivSIOp, arith::CeilDivUIOp,
                        arith::FloorDivSIOp, math::ErfcOp, math::AcoshOp,
                        math::AsinhOp, math::AtanhOp>();
    return applyPartialConversion(getOperation(), target, std::move(patterns));
  }

  LogicalResult lowerToLLVM() {
    LowerToLLVMOptions options(&getContext());
    options.useBarePtrCallConv = true;
    LLVMTypeConverter converter(&getContext(), options);
    RewritePatternSet patterns(&getContext());
    patterns.add<AllocateInRuntime, FreeInRuntime>(converter, /*benefit=*/2);
    FreshNames messageNames(getOperation(), "pane_message");
    patterns.add<FailInRuntime>(converter, messageNames);
    populateVectorToLLVMConversionPatterns(converter, patterns);
    arith::populateArithToLLVMConversionPatterns(converter, patterns);
    populateMathToLLVMConversionPatterns(converter, patterns);
    populateFinalizeMemRefToLLVMConversionPatterns(converter, patterns);
    populateFuncToLLVMConversionPatterns(converter, patterns);
    cf::populateControlFlowToLLVMConversionPatterns(converter, patterns);
    ub::populateUBToLLVMConversionPatterns(converter, patterns);
    LLVMConversionTarget target(getContext());
    target.addLegalOp<ModuleOp>();
    return applyPartialConversion(getOperation(), target, std::move(patterns));
  }
};

} // namespace
