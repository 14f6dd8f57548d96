// Where upstream's folds would change bits, and the forms that they leave
// alone.

#include "Utils/ExactFolds.h"
#include "Utils/Builders.h"
#include "Utils/NarrowFloats.h"
#include "Utils/ScalarBuilder.h"
#include "Utils/Types.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::pane;

bool pane::foldsExactly(Operation *op) {
  if (mayLackResult(op))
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
