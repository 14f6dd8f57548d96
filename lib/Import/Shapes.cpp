// What the steps of the import that deal with `?` sizes share.

#include "Import/Shapes.h"
#include "Dialect/Pane/Utils/CoreBuilder.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

bool pane::checksExtents(cf::AssertOp check) {
  return !matchPattern(check.getArg(), m_Constant()) &&
         findExtentOps(check.getArg());
}

void pane::markShapeCheck(cf::AssertOp check) {
  check->setDiscardableAttr(shapeCheckAttribute,
                            UnitAttr::get(check.getContext()));
}
