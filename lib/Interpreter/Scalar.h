// An element together with the values that another target may compute for it.

#ifndef PANE_LIB_INTERPRETER_SCALAR_H
#define PANE_LIB_INTERPRETER_SCALAR_H

#include "Utils/Element.h"

#include <array>

namespace mlir::pane::interpreter {

/// The bits of two ends, which belong to it. Floats have -0 below +0, and both
/// ends are NaN if there is no number. Integers count up from `low` and may
/// wrap, so the same interval serves for either signedness.
struct Interval {
  uint64_t low = 0, high = 0;
  bool mayBeNaN = false;
};

struct Scalar : Element {
  Scalar(Element element = {}) : Element(element) {}

  /// Part 1 is the imaginary part.
  uint64_t &getPart(unsigned part) { return part ? imaginaryBits : bits; }
  uint64_t getPart(unsigned part) const { return part ? imaginaryBits : bits; }
  Interval getInterval(unsigned part) const {
    return isExact ? Interval{getPart(part), getPart(part)} : intervals[part];
  }

  /// Whether every target has these bits. If so, `intervals` mean nothing.
  bool isExact = true;
  std::array<Interval, 2> intervals;
};

/// How the parts of a scalar type are read and ordered.
class Format {
public:
  explicit Format(Type element);

  bool isNaN(uint64_t bits) const {
    if (semantics && isSigned && !hasMinusZero)
      return bits == getSignBit();
    return semantics &&
           (isSigned ? bits & ~getSignBit() : bits) > largestNumber;
  }
  double toDouble(uint64_t bits) const;
  /// Rounds to the nearest float.
  uint64_t fromDouble(double number) const;
  double getEpsilon() const;
  double getSmallestNormal() const;

  uint64_t getSignBit() const { return uint64_t{1} << (width - 1); }
  uint64_t getMask() const { return 2 * getSignBit() - 1; }
  /// Numbers the values in ascending order. `fromRank` is the inverse.
  uint64_t toRank(uint64_t bits) const;
  uint64_t fromRank(uint64_t rank) const;
  /// The steps up from `from` to `to`, wrapping at the largest value.
  uint64_t countSteps(uint64_t from, uint64_t to) const {
    return (toRank(to) - toRank(from)) & getMask();
  }
  bool contains(const Interval &interval, uint64_t bits) const;

  unsigned numParts = 1, width = 64;
  /// Null for integers.
  const llvm::fltSemantics *semantics = nullptr;

private:
  uint64_t largestNumber = 0;
  /// Whether this is a float with a sign, and with a sign for zero too.
  bool isSigned = false, hasMinusZero = false;
};

/// The type in which a free op on `type` computes: f32 for narrower floats.
Type getWorkingType(Type type);

/// Collects the values that a scalar may have, around its own.
class Hull {
public:
  /// Integers are ordered upward from `lowest`. By default that is as far from
  /// `value` as can be.
  Hull(const Format &format, Element value,
       std::optional<uint64_t> lowest = std::nullopt);

  void add(const Scalar &scalar);
  void add(unsigned part, const Interval &interval);
  void addNumbers(unsigned part, double low, double high);
  /// All floats within `radius` of `center`.
  void addAround(unsigned part, double center, double radius);
  /// Every float, and NaN.
  void addAll(unsigned part);
  Scalar finish() const;

private:
  uint64_t getOrder(uint64_t bits) const {
    return format.countSteps(origin, bits);
  }

  const Format &format;
  uint64_t origin;
  Scalar scalar;
};

struct SampledScalar {
  Scalar *scalar;
  Format format;
};

/// Sets the values of `operands` to each combination of the points at which a
/// piecewise monotonic op can have an extreme, and calls `visit`. These are the
/// ends, NaN, the zeros, 1 and -1, or all integers of a short interval. Returns
/// false if integers had to be left out.
bool forEachSample(ArrayRef<SampledScalar> operands,
                   function_ref<void()> visit);

/// A pane.convert that keeps track of intervals.
class Conversion {
public:
  explicit Conversion(const ElementConversion &conversion)
      : conversion(conversion), from(conversion.from), to(conversion.to) {}

  Scalar apply(const Scalar &scalar, ArrayRef<int64_t> shape = {},
               int64_t index = 0) const;

private:
  ElementConversion conversion;
  Format from, to;
};

/// How scalars lie in a buffer: as plain elements, or each with its intervals.
class Layout {
public:
  Layout(Type element, bool hasIntervals);

  Scalar load(const char *buffer, int64_t index) const;
  void store(char *buffer, int64_t index, const Scalar &scalar) const;
  /// Copies `count` plain elements in. The buffers may be the same.
  void import(const char *elements, char *buffer, int64_t count) const;

  ElementLayout plain;
  int64_t bytes;
};

} // namespace mlir::pane::interpreter

#endif // PANE_LIB_INTERPRETER_SCALAR_H
