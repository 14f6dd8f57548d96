// The limits on tensor and tuple types.

#ifndef PANE_UTILS_TYPELIMITS_H
#define PANE_UTILS_TYPELIMITS_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Diagnostics.h"

namespace mlir::pane {

/// Emits an error if `type` passes a limit. Within them, products of sizes fit
/// 64 bits, and walks through tuples are short.
LogicalResult checkLimits(Location loc, Type type);

/// The one of those checks that keeps reads of scales within their table.
LogicalResult checkQuantizedAxis(function_ref<InFlightDiagnostic()> fail,
                                 RankedTensorType type);

} // namespace mlir::pane

#endif // PANE_UTILS_TYPELIMITS_H
