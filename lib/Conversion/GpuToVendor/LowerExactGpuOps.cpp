// Lowers the ops that the vendors' libraries and instructions get inexact.

#include "Conversion/GpuToVendor/Passes.h"
#include "Dialect/Kernel/Utils/Buffers.h"
#include "Float8.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MathToROCDL/MathToROCDL.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Dialect/Vector/Transforms/VectorRewritePatterns.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

namespace mlir::pane {
#define GEN_PASS_DEF_LOWEREXACTGPUOPS
#include "Conversion/GpuToVendor/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;

namespace {

/// AMD's library gives +0 for expm1(-0) and log1p(-0).
void restoreSign(Operation *op) {
  if (!isa<math::ExpM1Op, math::Log1pOp>(op))
    return;
  ImplicitLocOpBuilder b(op->getLoc(), op->getNextNode());
  Value result = op->getResult(0);
  auto restored = math::CopySignOp::create(b, result, op->getOperand(0));
  result.replaceAllUsesExcept(restored, restored);
}

/// Upstream's lowering rejects these intrinsics as ops, but passes them as
/// calls.
void callIntrinsicByName(Operation *op) {
  if (!isa<LLVM::CopySignOp, LLVM::FAbsOp, LLVM::FCeilOp, LLVM::FFloorOp,
           LLVM::FMAOp, LLVM::FTruncOp, LLVM::RoundEvenOp, LLVM::RoundOp,
           LLVM::SqrtOp>(op))
    return;
  IRRewriter rewriter(op);
  StringRef name = op->getName().getStringRef().rsplit('.').second;
  rewriter.replaceOpWithNewOp<LLVM::CallIntrinsicOp>(
      op, op->getResult(0).getType(), rewriter.getStringAttr("llvm." + name),
      op->getOperands());
}

struct LowerExactGpuOpsPass
    : pane::impl::LowerExactGpuOpsBase<LowerExactGpuOpsPass> {
  using Base::Base;

  /// Upstream would rather expand some of these, as log1p(x) to log(1 + x).
  LogicalResult callAmdLibrary(const LLVMTypeConverter &converter) {
    RewritePatternSet patterns(&getContext());
    populateMathToROCDLConversionPatterns(converter, patterns,
                                          /*chipset=*/std::nullopt);
    ConversionTarget target(getContext());
    target.addLegalDialect<LLVM::LLVMDialect>();
    return applyPartialConversion(getOperation(), target, std::move(patterns));
  }

  void runOnOperation() override {
    MLIRContext *context = &getContext();
    if (amd)
      getOperation().walk(restoreSign);
    RewritePatternSet rewrites(context);
    pane::populateFloat8Patterns(rewrites);
    arith::populateCeilFloorDivExpandOpsPatterns(rewrites);
    vector::populateVectorInterleaveToShufflePatterns(rewrites);
    vector::populateVectorInsertExtractStridedSliceTransforms(rewrites);
    vector::populateVectorMaskMaterializationPatterns(
        rewrites, /*force32BitVectorIndices=*/false);
    vector::populateVectorStepLoweringPatterns(rewrites);
    (void)applyPatternsGreedily(getOperation(), std::move(rewrites));

    LLVMTypeConverter converter(context);
    RewritePatternSet conversions(context);
    arith::populateArithToLLVMConversionPatterns(converter, conversions);
    populateMathToLLVMConversionPatterns(converter, conversions);
    ConversionTarget target(*context);
    target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
    target.addIllegalOp<
        arith::MaxNumFOp, arith::MinNumFOp, math::AbsFOp, math::AbsIOp,
        math::CeilOp, math::CopySignOp, math::CountLeadingZerosOp,
        math::CountTrailingZerosOp, math::CtPopOp, math::FloorOp, math::FmaOp,
        math::IsFiniteOp, math::IsNaNOp, math::RoundEvenOp, math::RoundOp,
        math::RsqrtOp, math::SqrtOp, math::TruncOp>();
    if (failed(applyPartialConversion(getOperation(), target,
                                      std::move(conversions))) ||
        (amd && failed(callAmdLibrary(converter))))
      return signalPassFailure();
    getOperation().walk(callIntrinsicByName);
    pane::eraseSizes(getOperation());
  }
};

} // namespace
