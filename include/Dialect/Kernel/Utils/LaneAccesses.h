// Loads and stores of all lanes at once, through a ramp of indices.

#ifndef PANE_DIALECT_KERNEL_UTILS_LANEACCESSES_H
#define PANE_DIALECT_KERNEL_UTILS_LANEACCESSES_H

#include "Dialect/Kernel/Utils/LaneIndices.h"

namespace mlir::pane {

class LaneAccesses {
public:
  /// `registerBytes` is 0 if all lanes fit one register.
  LaneAccesses(ImplicitLocOpBuilder &b, int64_t registerBytes)
      : b(b), registerBytes(registerBytes) {}

  /// With `mayLeave`, lanes may lie outside `buffer`, and are then arbitrary.
  Value load(Value buffer, const Ramp &address, bool mayLeave) const;
  Value gather(Value buffer, int64_t lanes, bool mayLeave,
               function_ref<Value(OpFoldResult lane)> getIndex) const;
  Value loadIfInside(Value buffer, Index index) const;

  /// Fails unless the lanes fill equal runs of elements.
  LogicalResult store(Value vector, Value buffer, const Ramp &address) const;

private:
  Value loadAtEnd(Value buffer, const Ramp &address) const;
  Value loadRuns(Value buffer, const Ramp &address) const;
  Value loadRegister(Value buffer, const Ramp &address,
                     ArrayRef<int64_t> offsets, int64_t width) const;
  Value loadSpan(Value buffer, Index start, int64_t count, int64_t lanes) const;
  bool hasMasks(Value buffer) const;
  Value maskRaggedSpan(Value buffer, int64_t count) const;

  ImplicitLocOpBuilder &b;
  int64_t registerBytes;
};

/// Drops lanes at the end, or adds arbitrary ones.
Value resize(ImplicitLocOpBuilder &b, Value vector, int64_t lanes);

/// The lanes of `vectors`, which have one type, one after another.
Value concatenate(ImplicitLocOpBuilder &b, ValueRange vectors);

/// Transposes the matrix of `rows` that lies in `vector`, whose lanes are a
/// power of two.
Value transpose(ImplicitLocOpBuilder &b, Value vector, int64_t rows);

} // namespace mlir::pane

#endif // PANE_DIALECT_KERNEL_UTILS_LANEACCESSES_H
