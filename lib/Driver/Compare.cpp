// Compares a result with what was expected.

#include "Driver/Compare.h"
#include "Driver/ArrayText.h"
#include "Interpreter/Bounds.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>
#include <cstring>

using namespace mlir;
using namespace mlir::pane;

/// How many floats one passes on the way from `a` to `b`.
static uint64_t countSteps(uint64_t a, uint64_t b,
                           const ElementFormat &element) {
  bool isSigned = llvm::APFloat::semanticsHasSignedRepr(*element.semantics);
  uint64_t sign = static_cast<uint64_t>(isSigned) << (element.bits - 1);
  if ((a ^ b) & sign)
    return (a & ~sign) + (b & ~sign);
  return std::max(a, b) - std::min(a, b);
}

/// The error in one part of an element, unless it is tolerated.
static std::optional<double> findError(const ElementFormat &element,
                                       const char *actual, const char *expected,
                                       const Tolerance &tolerance) {
  uint64_t a = element.readBits(actual), b = element.readBits(expected);
  if (a == b)
    return std::nullopt;
  if (!element.semantics) {
    // Flipping the sign bit orders signed integers as unsigned ones.
    uint64_t flip = static_cast<uint64_t>(element.kind == ElementFormat::Signed)
                    << (element.bits - 1);
    return std::max(a ^ flip, b ^ flip) - std::min(a ^ flip, b ^ flip);
  }
  double x = element.readFloat(actual), y = element.readFloat(expected);
  if (std::isnan(x) && std::isnan(y))
    return std::nullopt;
  if (!std::isfinite(x) || !std::isfinite(y))
    return INFINITY;
  double error = std::abs(x - y);
  bool close = error == 0 ? tolerance.zerosAreEqual
                          : error <= tolerance.absolute +
                                         tolerance.relative * std::abs(y) ||
                                countSteps(a, b, element) <= tolerance.maxUlps;
  return close ? std::nullopt : std::optional(error);
}

static std::string formatIndex(int64_t linear, ArrayRef<int64_t> shape) {
  Shape index(shape.size());
  for (size_t dim = shape.size(); dim-- > 0; linear /= shape[dim])
    index[dim] = linear % shape[dim];
  return llvm::formatv("[{0}]", llvm::make_range(index.begin(), index.end()));
}

static std::string describeBounds(const ResultBounds &bounds,
                                  const ElementFormat &element, int64_t index) {
  Array ends = llvm::cantFail(Array::allocate({&element, {2}}));
  bounds.getEnds(index, ends.at(0), ends.at(1));
  std::string lowest = formatElement(ends, 0), highest = formatElement(ends, 1);
  return "rounding allows the first " +
         (lowest == highest ? "only " + lowest : lowest + " to " + highest);
}

std::optional<std::string> pane::findDifference(const Array &actual,
                                                const Array &expected,
                                                const Tolerance &tolerance,
                                                const ResultBounds *bounds) {
  const ArrayType &type = actual.getType();
  if (std::memcmp(actual.data(), expected.data(), type.getBytes()) == 0)
    return std::nullopt;
  const ElementFormat &element = *type.element;
  int64_t total = type.getNumElements(), count = 0, first = 0, worst = 0;
  double largest = -1;
  for (int64_t i = 0; i < total; ++i) {
    std::optional<double> error;
    for (int64_t part = 0; part < element.bytes; part += element.getPartBytes())
      error = std::max(error, findError(element, actual.at(i) + part,
                                        expected.at(i) + part, tolerance));
    if (!error || (bounds && bounds->contains(i, actual.at(i)) &&
                   bounds->contains(i, expected.at(i))))
      continue;
    if (count++ == 0)
      first = i;
    if (*error > largest)
      std::tie(largest, worst) = std::pair(*error, i);
  }
  if (count == 0)
    return std::nullopt;

  std::string text;
  llvm::raw_string_ostream out(text);
  out << count << " of " << total << " elements differ; the first, at "
      << formatIndex(first, type.shape) << ", is "
      << formatElement(actual, first) << " but should be "
      << formatElement(expected, first) << "; the largest error is "
      << llvm::format("%g", largest) << ", at "
      << formatIndex(worst, type.shape);
  if (element.semantics && (tolerance.relative > 0 || tolerance.absolute > 0))
    out << llvm::format(" (rtol %g, atol %g)", tolerance.relative,
                        tolerance.absolute);
  if (bounds)
    out << "; " << describeBounds(*bounds, element, first);
  return text;
}
