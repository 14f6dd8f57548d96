// Integer division that never traps.

#include "Dialect/Pane/Utils/Division.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::pane;

static bool isSignedDivision(Operation *op) {
  return isa<arith::DivSIOp, arith::RemSIOp, arith::CeilDivSIOp,
             arith::FloorDivSIOp>(op);
}

/// Whether `condition` is `value == constant`.
static bool isTest(Value condition, Value value, const APInt &constant) {
  auto test = condition.getDefiningOp<arith::CmpIOp>();
  APInt given;
  return test && test.getPredicate() == arith::CmpIPredicate::eq &&
         test.getLhs() == value &&
         matchPattern(test.getRhs(), m_ConstantInt(&given)) &&
         given == constant;
}

/// Whether `guard` is the divisor that guardDivision gives `op`.
static bool isGuard(Operation *op, arith::SelectOp guard) {
  APInt one;
  if (!matchPattern(guard.getTrueValue(), m_ConstantInt(&one)) || !one.isOne())
    return false;
  Value divisor = guard.getFalseValue();
  APInt dividend;
  if (!isSignedDivision(op) ||
      (matchPattern(op->getOperand(0), m_ConstantInt(&dividend)) &&
       !dividend.isMinSignedValue()))
    return isTest(guard.getCondition(), divisor, one - 1);
  auto either = guard.getCondition().getDefiningOp<arith::OrIOp>();
  auto both = either ? either.getRhs().getDefiningOp<arith::AndIOp>() : nullptr;
  return both && isTest(either.getLhs(), divisor, one - 1) &&
         isTest(both.getLhs(), op->getOperand(0),
                APInt::getSignedMinValue(one.getBitWidth())) &&
         isTest(both.getRhs(), divisor, -one);
}

/// Whether the divisor is a harmless constant, or has been guarded already.
static bool isSafe(Operation *op) {
  if (auto guard = op->getOperand(1).getDefiningOp<arith::SelectOp>())
    return isGuard(op, guard);
  APInt constant;
  return matchPattern(op->getOperand(1), m_ConstantInt(&constant)) &&
         !constant.isZero() && !(isSignedDivision(op) && constant.isAllOnes());
}

bool pane::mayTrap(Operation *op) {
  return (isSignedDivision(op) ||
          isa<arith::DivUIOp, arith::RemUIOp, arith::CeilDivUIOp>(op)) &&
         op->getResult(0).getType().isIntOrIndex() && !isSafe(op);
}

Value pane::guardDivision(CoreBuilder &b, Operation *op) {
  Value dividend = op->getOperand(0), divisor = op->getOperand(1);
  Type type = dividend.getType();
  unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  auto number = [&](const APInt &bits) {
    return b.make<arith::ConstantOp>(b.getIntegerAttr(type, bits));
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
  Operation *guarded = b.clone(*op);
  guarded->setOperand(1, safe);
  return b.select(byZero,
                  isa<arith::RemSIOp, arith::RemUIOp>(op)
                      ? dividend
                      : number(APInt::getAllOnes(width)),
                  guarded->getResult(0));
}
