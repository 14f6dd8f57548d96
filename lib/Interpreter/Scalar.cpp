// An element together with the values that another target may compute for it.

#include "Scalar.h"
#include "Support/Formats.h"
#include "Utils/Types.h"

#include <bit>
#include <cmath>
#include <cstring>

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::interpreter;

Format::Format(Type element) {
  if (auto complex = dyn_cast<ComplexType>(element)) {
    numParts = 2;
    element = complex.getElementType();
  }
  if (!element.isIndex())
    width = getStorageType(element).getIntOrFloatBitWidth();
  auto real = dyn_cast<FloatType>(element);
  if (!real)
    return;
  semantics = &real.getFloatSemantics();
  isSigned = APFloat::semanticsHasSignedRepr(*semantics);
  hasMinusZero = hasNegativeZero(*semantics);
  largestNumber = Element::of(APFloat::semanticsHasInf(*semantics)
                                  ? APFloat::getInf(*semantics)
                                  : APFloat::getLargest(*semantics))
                      .bits;
}

double Format::toDouble(uint64_t bits) const {
  if (width == 64)
    return std::bit_cast<double>(bits);
  if (width == 32)
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  return pane::toDouble(Element{bits}.asFloat(*semantics));
}

uint64_t Format::fromDouble(double number) const {
  if (width == 64)
    return std::bit_cast<uint64_t>(number);
  if (width == 32)
    return std::bit_cast<uint32_t>(static_cast<float>(number));
  return Element::of(roundTo(APFloat(number), *semantics)).bits;
}

double Format::getEpsilon() const {
  return std::ldexp(2.0,
                    -static_cast<int>(APFloat::semanticsPrecision(*semantics)));
}

double Format::getSmallestNormal() const {
  return std::ldexp(1.0, APFloat::semanticsMinExponent(*semantics));
}

uint64_t Format::toRank(uint64_t bits) const {
  if (!isSigned)
    return bits;
  return bits ^ (bits & getSignBit() ? getMask() : getSignBit());
}

uint64_t Format::fromRank(uint64_t rank) const {
  rank &= getMask();
  if (!isSigned)
    return rank;
  return rank ^ (rank & getSignBit() ? getSignBit() : getMask());
}

bool Format::contains(const Interval &interval, uint64_t bits) const {
  if (isNaN(bits))
    return interval.mayBeNaN || isNaN(interval.low);
  return countSteps(interval.low, bits) <=
         countSteps(interval.low, interval.high);
}

Type interpreter::getWorkingType(Type type) {
  return isa<FloatType>(type) && type.getIntOrFloatBitWidth() < 32
             ? Float32Type::get(type.getContext())
             : type;
}

Hull::Hull(const Format &format, Element value, std::optional<uint64_t> lowest)
    : format(format),
      origin(format.semantics
                 ? format.fromRank(0)
                 : lowest.value_or(value.bits ^ format.getSignBit())),
      scalar(value) {
  for (unsigned part = 0; part < format.numParts; ++part) {
    uint64_t bits = scalar.getPart(part);
    scalar.intervals[part] = {bits, bits, format.isNaN(bits)};
  }
}

void Hull::add(const Scalar &other) {
  for (unsigned part = 0; part < format.numParts; ++part)
    add(part, other.getInterval(part));
}

void Hull::add(unsigned part, const Interval &interval) {
  Interval &own = scalar.intervals[part];
  own.mayBeNaN |= interval.mayBeNaN;
  if (!format.semantics && getOrder(interval.low) > getOrder(interval.high)) {
    own = {origin, (origin - 1) & format.getMask()};
    return;
  }
  for (uint64_t end : {interval.low, interval.high}) {
    if (format.isNaN(end))
      own.mayBeNaN = true;
    else if (format.isNaN(own.low))
      own.low = own.high = end;
    else if (getOrder(end) < getOrder(own.low))
      own.low = end;
    else if (getOrder(end) > getOrder(own.high))
      own.high = end;
  }
}

void Hull::addNumbers(unsigned part, double low, double high) {
  add(part, {format.fromDouble(low), format.fromDouble(high)});
}

void Hull::addAround(unsigned part, double center, double radius) {
  if (radius != 0 && std::isfinite(center))
    addNumbers(part, center - radius, center + radius);
}

void Hull::addAll(unsigned part) {
  addNumbers(part, -HUGE_VAL, HUGE_VAL);
  scalar.intervals[part].mayBeNaN = true;
}

Scalar Hull::finish() const {
  Scalar result = scalar;
  for (unsigned part = 0; part < format.numParts; ++part) {
    const Interval &interval = scalar.intervals[part];
    result.isExact &= interval.low == interval.high &&
                      interval.mayBeNaN == format.isNaN(interval.low);
  }
  return result;
}

/// Enough for the bits of a float from the math library, which reduce_precision
/// takes apart.
static constexpr uint64_t mostSampledIntegers = 40;

/// Returns false if integers were left out.
static bool findSamples(const Format &format, const Interval &interval,
                        SmallVectorImpl<uint64_t> &samples) {
  uint64_t steps = format.countSteps(interval.low, interval.high);
  if (!format.semantics && steps < mostSampledIntegers) {
    for (uint64_t i = 0; i <= steps; ++i)
      samples.push_back(format.fromRank(interval.low + i));
    return true;
  }
  auto sample = [&](uint64_t bits) {
    if (format.contains(interval, bits) && !llvm::is_contained(samples, bits))
      samples.push_back(bits);
  };
  uint64_t sign = format.getSignBit();
  for (uint64_t bits : {interval.low, interval.high, uint64_t{0}, sign})
    sample(bits);
  if (!format.semantics) {
    sample(sign - 1);
    sample(format.getMask());
    return false;
  }
  uint64_t one = format.fromDouble(1);
  sample(one);
  sample(one | sign);
  if (interval.mayBeNaN)
    sample(format.fromDouble(NAN));
  return true;
}

bool interpreter::forEachSample(ArrayRef<SampledScalar> operands,
                                function_ref<void()> visit) {
  struct Slot {
    uint64_t *bits, own;
    SmallVector<uint64_t, 8> samples;
  };
  SmallVector<Slot, 4> slots;
  SmallVector<int64_t, 4> counts;
  bool isComplete = true;
  for (const auto &[scalar, format] : operands) {
    for (unsigned part = 0; !scalar->isExact && part < format.numParts;
         ++part) {
      uint64_t *bits = &scalar->getPart(part);
      slots.push_back({bits, *bits, {}});
      isComplete &=
          findSamples(format, scalar->intervals[part], slots.back().samples);
      counts.push_back(std::ssize(slots.back().samples));
    }
  }
  SmallVector<int64_t, 4> position(slots.size(), 0);
  do {
    for (auto [slot, index] : llvm::zip_equal(slots, position))
      *slot.bits = slot.samples[index];
    visit();
  } while (advance(position, counts));
  for (Slot &slot : slots)
    *slot.bits = slot.own;
  return isComplete;
}

Scalar Conversion::apply(const Scalar &scalar, ArrayRef<int64_t> shape,
                         int64_t index) const {
  if (conversion.from == conversion.to && !conversion.saturate)
    return scalar;
  Element value = conversion.apply(scalar, shape, index);
  if (scalar.isExact)
    return value;
  std::optional<uint64_t> lowest;
  if (from.semantics && !to.semantics)
    lowest = isUnsigned(conversion.to) ? 0 : to.getSignBit();
  Hull hull(to, value, lowest);
  Scalar sample = scalar;
  forEachSample({{&sample, from}},
                [&] { hull.add(conversion.apply(sample, shape, index)); });
  return hull.finish();
}

// With intervals, an element takes the room of its value, its low ends and its
// high ends, and a byte of these flags. Zeroed memory is an exact zero.
enum : uint8_t { Inexact = 1, RealMayBeNaN = 2, ImaginaryMayBeNaN = 4 };

Layout::Layout(Type element, bool hasIntervals)
    : plain(element), bytes(hasIntervals ? 3 * plain.bytes + 1 : plain.bytes) {}

Scalar Layout::load(const char *buffer, int64_t index) const {
  const char *address = buffer + index * bytes;
  Scalar scalar = plain.load(address, 0);
  uint8_t flags = bytes == plain.bytes ? 0 : address[bytes - 1];
  if (!flags)
    return scalar;
  Element low = plain.load(address, 1), high = plain.load(address, 2);
  scalar.isExact = false;
  scalar.intervals[0] = {low.bits, high.bits, (flags & RealMayBeNaN) != 0};
  scalar.intervals[1] = {low.imaginaryBits, high.imaginaryBits,
                         (flags & ImaginaryMayBeNaN) != 0};
  return scalar;
}

void Layout::store(char *buffer, int64_t index, const Scalar &scalar) const {
  char *address = buffer + index * bytes;
  plain.store(address, 0, scalar);
  if (bytes == plain.bytes)
    return;
  address[bytes - 1] = 0;
  if (scalar.isExact)
    return;
  const auto &[real, imaginary] = scalar.intervals;
  plain.store(address, 1, {real.low, imaginary.low});
  plain.store(address, 2, {real.high, imaginary.high});
  address[bytes - 1] =
      static_cast<char>(Inexact | (real.mayBeNaN ? RealMayBeNaN : 0) |
                        (imaginary.mayBeNaN ? ImaginaryMayBeNaN : 0));
}

void Layout::import(const char *elements, char *buffer, int64_t count) const {
  if (bytes == plain.bytes) {
    if (count > 0)
      std::memmove(buffer, elements, count * bytes);
    return;
  }
  // From the end, so that no element is overwritten before it is read.
  for (int64_t index = count; index-- > 0;)
    store(buffer, index, plain.load(elements, index));
}
