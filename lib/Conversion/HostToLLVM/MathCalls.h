// Calls the runtime for math functions, with all lanes at once.

#ifndef PANE_LIB_CONVERSION_HOSTTOLLVM_MATHCALLS_H
#define PANE_LIB_CONVERSION_HOSTTOLLVM_MATHCALLS_H

#include "mlir/IR/BuiltinOps.h"

namespace mlir::pane {

/// Scalars take the same way as vectors, so that equal operands give equal bits
/// wherever they lie in a tensor.
void callMathFunctions(ModuleOp module);

} // namespace mlir::pane

#endif // PANE_LIB_CONVERSION_HOSTTOLLVM_MATHCALLS_H
