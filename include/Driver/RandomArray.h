// Seeded random arrays.

#ifndef PANE_DRIVER_RANDOMARRAY_H
#define PANE_DRIVER_RANDOMARRAY_H

#include "Driver/Array.h"

namespace mlir::pane {

/// Floats lie in [-1, 1]. Integers take any value, but a rank-0 one is below
/// 16, since it is likely to be a start or a trip count.
llvm::Expected<Array> makeRandomArray(const ArrayType &type, uint64_t seed);

} // namespace mlir::pane

#endif // PANE_DRIVER_RANDOMARRAY_H
