// Float sums, products and log-add-exps that are more accurate than any
// bracketing in the reducer's own type.

#include "Accumulator.h"
#include "Machine.h"

#include <cmath>

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::interpreter;

// f32 accumulates in double, and f64 in this. With over twice the precision,
// two terms give exactly what the op itself would.
#ifdef __SIZEOF_FLOAT128__
using Quad = __float128;
#else
using Quad = long double;
#endif

/// Errors of random sign stay below this in a tree of any size. The worst case
/// grows with the length, and would soon excuse anything.
static constexpr double largestSumAllowance = 42;

/// A target may fold so many terms from the left. If they all round one way, as
/// equal terms do, it drifts further than the allowance.
static constexpr int64_t longestLeftFold = 16384;

double interpreter::getSumAllowance(int64_t terms) {
  return std::clamp(0.5 * static_cast<double>(terms - 2), 0.0,
                    largestSumAllowance);
}

bool interpreter::roundsFreely(CombinerKind kind, Type type) {
  using enum CombinerKind;
  return llvm::is_contained({Add, Mul, LogAddExp}, kind) &&
         isa<FloatType, ComplexType>(type);
}

namespace {
struct Ends {
  double low, high;
};

/// What all accumulators know. `State` is the fold, which `start` resets.
template <typename State> class Folding : public Accumulator {
public:
  Folding(Type type, bool findsIntervals)
      : format(type), epsilon(format.getEpsilon()),
        smallestNormal(format.getSmallestNormal()),
        largest(APFloat::getLargest(*format.semantics).convertToDouble()),
        findsIntervals(findsIntervals) {}

  void start(const Scalar &init) override {
    state = {};
    add(init);
  }

protected:
  double read(const Scalar &term, unsigned part) const {
    return format.toDouble(term.getPart(part));
  }
  Ends readEnds(const Scalar &term, unsigned part) const {
    Interval interval = term.getInterval(part);
    return {format.toDouble(interval.low), format.toDouble(interval.high)};
  }
  template <typename Wide> uint64_t round(Wide number) const {
    return format.fromDouble(static_cast<double>(number));
  }

  Format format;
  double epsilon, smallestNormal, largest;
  bool findsIntervals;
  State state;
};

template <typename Wide> struct SumOfPart {
  Wide value = -0.0, low = -0.0, high = -0.0;
  /// The most that a partial sum can reach in each direction.
  double rise = 0, fall = 0;
  /// The left fold of the first terms in the reducer's type, and the largest
  /// share of their magnitudes by which it has been off.
  double leftFold = 0, drift = 0;
  /// Zeros add no rounding, and are not counted.
  int64_t terms = 0;
  bool mayBeNaN = false, isNaN = false;
};

template <typename Wide>
class Sum : public Folding<std::array<SumOfPart<Wide>, 2>> {
public:
  using Folding<std::array<SumOfPart<Wide>, 2>>::Folding;

  void add(const Scalar &term) override {
    for (unsigned part = 0; part < this->format.numParts; ++part) {
      SumOfPart<Wide> &sum = this->state[part];
      sum.value += this->read(term, part);
      if (!this->findsIntervals)
        continue;
      auto [low, high] = this->readEnds(term, part);
      sum.low += low;
      sum.high += high;
      sum.rise += std::max(0.0, high);
      sum.fall += std::max(0.0, -low);
      sum.terms += low != 0 || high != 0;
      sum.mayBeNaN |= term.getInterval(part).mayBeNaN;
      sum.isNaN |= std::isnan(low);
      if (sum.terms <= longestLeftFold)
        foldFromLeft(sum, this->read(term, part));
    }
  }

  Scalar get() const override {
    Element value{this->round(this->state[0].value)};
    if (this->format.numParts == 2)
      value.imaginaryBits = this->round(this->state[1].value);
    if (!this->findsIntervals)
      return value;
    Hull hull(this->format, value);
    for (unsigned part = 0; part < this->format.numParts; ++part)
      if (!this->state[part].isNaN)
        addBracketings(hull, part, this->state[part]);
    return hull.finish();
  }

private:
  void foldFromLeft(SumOfPart<Wide> &sum, double term) const {
    sum.leftFold = this->format.toDouble(this->round(sum.leftFold + term));
    double error = std::abs(sum.leftFold - static_cast<double>(sum.value));
    if (error > sum.drift * (sum.rise + sum.fall) && std::isfinite(error))
      sum.drift = error / (sum.rise + sum.fall);
  }

  void addBracketings(Hull &hull, unsigned part,
                      const SumOfPart<Wide> &sum) const {
    double share = getSumAllowance(sum.terms) * this->epsilon;
    // A target's own runs start elsewhere, and may drift a little more.
    if (sum.terms > 2)
      share = std::max(share, 2 * sum.drift);
    // Past the largest float, a partial sum is an infinity instead.
    double slack = share * std::min(sum.rise, this->largest) +
                   share * std::min(sum.fall, this->largest);
    hull.add(part, {this->round(sum.low - slack),
                    this->round(slack > 0 ? sum.high + slack : sum.high),
                    sum.mayBeNaN});
    bool mayRise = sum.terms > 2 && sum.rise + slack > this->largest;
    bool mayFall = sum.terms > 2 && sum.fall + slack > this->largest;
    // An infinite term leaves no way to the other infinity but NaN.
    if (mayRise && sum.high > -HUGE_VAL)
      hull.addNumbers(part, HUGE_VAL, HUGE_VAL);
    if (mayFall && sum.low < HUGE_VAL)
      hull.addNumbers(part, -HUGE_VAL, -HUGE_VAL);
    if (mayRise && mayFall)
      hull.addNumbers(part, NAN, NAN);
  }
};

template <typename Wide> struct ProductState {
  Wide real = 1, imaginary = 0;
  bool isEmpty = true;
  /// The modulus, and how far the factors' own intervals may move the product.
  long double modulus = 1, radius = 0;
  /// The extremes of the products of neighbours that end at the last factor,
  /// and of all such products. Zeros are left out.
  long double largestTail = 1, smallestTail = 1, largestRun = 1,
              smallestRun = 1;
  /// 1 and -1 add no rounding, and are not counted.
  int64_t factors = 0;
  bool hasZero = false, mayBeNaN = false;
};

template <typename Wide> class Product : public Folding<ProductState<Wide>> {
public:
  using Folding<ProductState<Wide>>::Folding;

  void add(const Scalar &factor) override {
    ProductState<Wide> &p = this->state;
    double real = this->read(factor, 0);
    double imaginary = isComplex() ? this->read(factor, 1) : 0;
    if (std::exchange(p.isEmpty, false)) {
      p.real = real;
      p.imaginary = imaginary;
    } else if (isComplex()) {
      Wide next = p.real * real - p.imaginary * imaginary;
      p.imaginary = p.imaginary * real + p.real * imaginary;
      p.real = next;
    } else {
      p.real *= real;
    }
    if (this->findsIntervals)
      measure(factor, std::hypot(real, imaginary), imaginary == 0);
  }

  Scalar get() const override {
    const ProductState<Wide> &p = this->state;
    Element value{this->round(p.real),
                  isComplex() ? this->round(p.imaginary) : 0};
    if (!this->findsIntervals)
      return value;
    Hull hull(this->format, value);
    for (unsigned part = 0; part < this->format.numParts; ++part)
      addBracketings(hull, part, part ? p.imaginary : p.real);
    return hull.finish();
  }

private:
  bool isComplex() const { return this->format.numParts == 2; }

  void measure(const Scalar &factor, long double modulus, bool isReal) {
    ProductState<Wide> &p = this->state;
    long double radius = 0;
    for (unsigned part = 0; !factor.isExact && part < this->format.numParts;
         ++part) {
      auto [low, high] = this->readEnds(factor, part);
      double value = this->read(factor, part);
      radius += std::max(value - low, high - value);
      p.mayBeNaN |= factor.intervals[part].mayBeNaN;
    }
    if (radius != 0 || p.radius != 0)
      p.radius = p.radius * (modulus + radius) + p.modulus * radius;
    p.modulus *= modulus;
    p.factors += modulus != 1 || radius != 0 || !isReal;
    p.hasZero |= modulus <= radius;
    if (modulus == 0 || !std::isfinite(modulus))
      return;
    p.largestTail = std::max(p.largestTail, 1.0L) * (modulus + radius);
    p.smallestTail = std::min(p.smallestTail, 1.0L) * modulus;
    p.largestRun = std::max(p.largestRun, p.largestTail);
    p.smallestRun = std::min(p.smallestRun, p.smallestTail);
  }

  void addBracketings(Hull &hull, unsigned part, Wide center) const {
    const ProductState<Wide> &p = this->state;
    if (p.radius != 0 && !std::isfinite(p.radius))
      return hull.addAll(part);
    // A complex product is off by up to sqrt(5) / 2 epsilons of its modulus,
    // which 1.25 covers. A real one's last rounding is that of the ends below.
    double roundings = isComplex() ? 1.25 * static_cast<double>(p.factors - 1)
                                   : 0.5 * static_cast<double>(p.factors - 2);
    bool isFree = roundings > 0;
    bool mayUnderflow = isFree && p.smallestRun < this->smallestNormal;
    bool mayOverflow =
        isFree &&
        p.largestRun * (1 + roundings * this->epsilon) > this->largest;
    if (p.mayBeNaN || (mayOverflow && (mayUnderflow || p.hasZero)) ||
        (mayUnderflow && std::isinf(p.modulus)))
      hull.addNumbers(part, NAN, NAN);
    if (mayOverflow && isComplex())
      return hull.addAll(part);
    if (!std::isfinite(p.modulus) || p.modulus + p.radius == 0)
      return;
    long double slack = p.radius;
    if (isFree)
      slack += std::expm1(roundings * this->epsilon) * (p.modulus + p.radius);
    // Later factors magnify what an underflow loses, up to all of the product.
    if (mayUnderflow) {
      long double step =
          static_cast<long double>(this->smallestNormal) * this->epsilon;
      slack += std::min(2 * roundings * step * p.largestRun, p.modulus + step);
    }
    if (slack > 0)
      hull.add(part, {this->round(center - static_cast<Wide>(slack)),
                      this->round(center + static_cast<Wide>(slack))});
    if (mayOverflow) {
      double infinity = std::copysign(HUGE_VAL, static_cast<double>(center));
      hull.addNumbers(part, infinity, infinity);
    }
  }
};

struct LogAddExpState {
  long double value = -HUGE_VALL, low = -HUGE_VALL, high = -HUGE_VALL;
  /// The largest high end of a term.
  long double peak = -HUGE_VALL;
  /// Those above -infinity.
  int64_t terms = 0;
  bool mayBeNaN = false;
};

class LogAddExp : public Folding<LogAddExpState> {
public:
  using Folding::Folding;

  void add(const Scalar &term) override {
    long double before = state.value;
    state.value = combine(before, read(term, 0));
    if (!findsIntervals)
      return;
    auto [low, high] = readEnds(term, 0);
    auto follow = [&](long double total, double end) {
      return term.isExact && total == before ? state.value
                                             : combine(total, end);
    };
    state.low = follow(state.low, low);
    state.high = follow(state.high, high);
    state.peak = std::max<long double>(state.peak, high);
    state.terms += high != -HUGE_VAL;
    state.mayBeNaN |= term.getInterval(0).mayBeNaN;
  }

  Scalar get() const override {
    Element value{round(state.value)};
    if (!findsIntervals)
      return value;
    Hull hull(format, value);
    hull.add(0, {round(state.low - getSlack()), round(state.high + getSlack()),
                 state.mayBeNaN});
    return hull.finish();
  }

private:
  static long double combine(long double a, long double b) {
    long double distance = std::fabs(a - b);
    if (std::isnan(distance))
      return a + b;
    return std::max(a, b) + std::log1p(std::exp(-distance));
  }

  /// Each step adds a correction to the larger operand. The additions err as a
  /// sum does. A correction has the error of `exp` and `log1p`, and that of the
  /// difference before them, which grows as the correction shrinks.
  long double getSlack() const {
    if (state.terms < 2 || !std::isfinite(state.high))
      return 0;
    long double excess = state.high - state.peak + smallestNormal;
    long double additions = getSumAllowance(state.terms + 2);
    long double functions = 2 * libraryAllowance + std::fabs(std::log(excess));
    return epsilon *
           (additions * (std::fabs(state.high) + excess) + functions * excess);
  }
};
} // namespace

template <template <typename> class Kind>
static std::unique_ptr<Accumulator> createWide(Type type, bool findsIntervals) {
  if (Format(type).width == 64)
    return std::make_unique<Kind<Quad>>(type, findsIntervals);
  return std::make_unique<Kind<double>>(type, findsIntervals);
}

std::unique_ptr<Accumulator> Accumulator::create(CombinerKind kind, Type type,
                                                 bool findsIntervals) {
  if (kind == CombinerKind::Add)
    return createWide<Sum>(type, findsIntervals);
  if (kind == CombinerKind::Mul)
    return createWide<Product>(type, findsIntervals);
  return std::make_unique<LogAddExp>(type, findsIntervals);
}
