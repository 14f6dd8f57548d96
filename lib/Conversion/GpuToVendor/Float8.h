// Converts to and from 8-bit floats by a GPU's own instructions.

#ifndef PANE_LIB_CONVERSION_GPUTOVENDOR_FLOAT8_H
#define PANE_LIB_CONVERSION_GPUTOVENDOR_FLOAT8_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::pane {

/// NVIDIA's instructions take f8E4M3FN and f8E5M2, and AMD's the FNUZ types.
void populateFloat8Patterns(RewritePatternSet &patterns);

} // namespace mlir::pane

#endif // PANE_LIB_CONVERSION_GPUTOVENDOR_FLOAT8_H
