// What the steps of the import that deal with `?` sizes share.

#include "Import/Shapes.h"
#include "Dialect/Pane/Utils/CoreBuilder.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

bool pane::isDynamicTensor(Type type) {
  auto tensor = dyn_cast<TensorType>(type);
  return tensor && !tensor.hasStaticShape();
}

bool pane::checksExtents(cf::AssertOp check) {
  return !matchPattern(check.getArg(), m_Constant()) &&
         findExtentOps(check.getArg());
}

void pane::markShapeCheck(cf::AssertOp check) {
  check->setDiscardableAttr(shapeCheckAttribute,
                            UnitAttr::get(check.getContext()));
}
