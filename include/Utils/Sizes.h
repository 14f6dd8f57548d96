// The sizes of a tensor, which may be known only at run time.

#ifndef PANE_UTILS_SIZES_H
#define PANE_UTILS_SIZES_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/OpDefinition.h"

namespace mlir::pane {

/// A number, or for a `?`, a value of type `index`.
class Size {
public:
  Size(int64_t number);
  Size(Value value) : value(value) {}

  bool isStatic() const { return !value; }
  /// As a type has it: `kDynamic` for a value.
  int64_t getNumber() const { return number; }
  /// Null for a number.
  Value getValue() const { return value; }

  /// Whether both are equal in every run. Two values may be equal without that.
  bool operator==(const Size &other) const;

private:
  int64_t number = ShapedType::kDynamic;
  Value value;
};

struct Sizes : SmallVector<Size, 4> {
  Sizes() = default;
  Sizes(ArrayRef<pane::Size> sizes) : SmallVector(sizes) {}
  /// These take no `?`.
  Sizes(ArrayRef<int64_t> shape) : SmallVector(shape) {}
  Sizes(const SmallVector<int64_t> &shape) : Sizes(ArrayRef(shape)) {}
  /// `values` are those of the `?` in `shape`.
  Sizes(ArrayRef<int64_t> shape, ValueRange values);

  bool isStatic() const;
  SmallVector<int64_t> getShape() const;
  SmallVector<Value> getValues() const;
  SmallVector<OpFoldResult> getMixed(MLIRContext *context) const;
};

} // namespace mlir::pane

#endif // PANE_UTILS_SIZES_H
