// The sizes of a tensor, which may be known only at run time.

#include "Utils/Sizes.h"
#include "Utils/MergeEqualOps.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"

using namespace mlir;
using namespace mlir::pane;

Size::Size(int64_t number) : number(number) {
  if (ShapedType::isDynamic(number))
    llvm::reportFatalInternalError("a size that is '?' needs its value");
}

bool Size::operator==(const Size &other) const {
  return number == other.number &&
         (!value || areSameValues(value, other.value));
}

Sizes::Sizes(ArrayRef<int64_t> shape, ValueRange values) {
  auto next = values.begin();
  for (int64_t size : shape)
    push_back(ShapedType::isStatic(size) ? pane::Size(size)
                                         : pane::Size(*next++));
}

bool Sizes::isStatic() const {
  return llvm::all_of(*this, std::mem_fn(&pane::Size::isStatic));
}

SmallVector<int64_t> Sizes::getShape() const {
  return llvm::map_to_vector(*this, std::mem_fn(&pane::Size::getNumber));
}

SmallVector<Value> Sizes::getValues() const {
  SmallVector<Value> values;
  for (pane::Size size : *this)
    if (!size.isStatic())
      values.push_back(size.getValue());
  return values;
}

SmallVector<OpFoldResult> Sizes::getMixed(MLIRContext *context) const {
  return getMixedValues(getShape(), getValues(), context);
}
