// Converts the checks that the driver does not make itself to cf.assert.

#include "Conversion/StableHLOToPane/SizeOperands.h"
#include "Dialect/Pane/PaneOps.h"
#include "Dialect/StableHLO/Annotations.h"
#include "Functions.h"
#include "Patterns.h"
#include "Support/Formats.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace mlir::pane::stablehlo {

/// How many floats lie from one to the other, with both zeros as one.
static Value countSteps(CoreBuilder &b, Value x, Value y) {
  auto rank = [&](Value real) {
    Value key = b.resize(buildOrderKey(b, real), 64, /*isUnsigned=*/false);
    if (!hasNegativeZero(cast<FloatType>(real.getType()).getFloatSemantics()))
      return key;
    return b.make<arith::AddIOp>(key, b.with<arith::ShRUIOp>(key, 63));
  };
  Value from = rank(x), to = rank(y);
  return b.make<arith::SubIOp>(b.make<arith::MaxSIOp>(from, to),
                               b.make<arith::MinSIOp>(from, to));
}

static Value matches(CoreBuilder &b, const Expectation &check, Value x,
                     Value y) {
  if (isa<IntegerType>(x.getType()))
    return b.test(IntTest::eq, x, y);
  if (isa<ComplexType>(x.getType())) {
    Complex z = Complex::split(b, x), w = Complex::split(b, y);
    Value real = matches(b, check, z.re, w.re);
    return b.both(real, matches(b, check, z.im, w.im));
  }
  auto widen = [&](Value real) {
    Type f64 = b.getF64Type();
    return Real{b, real.getType() == f64 ? real
                                         : b.make<arith::ExtFOp>(f64, real)};
  };
  Value error = (widen(x) - widen(y)).apply<math::AbsFOp>();
  Value near = b.make<arith::OrIOp>(
      b.test(FloatTest::OLE, error, check.tolerance),
      b.test(IntTest::ule, countSteps(b, x, y), check.maxUlps));
  Value same = b.make<arith::OrIOp>(b.test(FloatTest::OEQ, x, y),
                                    b.both(b.isNaN(x), b.isNaN(y)));
  return b.make<arith::OrIOp>(
      same, b.both(b.test(FloatTest::OLT, error, HUGE_VAL), near));
}

/// Whether every element of a boolean tensor is true.
static Value allOf(CoreBuilder &b, Value tensor) {
  Type boolean = b.getI1Type();
  auto axes = llvm::map_to_vector(getShape(tensor), getWindowOverAll);
  auto window = pane::ReduceWindowOp::create(b, boolean, tensor,
                                             b.constant(boolean, 1), axes);
  buildScalarRegion<YieldOp>(
      b, window.getReducer(), boolean,
      [&](ValueRange pair) { return Values{b.both(pair[0], pair[1])}; });
  return b.read(window.getResult(0), Values(axes.size(), Index(b, 0)));
}

static void buildAssertion(CoreBuilder &b, Operation *op) {
  RankedTensorType type = getTensorType(op->getOperand(0));
  if (llvm::is_contained(type.getShape(), 0))
    return;
  Expectation check = readCheck(op);
  Value expected =
      check.constant
          ? b.constantTensor(type.clone(check.constant.getType().getShape()),
                             check.constant)
          : op->getOperand(1);
  Value matching = b.map(
      type.clone(b.getI1Type()), {op->getOperand(0), expected},
      [&](ValueRange pair) { return matches(b, check, pair[0], pair[1]); });
  std::string message = (check.name + " failed").str();
  if (auto place = b.getLoc()->findInstanceOf<FileLineColLoc>())
    message += " on line " + std::to_string(place.getLine());
  cf::AssertOp::create(b, allOf(b, matching), message);
}

static Values lowerCheck(CoreBuilder &b, Operation *op) {
  if (isShapeAssertion(op))
    b.require(b.read(op->getOperand(0)), formatShapeAssertion(op));
  else
    buildAssertion(b, op);
  if (!op->getNumResults())
    return {};
  return {
      b.fill(getTensorType(op->getResult(0)), b.constant(b.getI1Type(), 1))};
}

namespace {
struct LowerCheck : RewritePattern {
  explicit LowerCheck(MLIRContext *context)
      : RewritePattern(MatchAnyOpTypeTag(), 1, context) {}
  LogicalResult matchAndRewrite(Operation *op,
                                PatternRewriter &rewriter) const override {
    if (!isCheck(op) && !isShapeAssertion(op))
      return failure();
    replaceByCoreForm(rewriter, op,
                      [&](CoreBuilder &b) { return lowerCheck(b, op); });
    return success();
  }
};
} // namespace

void addCheckPatterns(RewritePatternSet &patterns) {
  patterns.add<LowerCheck>(patterns.getContext());
}

} // namespace mlir::pane::stablehlo
