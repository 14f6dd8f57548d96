// Integer division that never traps.

#include "Conversion/CoreBuilder/Division.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::pane;

static bool isSignedDivision(Operation *op) {
  return isa<arith::DivSIOp, arith::RemSIOp, arith::CeilDivSIOp,
             arith::FloorDivSIOp>(op);
}

/// Whether `divisor` is a harmless constant, or has been guarded already.
static bool isSafe(Value divisor, bool isSigned) {
  if (auto guard = divisor.getDefiningOp<arith::SelectOp>())
    return matchPattern(guard.getTrueValue(), m_One());
  APInt constant;
  return matchPattern(divisor, m_ConstantInt(&constant)) &&
         !constant.isZero() && !(isSigned && constant.isAllOnes());
}

bool pane::mayTrap(Operation *op) {
  bool isSigned = isSignedDivision(op);
  return (isSigned ||
          isa<arith::DivUIOp, arith::RemUIOp, arith::CeilDivUIOp>(op)) &&
         op->getResult(0).getType().isIntOrIndex() &&
         !isSafe(op->getOperand(1), isSigned);
}

Value pane::guardDivision(CoreBuilder &b, Operation *op) {
  Value dividend = op->getOperand(0), divisor = op->getOperand(1);
  Type type = dividend.getType();
  unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  auto number = [&](const APInt &bits) {
    return b.make<arith::ConstantOp>(b.builder.getIntegerAttr(type, bits));
  };
  auto equals = [&](Value value, const APInt &bits) {
    return b.test(CoreBuilder::IntTest::eq, value, number(bits));
  };
  Value byZero = equals(divisor, APInt::getZero(width)), traps = byZero;
  // Dividing the lowest value by 1 instead of -1 gives the wrapped results.
  if (isSignedDivision(op)) {
    Value isLowest = equals(dividend, APInt::getSignedMinValue(width));
    traps = b.make<arith::OrIOp>(
        traps, b.both(isLowest, equals(divisor, APInt::getAllOnes(width))));
  }
  Value safe = b.select(traps, number(APInt(width, 1)), divisor);
  Operation *guarded = b.builder.clone(*op);
  guarded->setOperand(1, safe);
  return b.select(byZero,
                  isa<arith::RemSIOp, arith::RemUIOp>(op)
                      ? dividend
                      : number(APInt::getAllOnes(width)),
                  guarded->getResult(0));
}
