// The state, the identity and the combine of each kind of combiner.

#include "Monoid.h"
#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "Utils/NarrowFloats.h"
#include "Utils/ScalarBuilder.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::pane;

static Value buildInteger(ImplicitLocOpBuilder &b, const APInt &value) {
  return arith::ConstantOp::create(
      b, b.getIntegerAttr(b.getIntegerType(value.getBitWidth()), value));
}

static Value isNegative(ImplicitLocOpBuilder &b, Value value) {
  return b.createOrFold<arith::CmpIOp>(
      arith::CmpIPredicate::slt, value,
      arith::ConstantOp::create(b, b.getZeroAttr(value.getType())));
}

namespace {

/// One arithmetic op that has an identity.
class Arithmetic : public Monoid {
public:
  using Monoid::Monoid;

  Values encode(ValueRange elements) override {
    if (getStateType() == getType())
      return elements;
    return {b.createOrFold<arith::ExtFOp>(getStateType(), elements[0])};
  }

  Values decode(ValueRange state) override {
    if (getStateType() == getType())
      return state;
    return {arith::TruncFOp::create(b, getType(), state[0])};
  }

  Values combine(ValueRange left, ValueRange right) override {
    Value x = left[0], y = right[0];
    Operation *yield = window.getReducer().front().getTerminator();
    Operation *original =
        yield->getOperand(combiner.positions.front()).getDefiningOp();
    return b
        .create(b.getLoc(), original->getName().getIdentifier(), {x, y},
                x.getType())
        ->getResults();
  }

  Values getIdentity() override {
    Type type = getStateType();
    if (auto complexType = dyn_cast<ComplexType>(type)) {
      Attribute zero = b.getFloatAttr(complexType.getElementType(), -0.0);
      return {
          complex::ConstantOp::create(b, type, b.getArrayAttr({zero, zero}))};
    }
    if (isa<FloatType>(type)) {
      double identity = combiner.kind == CombinerKind::Add ? -0.0 : 1.0;
      return {arith::ConstantOp::create(b, b.getFloatAttr(type, identity))};
    }
    return {buildInteger(
        b, *getIntegerIdentity(combiner.kind, type.getIntOrFloatBitWidth()))};
  }

protected:
  Type getStateType() {
    return accumulatesInF32(combiner.kind, getType()) ? b.getF32Type()
                                                      : getType();
  }
};

/// A minimum or maximum of floats, for a chip where that is one instruction.
class FloatExtremum : public Monoid {
public:
  using Monoid::Monoid;

  Values encode(ValueRange elements) override { return elements; }
  Values decode(ValueRange state) override { return state; }

  Values combine(ValueRange left, ValueRange right) override {
    if (isMaximum())
      return {arith::MaximumFOp::create(b, left[0], right[0])};
    return {arith::MinimumFOp::create(b, left[0], right[0])};
  }

  Values getIdentity() override {
    return {arith::ConstantOp::create(
        b, b.getFloatAttr(getType(), isMaximum() ? -HUGE_VAL : HUGE_VAL))};
  }

private:
  bool isMaximum() const { return combiner.kind == CombinerKind::MaxFloat; }
};

/// A sum of widened integers, in the narrowest type that holds any window's.
class NarrowSum : public Arithmetic {
public:
  /// Null if no narrower type than the result's will do.
  static std::unique_ptr<Monoid> make(ImplicitLocOpBuilder &b,
                                      ReduceWindowOp window,
                                      const Combiner &combiner) {
    unsigned position = combiner.positions.front();
    Type result = window.getInits()[position].getType();
    Value input = window.getInputs()[position];
    if (auto convert = skipStorageCasts(input).getDefiningOp<ConvertOp>();
        convert && !convert.getSaturate() &&
        getElementTypeOrSelf(convert.getType()).isInteger() &&
        getStorageType(getElementTypeOrSelf(input)) == result)
      input = convert.getSource();
    auto element = dyn_cast<IntegerType>(getElementTypeOrSelf(input));
    if (combiner.kind != CombinerKind::Add || !result.isInteger() || !element)
      return nullptr;
    unsigned bits =
        element.getWidth() + llvm::Log2_64_Ceil(countTaps(window.getAxes()));
    bits = llvm::bit_ceil(std::max(bits, 8U));
    if (bits >= result.getIntOrFloatBitWidth())
      return nullptr;
    auto sum = std::make_unique<NarrowSum>(b, window, combiner);
    sum->stateType = b.getIntegerType(bits);
    sum->isSigned = !element.isUnsigned() && element.getWidth() > 1;
    return sum;
  }

  using Arithmetic::Arithmetic;

  Values encode(ValueRange elements) override {
    return {b.createOrFold<arith::TruncIOp>(stateType, elements[0])};
  }

  Values decode(ValueRange state) override {
    return {isSigned ? b.createOrFold<arith::ExtSIOp>(getType(), state[0])
                     : b.createOrFold<arith::ExtUIOp>(getType(), state[0])};
  }

  Values getIdentity() override {
    return {buildInteger(b, APInt(stateType.getWidth(), 0))};
  }

  Values finish(ValueRange inits, ValueRange state) override {
    return combine(inits, decode(state));
  }

private:
  IntegerType stateType;
  bool isSigned = false;
};

/// Log-add-exp whose combine calls no function. Each exp(x) is split into a
/// weight near 1 and a power of 4, so that a sum is rescaled by its exponent.
/// The state is the largest element, its weight, and the sum of the others at
/// that scale. They are kept apart so that a tiny rest is not rounded away.
class ScaledSum : public Arithmetic {
public:
  using Arithmetic::Arithmetic;

  Values encode(ValueRange elements) override {
    ScalarBuilder s(b, b.getLoc());
    Value x = Arithmetic::encode(elements)[0], power = findPower(x);
    // ln 4, as a rounded part and what that lacks.
    constexpr double ln4 = 2 * llvm::numbers::ln2,
                     ln4Rest = 4.638093627692599e-17;
    double rounded = getStateType().isF64() ? ln4 : static_cast<float>(ln4);
    Value rest = s.make<math::FmaOp>(power, getNumber(-rounded), x);
    rest = s.make<math::FmaOp>(power, getNumber(rounded - ln4 - ln4Rest), rest);
    // Only where x is not finite, or so large that it hides any sum.
    constexpr double farthest = 16;
    rest = s.select(s.test(Test::OGT, rest, -farthest), rest,
                    getNumber(-farthest));
    // A NaN spreads through the sum.
    Value others = s.select(s.isNaN(x), x, getNumber(0));
    return {x, s.make<math::ExpOp>(limit(rest, farthest)), others};
  }

  Values decode(ValueRange state) override {
    Value others = arith::DivFOp::create(b, state[2], state[1]);
    Value sum =
        arith::AddFOp::create(b, state[0], math::Log1pOp::create(b, others));
    return Arithmetic::decode(sum);
  }

  Values combine(ValueRange left, ValueRange right) override {
    ScalarBuilder s(b, b.getLoc());
    Value isLeft = s.test(Test::OGE, left[0], right[0]);
    Values larger = buildSelect(b, isLeft, left, right);
    Value smaller = s.select(isLeft, s.make<arith::AddFOp>(right[1], right[2]),
                             s.make<arith::AddFOp>(left[1], left[2]));
    Value half = buildPowerOfHalf(s.make<math::AbsFOp>(
        s.make<arith::SubFOp>(findPower(left[0]), findPower(right[0]))));
    // Two steps reach the subnormal numbers too.
    smaller = s.make<arith::MulFOp>(s.make<arith::MulFOp>(smaller, half), half);
    return {larger[0], larger[1], s.make<arith::AddFOp>(larger[2], smaller)};
  }

  Values getIdentity() override {
    return {getNumber(-HUGE_VAL), getNumber(1), getNumber(0)};
  }

  Values finish(ValueRange inits, ValueRange state) override {
    return matchPattern(inits[0], m_NegInfFloat())
               ? decode(state)
               : Monoid::finish(inits, state);
  }

private:
  using Test = arith::CmpFPredicate;

  Value findPower(Value x) {
    return math::RoundEvenOp::create(
        b, arith::MulFOp::create(b, x, getNumber(llvm::numbers::log2e / 2)));
  }

  /// A NaN gives `most` too.
  Value limit(Value x, double most) {
    ScalarBuilder s(b, b.getLoc());
    return s.select(s.test(Test::OLT, x, most), x, getNumber(most));
  }

  /// 2^-n for a whole n, or 0 if that is no normal number.
  Value buildPowerOfHalf(Value n) {
    ScalarBuilder s(b, b.getLoc());
    auto type = cast<FloatType>(n.getType());
    int fraction = type.getFPMantissaWidth() - 1;
    double bias = APFloat::semanticsMaxExponent(type.getFloatSemantics());
    // The low bits of this difference are the exponent's field.
    Value field = s.make<arith::SubFOp>(
        getNumber(std::ldexp(1.0, fraction) + bias), limit(n, bias));
    return s.bitcast(type, s.with<arith::ShLIOp>(s.toBits(field), fraction));
  }

  Value getNumber(double number) {
    return arith::ConstantOp::create(b, b.getFloatAttr(getStateType(), number));
  }
};

/// IEEE minimum or maximum as one integer instruction. A key is the float's
/// rank among all bit patterns, rotated so that NaNs of both signs win.
class OrderedKeys : public Monoid {
public:
  using Monoid::Monoid;

  Values encode(ValueRange elements) override {
    ScalarBuilder s(b, b.getLoc());
    Value bits = s.toBits(elements[0]);
    if (getRankedType() != getType())
      bits = NarrowFloatCodec(s, b.getLoc(), getRankedType())
                 .encodeExact(
                     NarrowFloatCodec(s, b.getLoc(), getType()).decode(bits));
    Value rotated =
        b.createOrFold<arith::AddIOp>(bits, buildInteger(b, getRotation()));
    return buildSelect(b, isNegative(b, bits), mirror(bits), rotated);
  }

  Values decode(ValueRange state) override {
    Value rank =
        arith::SubIOp::create(b, state[0], buildInteger(b, getRotation()));
    Value bits =
        arith::SelectOp::create(b, isNegative(b, rank), mirror(state[0]), rank);
    Value real = arith::BitcastOp::create(b, getRankedType(), bits);
    if (getRankedType() != getType())
      real = arith::TruncFOp::create(b, getType(), real);
    return {real};
  }

  Values combine(ValueRange left, ValueRange right) override {
    return {isMax() ? b.createOrFold<arith::MaxSIOp>(right[0], left[0])
                    : b.createOrFold<arith::MinSIOp>(right[0], left[0])};
  }

  Values getIdentity() override {
    return {buildInteger(b, isMax() ? APInt::getSignedMinValue(getWidth())
                                    : APInt::getSignedMaxValue(getWidth()))};
  }

private:
  bool isMax() const { return combiner.kind == CombinerKind::MaxFloat; }
  /// A bf16 holds all values of the floats whose bits have another order.
  Type getRankedType() {
    return isIrregularFloat(getType()) ? b.getBF16Type() : getType();
  }
  unsigned getWidth() { return getRankedType().getIntOrFloatBitWidth(); }

  /// The number of NaNs of one sign, toward the losing end.
  APInt getRotation() {
    const auto &semantics =
        cast<FloatType>(getRankedType()).getFloatSemantics();
    APFloat largest = APFloat::semanticsHasInf(semantics)
                          ? APFloat::getInf(semantics)
                          : APFloat::getLargest(semantics);
    APInt nans =
        APInt::getSignedMaxValue(getWidth()) - largest.bitcastToAPInt();
    return isMax() ? -nans : nans;
  }

  /// Maps the bits of a negative float to its key, and back.
  Value mirror(Value value) {
    return b.createOrFold<arith::SubIOp>(
        buildInteger(b, APInt::getSignedMaxValue(getWidth()) + getRotation()),
        value);
  }
};

/// The user's own code, which need not have an identity. The state is its
/// values, perhaps a saw-NaN flag, and a flag that the values are present.
/// Flags are masks as wide as the first value, so that vectors need no packing.
class Flagged : public Monoid {
public:
  using Monoid::Monoid;

  Values encode(ValueRange elements) override {
    Value hasNaN = arith::ConstantOp::create(b, b.getBoolAttr(false));
    for (auto [position, element] : llvm::zip(combiner.positions, elements))
      if (llvm::is_contained(combiner.nanPositions, position))
        hasNaN = b.createOrFold<arith::OrIOp>(
            arith::CmpFOp::create(b, arith::CmpFPredicate::UNO, element,
                                  element),
            hasNaN);
    Value mask =
        b.createOrFold<arith::ExtSIOp>(getFlag(true).getType(), hasNaN);
    return makeState(elements, mask,
                     endsInPresence()
                         ? getFlag(true)
                         : arith::XOrIOp::create(b, mask, getFlag(true)));
  }

  Values decode(ValueRange state) override {
    return state.take_front(combiner.positions.size());
  }

  Values combine(ValueRange left, ValueRange right) override {
    Values x = decode(left), y = decode(right);
    Values values = runReducer(x, y);
    Value sawNaN;
    if (combiner.nanRule == NaNRule::Displaces) {
      values = buildSelect(b, isNegative(b, right[y.size()]), y, values);
      sawNaN = arith::OrIOp::create(b, left[x.size()], right[y.size()]);
    }
    values = buildSelect(b, isNegative(b, left.back()), values, y);
    values = buildSelect(b, isNegative(b, right.back()), values, x);
    return makeState(values, sawNaN,
                     arith::OrIOp::create(b, left.back(), right.back()));
  }

  Values getIdentity() override {
    return makeState(pick(window.getInits()), getFlag(false), getFlag(false));
  }

  Values finish(ValueRange inits, ValueRange state) override {
    return decode(
        combine(makeState(inits, getFlag(false), getFlag(true)), state));
  }

  bool endsInPresence() const override {
    return combiner.nanRule != NaNRule::Skipped;
  }

private:
  Value getFlag(bool isSet) {
    unsigned width = 8 * std::min<int64_t>(getElementBytes(getType()), 8);
    return buildInteger(b, isSet ? APInt::getAllOnes(width) : APInt(width, 0));
  }

  Values makeState(ValueRange values, Value sawNaN, Value present) {
    Values state = values;
    if (combiner.nanRule == NaNRule::Displaces)
      state.push_back(sawNaN);
    state.push_back(present);
    return state;
  }

  /// The other combiners get the inits, and their code is dead.
  Values runReducer(ValueRange left, ValueRange right) {
    size_t count = window.getInits().size();
    Values arguments = window.getInits();
    llvm::append_range(arguments, window.getInits());
    for (auto [position, x, y] : llvm::zip(combiner.positions, left, right)) {
      arguments[position] = x;
      arguments[count + position] = y;
    }
    return pick(inlineCopy(b, window.getReducer().front(), arguments));
  }
};

} // namespace

std::unique_ptr<Monoid> pane::makeMonoid(ImplicitLocOpBuilder &b,
                                         ReduceWindowOp window,
                                         const Combiner &combiner) {
  using enum CombinerKind;
  Type type = window.getInits()[combiner.positions.front()].getType();
  if (combiner.kind == MinFloat || combiner.kind == MaxFloat) {
    if (sched::getTarget(window).hasFloatExtrema() &&
        isa<Float32Type, Float64Type>(type))
      return std::make_unique<FloatExtremum>(b, window, combiner);
    return std::make_unique<OrderedKeys>(b, window, combiner);
  }
  if (combiner.kind == LogAddExp)
    return std::make_unique<ScaledSum>(b, window, combiner);
  if (auto sum = NarrowSum::make(b, window, combiner))
    return sum;
  // 1 + 0i is no identity: times an infinity it gives a NaN.
  if (combiner.kind == Selection ||
      (combiner.kind == Mul && isa<ComplexType>(type)))
    return std::make_unique<Flagged>(b, window, combiner);
  return std::make_unique<Arithmetic>(b, window, combiner);
}
