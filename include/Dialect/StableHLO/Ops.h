// The StableHLO ops that have more to them than a row in a table.

#ifndef PANE_DIALECT_STABLEHLO_OPS_H
#define PANE_DIALECT_STABLEHLO_OPS_H

#include "Dialect/StableHLO/Dialects.h"
#include "Utils/Window.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::pane::stablehlo {

/// The dimension numbers that gather and scatter share. Both pair an operand
/// with a tensor of windows: the gather's result or the scatter's updates.
struct IndexMapping {
  /// The dimensions of the windows' tensor that run within one window.
  ArrayRef<int64_t> windowDims;
  /// The operand's dimensions in which a window has one element.
  ArrayRef<int64_t> collapsedDims;
  ArrayRef<int64_t> operandBatchDims;
  ArrayRef<int64_t> indicesBatchDims;
  /// The operand's dimension for each component of an index vector.
  ArrayRef<int64_t> indexedDims;
  int64_t indexVectorDim;

  /// The operand's dimension for each of `windowDims`.
  SmallVector<int64_t> getSpannedDims(int64_t operandRank) const;
  /// The dimension of the indices for each other dimension of the windows.
  SmallVector<int64_t> getListDims(int64_t indicesRank) const;
};

/// The window of a verified reduce_window or select_and_scatter.
SmallVector<WindowAxis> getWindowAxes(Operation *op);

/// Those that give sizes, paddings or strides, as lists of integers.
MutableArrayRef<OpOperand> getSizeOperands(Operation *op);

/// The numbers below `rank` that are not in `dims`.
SmallVector<int64_t> getOtherDims(int64_t rank, ArrayRef<int64_t> dims);

} // namespace mlir::pane::stablehlo

#define GET_OP_CLASSES
#include "Dialect/StableHLO/Ops.h.inc"

#endif // PANE_DIALECT_STABLEHLO_OPS_H
