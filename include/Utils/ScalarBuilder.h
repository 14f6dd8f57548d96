// Short names for building scalar arithmetic.

#ifndef PANE_UTILS_SCALARBUILDER_H
#define PANE_UTILS_SCALARBUILDER_H

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace mlir::pane {

/// A number given beside a value becomes a constant of that value's type. For
/// indices, loops and maps, pass it to the functions of Builders.h.
class ScalarBuilder : public ImplicitLocOpBuilder {
public:
  using IntTest = arith::CmpIPredicate;
  using FloatTest = arith::CmpFPredicate;

  ScalarBuilder(OpBuilder &builder, Location loc)
      : ImplicitLocOpBuilder(loc, builder) {}

  template <typename Op, typename... Args> Value make(Args &&...args) {
    return Op::create(*this, getLoc(), std::forward<Args>(args)...);
  }

  /// `left op right`, for a number on the right.
  template <typename Op, typename Number> Value with(Value left, Number right) {
    return make<Op>(left, constant(left.getType(), right));
  }

  template <typename Number> Value constant(Type type, const Number &number) {
    if constexpr (std::is_integral_v<Number>)
      return constant(type, APInt(64, number));
    else if constexpr (std::is_same_v<Number, APInt>)
      return make<arith::ConstantOp>(getIntegerAttr(
          type, number.sextOrTrunc(type.getIntOrFloatBitWidth())));
    else
      return make<arith::ConstantOp>(getFloatAttr(type, number));
  }

  Value test(IntTest predicate, Value left, Value right) {
    return make<arith::CmpIOp>(predicate, left, right);
  }
  Value test(IntTest predicate, Value left, int64_t right) {
    return test(predicate, left, constant(left.getType(), right));
  }
  Value test(FloatTest predicate, Value left, Value right) {
    return make<arith::CmpFOp>(predicate, left, right);
  }
  Value test(FloatTest predicate, Value left, double right) {
    return test(predicate, left, constant(left.getType(), right));
  }
  Value isNaN(Value value) { return test(FloatTest::UNO, value, value); }

  Value both(Value x, Value y) { return make<arith::AndIOp>(x, y); }
  Value select(Value condition, Value ifTrue, Value ifFalse) {
    return make<arith::SelectOp>(condition, ifTrue, ifFalse);
  }

  Value bitcast(Type type, Value value) {
    return createOrFold<arith::BitcastOp>(type, value);
  }
  Value toBits(Value value) {
    return bitcast(getIntegerType(getWidth(value)), value);
  }

  /// Extends an integer, or keeps its low bits.
  Value resize(Value value, unsigned width, bool isUnsigned = true) {
    Type type = getIntegerType(width);
    if (width == getWidth(value))
      return value;
    if (width < getWidth(value))
      return make<arith::TruncIOp>(type, value);
    return isUnsigned ? make<arith::ExtUIOp>(type, value)
                      : make<arith::ExtSIOp>(type, value);
  }

  static unsigned getWidth(Value value) {
    return value.getType().getIntOrFloatBitWidth();
  }
};

} // namespace mlir::pane

#endif // PANE_UTILS_SCALARBUILDER_H
