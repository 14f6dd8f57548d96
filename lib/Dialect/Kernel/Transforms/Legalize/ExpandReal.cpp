// Expands the real ops that some back end lacks or computes differently.

#include "ExpandReal.h"
#include "Utils/ScalarBuilder.h"
#include "Utils/ScalarConvert.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

#include <cmath>

using namespace mlir;
using namespace mlir::pane;

namespace {
class RealExpander : ScalarBuilder {
public:
  using ScalarBuilder::ScalarBuilder;

  /// The results of `op`, or none if every back end takes it as it is.
  SmallVector<Value> expand(Operation *op);

private:
  Value testMagnitude(FloatTest predicate, Value value, double limit) {
    return test(predicate, make<math::AbsFOp>(value), limit);
  }
  Value isOdd(Value integer) { return resize(integer, 1); }
  Value isNormal(Value value);
  Value integerPower(Value base, Value exponent);
  Value floatPower(Value base, Value exponent);
};
} // namespace

Value RealExpander::isNormal(Value value) {
  APFloat smallest = APFloat::getSmallestNormalized(
      cast<FloatType>(value.getType()).getFloatSemantics());
  return make<arith::AndIOp>(
      testMagnitude(FloatTest::OGE, value, smallest.convertToDouble()),
      testMagnitude(FloatTest::OLT, value, HUGE_VAL));
}

Value RealExpander::integerPower(Value base, Value exponent) {
  Value one = constant(base.getType(), 1), result = one;
  Value square = base, rest = exponent;
  for (unsigned bit = 0; bit < getWidth(base); ++bit) {
    result = make<arith::MulIOp>(result, select(isOdd(rest), square, one));
    square = make<arith::MulIOp>(square, square);
    rest = with<arith::ShRUIOp>(rest, 1);
  }
  Value vanishes =
      make<arith::AndIOp>(test(IntTest::slt, exponent, 0),
                          test(IntTest::ne, make<math::AbsIOp>(base), 1));
  return select(vanishes, constant(base.getType(), 0), result);
}

/// LLVM's powi multiplies repeatedly, and its error grows with the exponent.
Value RealExpander::floatPower(Value base, Value exponent) {
  Type type = base.getType(), f64 = getF64Type();
  Value magnitude = make<math::PowFOp>(
      make<math::AbsFOp>(buildScalarConvert(*this, getLoc(), base, type, f64)),
      make<arith::SIToFPOp>(f64, exponent));
  magnitude = buildScalarConvert(*this, getLoc(), magnitude, f64, type);
  return select(isOdd(exponent), make<math::CopySignOp>(magnitude, base),
                magnitude);
}

SmallVector<Value> RealExpander::expand(Operation *op) {
  auto in = [&](unsigned index) { return op->getOperand(index); };
  if (isa<math::ClampFOp>(op))
    return {
        make<arith::MaximumFOp>(make<arith::MinimumFOp>(in(0), in(2)), in(1))};
  if (isa<math::IsNaNOp>(op))
    return {isNaN(in(0))};
  if (isa<math::IsInfOp>(op))
    return {testMagnitude(FloatTest::OEQ, in(0), HUGE_VAL)};
  if (isa<math::IsFiniteOp>(op))
    return {testMagnitude(FloatTest::OLT, in(0), HUGE_VAL)};
  if (isa<math::IsNormalOp>(op))
    return {isNormal(in(0))};
  if (isa<math::RsqrtOp>(op))
    return {make<arith::DivFOp>(constant(in(0).getType(), 1.0),
                                make<math::SqrtOp>(in(0)))};
  if (isa<math::SincosOp>(op))
    return {make<math::SinOp>(in(0)), make<math::CosOp>(in(0))};
  if (isa<math::IPowIOp>(op))
    return {integerPower(in(0), in(1))};
  if (isa<math::FPowIOp>(op))
    return {floatPower(in(0), in(1))};
  return {};
}

/// Neither `expand` nor upstream's lowering takes these ops on indices.
static void computeInI64(Operation *op) {
  if (!isa<arith::AddUIExtendedOp, math::IPowIOp>(op) ||
      !op->getOperand(0).getType().isIndex())
    return;
  ImplicitLocOpBuilder b(op->getLoc(), op);
  for (OpOperand &operand : op->getOpOperands())
    operand.set(arith::IndexCastOp::create(b, b.getI64Type(), operand.get()));
  Value result = op->getResult(0);
  result.setType(b.getI64Type());
  b.setInsertionPointAfter(op);
  auto index = arith::IndexCastOp::create(b, b.getIndexType(), result);
  result.replaceAllUsesExcept(index, index);
}

void pane::expandRealOps(Operation *root) {
  root->walk(computeInI64);
  IRRewriter rewriter(root->getContext());
  root->walk([&](Operation *op) {
    if (op->getNumOperands() == 0 ||
        !op->getOperand(0).getType().isIntOrFloat())
      return;
    rewriter.setInsertionPoint(op);
    SmallVector<Value> results =
        RealExpander(rewriter, op->getLoc()).expand(op);
    if (!results.empty())
      rewriter.replaceOp(op, results);
  });
  RewritePatternSet patterns(root->getContext());
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  walkAndApplyPatterns(root, std::move(patterns));
}
