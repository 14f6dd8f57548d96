// Expands complex arithmetic and functions into ops on their parts.

#include "Conversion/ScalarConvert/ScalarBuilder.h"
#include "Conversion/ScalarConvert/ScalarConvert.h"
#include "Expand.h"
#include "mlir/Conversion/ComplexToStandard/ComplexToStandard.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Transforms/DialectConversion.h"

#include <cmath>

using namespace mlir;
using namespace mlir::pane;

/// Computes a function of complex<f32> in f64. Its formula cancels and
/// overflows, and the wider type hides both.
static void widenComplexFunction(Operation *op) {
  OpBuilder builder(op);
  auto wideType = ComplexType::get(builder.getF64Type());
  for (OpOperand &operand : op->getOpOperands())
    operand.set(buildScalarConvert(builder, op->getLoc(), operand.get(),
                                   operand.get().getType(), wideType));
  Value result = op->getResult(0);
  Type type = result.getType();
  auto uses = llvm::to_vector(llvm::make_pointer_range(result.getUses()));
  result.setType(type.isF32() ? wideType.getElementType() : wideType);
  builder.setInsertionPointAfter(op);
  Value narrowed =
      buildScalarConvert(builder, op->getLoc(), result, result.getType(), type);
  for (OpOperand *use : uses)
    use->set(narrowed);
}

namespace {
/// The functions whose upstream expansions lose all accuracy near a zero, or
/// multiply zero by infinity.
class ComplexExpander : ScalarBuilder {
public:
  using ScalarBuilder::ScalarBuilder;

  /// The result of `op`, or null to leave it to upstream.
  Value expand(Operation *op);

private:
  struct Complex {
    Value re, im;
  };
  Complex split(Value z) {
    return {make<complex::ReOp>(z), make<complex::ImOp>(z)};
  }
  Value join(Complex z) {
    return make<complex::CreateOp>(ComplexType::get(z.re.getType()), z.re,
                                   z.im);
  }
  /// The larger and the smaller magnitude of the parts.
  std::pair<Value, Value> sortParts(Complex z);
  Value times(Value a, Value b);
  Value abs(Complex z);
  Complex exp(Complex z);
  Complex log(Complex z);
  Complex logOnePlus(Complex z);
  Complex power(Complex base, Complex exponent);
  Complex sinOrCos(Complex z, bool isSine);
};
} // namespace

using arith::AddFOp, arith::SubFOp, arith::MulFOp, arith::DivFOp, arith::OrIOp;

std::pair<Value, Value> ComplexExpander::sortParts(Complex z) {
  Value re = make<math::AbsFOp>(z.re), im = make<math::AbsFOp>(z.im);
  return {make<arith::MaximumFOp>(re, im), make<arith::MinimumFOp>(re, im)};
}

/// A product in which zero wins over infinity and NaN.
Value ComplexExpander::times(Value a, Value b) {
  Value zero = constant(a.getType(), 0.0);
  Value aIsZero = test(FloatTest::OEQ, a, zero);
  Value bIsZero = test(FloatTest::OEQ, b, zero);
  Value left = select(bIsZero, make<math::CopySignOp>(zero, a), a);
  return make<MulFOp>(left,
                      select(aIsZero, make<math::CopySignOp>(zero, b), b));
}

Value ComplexExpander::abs(Complex z) {
  auto [larger, smaller] = sortParts(z);
  Value ratio = make<DivFOp>(smaller, larger);
  Value root =
      make<math::SqrtOp>(with<AddFOp>(make<MulFOp>(ratio, ratio), 1.0));
  Value reIsInfinite = make<math::IsInfOp>(z.re);
  Value isInfinite = make<OrIOp>(reIsInfinite, make<math::IsInfOp>(z.im));
  Value finite = times(larger, root);
  return select(isInfinite, constant(z.re.getType(), HUGE_VAL), finite);
}

ComplexExpander::Complex ComplexExpander::exp(Complex z) {
  // Two equal factors put off overflow until the result itself overflows.
  Value isLarge = test(FloatTest::OGT, z.re, 700.0);
  Value first =
      make<math::ExpOp>(select(isLarge, with<MulFOp>(z.re, 0.5), z.re));
  Value second = select(isLarge, first, constant(first.getType(), 1.0));
  return {times(times(first, make<math::CosOp>(z.im)), second),
          times(times(first, make<math::SinOp>(z.im)), second)};
}

ComplexExpander::Complex ComplexExpander::log(Complex z) {
  auto [larger, smaller] = sortParts(z);
  Value below = with<SubFOp>(larger, 1.0), above = with<AddFOp>(larger, 1.0);
  Value square = make<MulFOp>(smaller, smaller);
  Value nearOne = with<MulFOp>(
      make<math::Log1pOp>(make<AddFOp>(make<MulFOp>(below, above), square)),
      0.5);
  Value isNearOne = test(FloatTest::OLT, make<math::AbsFOp>(below), 0.5);
  return {select(isNearOne, nearOne, make<math::LogOp>(abs(z))),
          make<math::Atan2Op>(z.im, z.re)};
}

ComplexExpander::Complex ComplexExpander::logOnePlus(Complex z) {
  Complex result = log({with<AddFOp>(z.re, 1.0), z.im});
  Value square = make<MulFOp>(z.im, z.im);
  Value excess =
      make<AddFOp>(make<MulFOp>(z.re, with<AddFOp>(z.re, 2.0)), square);
  Value nearZero = with<MulFOp>(make<math::Log1pOp>(excess), 0.5);
  return {select(test(FloatTest::OLT, abs(z), 0.5), nearZero, result.re),
          result.im};
}

ComplexExpander::Complex ComplexExpander::power(Complex base,
                                                Complex exponent) {
  Complex z = log(base);
  Value re = times(exponent.re, z.re), im = times(exponent.re, z.im);
  return exp({make<SubFOp>(re, times(exponent.im, z.im)),
              make<AddFOp>(im, times(exponent.im, z.re))});
}

ComplexExpander::Complex ComplexExpander::sinOrCos(Complex z, bool isSine) {
  Value sine = make<math::SinOp>(z.re), cosine = make<math::CosOp>(z.re);
  Value slope = isSine ? cosine : make<arith::NegFOp>(sine);
  return {times(isSine ? sine : cosine, make<math::CoshOp>(z.im)),
          times(slope, make<math::SinhOp>(z.im))};
}

Value ComplexExpander::expand(Operation *op) {
  auto in = [&](unsigned index) { return split(op->getOperand(index)); };
  if (isa<complex::AbsOp>(op))
    return abs(in(0));
  if (isa<complex::ExpOp>(op))
    return join(exp(in(0)));
  if (isa<complex::LogOp>(op))
    return join(log(in(0)));
  if (isa<complex::Log1pOp>(op))
    return join(logOnePlus(in(0)));
  if (isa<complex::PowOp>(op)) {
    Complex base = in(0);
    return join(power(base, in(1)));
  }
  if (isa<complex::SinOp, complex::CosOp>(op))
    return join(sinOrCos(in(0), isa<complex::SinOp>(op)));
  return nullptr;
}

LogicalResult pane::expandComplexOps(Operation *root) {
  using namespace complex;
  bool found = false;
  root->walk([&](Operation *op) {
    found |= isa_and_nonnull<ComplexDialect>(op->getDialect());
    if (isa<AbsOp, Atan2Op, CosOp, ExpOp, Expm1Op, LogOp, Log1pOp, PowOp,
            RsqrtOp, SignOp, SinOp, SqrtOp, TanOp, TanhOp>(op) &&
        cast<ComplexType>(op->getOperand(0).getType()).getElementType().isF32())
      widenComplexFunction(op);
    IRRewriter rewriter(op);
    if (Value result = ComplexExpander(rewriter, op->getLoc()).expand(op))
      rewriter.replaceOp(op, result);
  });
  if (!found)
    return success();

  RewritePatternSet patterns(root->getContext());
  populateComplexToStandardConversionPatterns(patterns,
                                              ComplexRangeFlags::improved);
  ConversionTarget target(*root->getContext());
  target.addIllegalDialect<ComplexDialect>();
  target.addLegalOp<ConstantOp, CreateOp, ReOp, ImOp>();
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  return applyPartialConversion(root, target, std::move(patterns));
}
