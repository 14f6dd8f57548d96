// Creating and placing the buffers of the kernel form.

#ifndef PANE_LIB_CONVERSION_LINALGTOKERNEL_BUFFERS_H
#define PANE_LIB_CONVERSION_LINALGTOKERNEL_BUFFERS_H

#include "Utils/Builders.h"

namespace mlir::pane {

/// The flat buffer that holds a tensor of `type`.
MemRefType getBufferType(Type type);
Value allocateLike(ImplicitLocOpBuilder &b, Value buffer);

/// Makes each of `places` hold what its source holds, at the builder's
/// position, which ends a block. A source that the block allocated is computed
/// in its place instead, where that overwrites nothing that is still needed.
void moveInto(ImplicitLocOpBuilder &b, ValueRange sources, ValueRange places);

} // namespace mlir::pane

#endif // PANE_LIB_CONVERSION_LINALGTOKERNEL_BUFFERS_H
