// Converts to and from 8-bit floats by a GPU's own instructions.

#include "Float8.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/LLVMIR/ROCDLDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace {

bool isF8(Value value) {
  return isa<Float8E4M3FNType, Float8E5M2Type>(getElementTypeOrSelf(value));
}

Type withElement(Type type, Type element) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.clone(element) : element;
}

/// Folding may have joined a conversion to or from f32 with its neighbour.
Value convertFloat(ImplicitLocOpBuilder &b, Value value, Type element) {
  Type type = withElement(value.getType(), element);
  if (type == value.getType())
    return value;
  if (element.getIntOrFloatBitWidth() >
      getElementTypeOrSelf(value).getIntOrFloatBitWidth())
    return arith::ExtFOp::create(b, type, value);
  return arith::TruncFOp::create(b, type, value);
}

/// Applies `convert`, from two scalars to a vector of two, to a scalar or a
/// vector of any length.
Value convertInPairs(ImplicitLocOpBuilder &b, Value source, Type element,
                     function_ref<Value(Value, Value)> convert) {
  SmallVector<Value> inputs = {source}, outputs;
  if (isa<VectorType>(source.getType()))
    inputs = vector::ToElementsOp::create(b, source).getElements();
  for (size_t low = 0; low < inputs.size(); low += 2) {
    Value pair =
        convert(inputs[low], inputs[std::min(low + 1, inputs.size() - 1)]);
    llvm::append_range(outputs,
                       vector::ToElementsOp::create(b, pair).getElements());
  }
  outputs.resize(inputs.size());
  if (!isa<VectorType>(source.getType()))
    return outputs.front();
  return vector::FromElementsOp::create(
      b, withElement(source.getType(), element), outputs);
}

/// truncf(x) to f8 -> cvt.satfinite(x) + (x overflows). After the largest
/// finite number comes infinity, or NaN in the format that has none.
LogicalResult truncateToF8(arith::TruncFOp op, PatternRewriter &rewriter) {
  if (!isF8(op))
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Type f8 = getElementTypeOrSelf(op.getType());
  Value source = convertFloat(b, op.getIn(), b.getF32Type());
  Value saturated =
      convertInPairs(b, source, b.getI8Type(), [&](Value low, Value high) {
        return NVVM::ConvertF32x2ToF8x2Op::create(
            b, VectorType::get(2, b.getI8Type()), high, low,
            NVVM::FPRoundingMode::RN, NVVM::SaturationMode::SATFINITE,
            /*relu=*/false, f8);
      });
  // The tie above the largest number goes to even: down from 464, up from
  // 61440.
  bool isE4M3 = isa<Float8E4M3FNType>(f8);
  Value tie = createScalarOrSplatConstant(b, op.getLoc(), source.getType(),
                                          APFloat(isE4M3 ? 464.0F : 61440.0F));
  Value overflows = arith::CmpFOp::create(
      b, isE4M3 ? arith::CmpFPredicate::OGT : arith::CmpFPredicate::OGE,
      math::AbsFOp::create(b, source), tie);
  Value bits = arith::AddIOp::create(
      b, saturated, arith::ExtUIOp::create(b, saturated.getType(), overflows));
  rewriter.replaceOpWithNewOp<arith::BitcastOp>(op, op.getType(), bits);
  return success();
}

/// extf(x) from f8 -> extf(cvt(x) to f16), which holds both formats exactly.
LogicalResult extendFromF8(arith::ExtFOp op, PatternRewriter &rewriter) {
  if (!isF8(op.getIn()))
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Value bits = arith::BitcastOp::create(
      b, withElement(op.getType(), b.getI8Type()), op.getIn());
  Value halves =
      convertInPairs(b, bits, b.getF16Type(), [&](Value low, Value high) {
        Value pair = vector::FromElementsOp::create(
            b, VectorType::get(2, b.getI8Type()), ValueRange{low, high});
        return NVVM::ConvertF8x2ToF16x2Op::create(
            b, VectorType::get(2, b.getF16Type()), pair, /*relu=*/false,
            getElementTypeOrSelf(op.getIn()));
      });
  rewriter.replaceOp(op,
                     convertFloat(b, convertFloat(b, halves, b.getF32Type()),
                                  getElementTypeOrSelf(op.getType())));
  return success();
}

bool isFnuz(Value value) {
  return isa<Float8E4M3FNUZType, Float8E5M2FNUZType>(
      getElementTypeOrSelf(value));
}

/// truncf(x) to an FNUZ type -> cvt.pk(x), which overflows to NaN as Pane does.
LogicalResult truncateToFnuz(arith::TruncFOp op, PatternRewriter &rewriter) {
  if (!isFnuz(op))
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Type word = b.getI32Type();
  Value zero = arith::ConstantIntOp::create(b, word, 0);
  Value bits = convertInPairs(
      b, convertFloat(b, op.getIn(), b.getF32Type()), b.getI8Type(),
      [&](Value low, Value high) -> Value {
        Value pair =
            isa<Float8E4M3FNUZType>(getElementTypeOrSelf(op.getType()))
                ? Value(ROCDL::CvtPkFp8F32Op::create(b, word, low, high, zero,
                                                     false))
                : ROCDL::CvtPkBf8F32Op::create(b, word, low, high, zero, false);
        return LLVM::BitcastOp::create(
            b, VectorType::get(2, b.getI8Type()),
            arith::TruncIOp::create(b, b.getI16Type(), pair));
      });
  rewriter.replaceOpWithNewOp<arith::BitcastOp>(op, op.getType(), bits);
  return success();
}

LogicalResult extendFromFnuz(arith::ExtFOp op, PatternRewriter &rewriter) {
  if (!isFnuz(op.getIn()))
    return failure();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  Type f32 = b.getF32Type();
  auto extend = [&](Value byte) -> Value {
    Value word = arith::ExtUIOp::create(b, b.getI32Type(), byte);
    if (isa<Float8E4M3FNUZType>(getElementTypeOrSelf(op.getIn())))
      return ROCDL::CvtF32Fp8Op::create(b, f32, word, 0);
    return ROCDL::CvtF32Bf8Op::create(b, f32, word, 0);
  };
  Value bits = arith::BitcastOp::create(
      b, withElement(op.getType(), b.getI8Type()), op.getIn());
  Value wide = convertInPairs(b, bits, f32, [&](Value low, Value high) {
    return vector::FromElementsOp::create(
        b, VectorType::get(2, f32), ValueRange{extend(low), extend(high)});
  });
  rewriter.replaceOp(op,
                     convertFloat(b, wide, getElementTypeOrSelf(op.getType())));
  return success();
}

} // namespace

void pane::populateFloat8Patterns(RewritePatternSet &patterns) {
  patterns.add(truncateToF8);
  patterns.add(extendFromF8);
  patterns.add(truncateToFnuz);
  patterns.add(extendFromFnuz);
}
