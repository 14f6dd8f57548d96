// Where upstream's folds would change bits, and the forms that they leave
// alone.

#include "Utils/ExactFolds.h"
#include "Utils/Builders.h"
#include "Utils/NarrowFloats.h"
#include "Utils/ScalarBuilder.h"
#include "Utils/Types.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::pane;

/// APFloat rounds to a whole number by adding a power of two that leaves no
/// place for a fraction. That overflows in a float of so small a range.
static bool overflowsInRounding(Operation *op) {
  if (!isa<math::CeilOp, math::FloorOp, math::RoundEvenOp, math::RoundOp,
           math::TruncOp>(op))
    return false;
  auto type = dyn_cast<FloatType>(op->getResult(0).getType());
  return type && APFloat::semanticsMaxExponent(type.getFloatSemantics()) <
                     static_cast<int>(type.getFPMantissaWidth());
}

/// These pass over every NaN, but upstream's folds only over a quiet one.
static bool skipsNaN(Operation *op) {
  return isa<arith::MaxNumFOp, arith::MinNumFOp>(op);
}

bool pane::foldsExactly(Operation *op) {
  if (mayLackResult(op) || overflowsInRounding(op) || skipsNaN(op))
    return false;
  return !isa_and_nonnull<complex::ComplexDialect>(op->getDialect()) ||
         isa<complex::CreateOp, complex::ImOp, complex::ReOp>(op);
}

Value pane::keepRounding(OpBuilder &builder, Location loc, Value converted) {
  // Such a conversion is expanded before any rewrite can see it.
  if (lacksNaNOrZero(converted.getType()))
    return converted;
  return ScalarBuilder(builder, loc).with<arith::AddFOp>(converted, 0.0);
}

bool pane::onlyKeepsRounding(Operation *op) {
  return isa<arith::AddFOp>(op) &&
         matchPattern(op->getOperand(1), m_PosZeroFloat()) &&
         isa_and_nonnull<arith::SIToFPOp, arith::UIToFPOp>(
             op->getOperand(0).getDefiningOp());
}

static void keepRoundingOf(Operation *op) {
  if (!isa<arith::SIToFPOp, arith::UIToFPOp>(op) ||
      !isa<FloatType>(op->getResult(0).getType()) ||
      llvm::all_of(op->getUsers(), onlyKeepsRounding))
    return;
  OpBuilder builder(op->getContext());
  builder.setInsertionPointAfter(op);
  Value kept = keepRounding(builder, op->getLoc(), op->getResult(0));
  op->getResult(0).replaceAllUsesExcept(kept, kept.getDefiningOp());
}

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

void pane::keepCasts(Operation *root) {
  if (holds<arith::TruncFOp>(root))
    root->walk(keepRoundingOf);
  root->walk(truncateApart);
}

static Value roundInF32(ScalarBuilder &b, Operation *op) {
  Type f32 = b.getF32Type();
  Operation *wide =
      b.OpBuilder::create(b.getLoc(), op->getName().getIdentifier(),
                          b.make<arith::ExtFOp>(f32, op->getOperand(0)), f32);
  return b.make<arith::TruncFOp>(op->getResult(0).getType(),
                                 wide->getResult(0));
}

static Value selectNumber(ScalarBuilder &b, Operation *op) {
  Value x = op->getOperand(0), y = op->getOperand(1);
  Value extreme = isa<arith::MaxNumFOp>(op) ? b.make<arith::MaximumFOp>(x, y)
                                            : b.make<arith::MinimumFOp>(x, y);
  Value unlessYIsNaN = b.select(b.isNaN(y), x, extreme);
  return b.select(b.isNaN(x), y, unlessYIsNaN);
}

void pane::expandMisfoldedOps(Operation *root) {
  root->walk([](Operation *op) {
    if (!overflowsInRounding(op) && !skipsNaN(op))
      return;
    IRRewriter rewriter(op);
    ScalarBuilder b(rewriter, op->getLoc());
    rewriter.replaceOp(op,
                       skipsNaN(op) ? selectNumber(b, op) : roundInF32(b, op));
  });
}
