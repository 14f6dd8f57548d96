// pane.convert on one element, as scalar code of the core form.

#ifndef PANE_UTILS_SCALARCONVERT_H
#define PANE_UTILS_SCALARCONVERT_H

#include "mlir/IR/Builders.h"

namespace mlir::pane {

struct ConvertOptions {
  bool truncate = false;
  bool saturate = false;
  /// The element's position. Only a type quantized per axis needs it.
  ArrayRef<Value> indices = {};
};

/// Converts an element of type `from` to `to`. `value` and the result have the
/// storage types of those. The code has no branch and never gives poison.
Value buildScalarConvert(OpBuilder &builder, Location loc, Value value,
                         Type from, Type to, ConvertOptions options = {});

} // namespace mlir::pane

#endif // PANE_UTILS_SCALARCONVERT_H
