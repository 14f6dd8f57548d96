// The run-time extents of a function, as it gets buffers.

#ifndef PANE_LIB_CONVERSION_LINALGTOKERNEL_SHAPES_H
#define PANE_LIB_CONVERSION_LINALGTOKERNEL_SHAPES_H

#include "Utils/Builders.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::pane {

/// Numbers the `?` of a function's arguments, in their order.
class ArgumentExtents {
public:
  explicit ArgumentExtents(func::FuncOp function);

  size_t size() const { return firsts.back(); }
  /// The number that `dim` asks for. Of those that are checked to be equal, it
  /// gives the first, so that equal extents are one value.
  size_t findCanonical(tensor::DimOp dim) const;

  /// Moves the function's shape checks into a new function beside it, which
  /// `kernel.shapes` describes.
  func::FuncOp outlineShapes(StringRef name);

private:
  size_t find(tensor::DimOp dim) const;
  void noteEqualities(Value condition);

  func::FuncOp function;
  /// The first number of each argument, and then the count.
  SmallVector<size_t> firsts = {0};
  /// For each number, the first that is equal to it.
  SmallVector<size_t> canonical;
};

} // namespace mlir::pane

#endif // PANE_LIB_CONVERSION_LINALGTOKERNEL_SHAPES_H
