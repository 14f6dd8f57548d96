// Compares a result with what was expected.

#ifndef PANE_DRIVER_COMPARE_H
#define PANE_DRIVER_COMPARE_H

#include "Driver/Array.h"

namespace mlir::pane {

class ResultBounds;

/// With no tolerance, bits must be equal. With any, finite floats may be as far
/// apart as either rule allows. A NaN always matches a NaN, and integers are
/// always compared exactly.
struct Tolerance {
  /// |actual - expected| <= absolute + relative * |expected|
  double relative = 0;
  double absolute = 0;
  uint64_t maxUlps = 0;
  bool zerosAreEqual = false;
};

/// If arrays of one type differ, says in how many elements, where first, and by
/// how much at most. Two elements that `bounds` contains count as equal.
std::optional<std::string> findDifference(const Array &actual,
                                          const Array &expected,
                                          const Tolerance &tolerance,
                                          const ResultBounds *bounds = nullptr);

} // namespace mlir::pane

#endif // PANE_DRIVER_COMPARE_H
