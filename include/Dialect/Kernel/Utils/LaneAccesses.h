// Loads and stores of all lanes at once, through a ramp of indices.

#ifndef PANE_DIALECT_KERNEL_UTILS_LANEACCESSES_H
#define PANE_DIALECT_KERNEL_UTILS_LANEACCESSES_H

#include "Dialect/Kernel/Utils/LaneIndices.h"

namespace mlir::pane {

/// Loads `count` elements from `start` on, as a vector.
using SpanLoader = function_ref<Value(Index start, int64_t count)>;

/// The elements at `address`, from a few spans and shuffles. Gives null if they
/// lie too far apart for that.
Value loadRamp(ImplicitLocOpBuilder &b, const Ramp &address, SpanLoader load);

/// The same for a store. Fails unless the lanes fill equal runs of elements.
LogicalResult storeRamp(ImplicitLocOpBuilder &b, Value vector, Value buffer,
                        const Ramp &address);

/// The lanes of `vectors`, which have one type, one after another.
Value concatenate(ImplicitLocOpBuilder &b, ValueRange vectors);

/// Transposes the matrix of `rows` that lies in `vector`, whose lanes are a
/// power of two.
Value transpose(ImplicitLocOpBuilder &b, Value vector, int64_t rows);

/// A span that may leave `buffer`, where its lanes are then arbitrary.
Value loadSpanIfInside(ImplicitLocOpBuilder &b, Value buffer, Index start,
                       int64_t count, bool hasMaskedLoad);
/// The same for one element.
Value loadIfInside(ImplicitLocOpBuilder &b, Value buffer, Index index);

/// A vector of `type` from a loop over its lanes. That is slow, but small.
Value buildEachLane(ImplicitLocOpBuilder &b, VectorType type,
                    function_ref<Value(Index)> getLane);

} // namespace mlir::pane

#endif // PANE_DIALECT_KERNEL_UTILS_LANEACCESSES_H
