// Turns what JAX serializes into text, by way of jaxlib's own reader.

#ifndef PANE_LIB_DRIVER_SERIALIZED_H
#define PANE_LIB_DRIVER_SERIALIZED_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::pane {

/// `file` itself, unless it is StableHLO bytecode or a serialized export.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
deserialize(std::unique_ptr<llvm::MemoryBuffer> file);

} // namespace mlir::pane

#endif // PANE_LIB_DRIVER_SERIALIZED_H
