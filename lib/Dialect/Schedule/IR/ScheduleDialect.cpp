// The dialect, and the code that TableGen writes for it.

#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "Utils/WindowAttributes.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::sched;

#include "Dialect/Schedule/IR/ScheduleDialect.cpp.inc"
#include "Dialect/Schedule/IR/ScheduleEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "Dialect/Schedule/IR/ScheduleAttrs.cpp.inc"
#define GET_OP_CLASSES
#include "Dialect/Schedule/IR/ScheduleOps.cpp.inc"

void ScheduleDialect::initialize() {
  // NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): in MLIR's header.
  addAttributes<
#define GET_ATTRDEF_LIST
#include "Dialect/Schedule/IR/ScheduleAttrs.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "Dialect/Schedule/IR/ScheduleOps.cpp.inc"
      >();
}

LogicalResult ScheduleDialect::verifyOperationAttribute(Operation *op,
                                                        NamedAttribute named) {
  if (named.getName() == attrs::target && !isa<TargetAttr>(named.getValue()))
    return op->emitError() << named.getName() << " must be a #sched.target";
  if (named.getName() == attrs::chip && !isa<StringAttr>(named.getValue()))
    return op->emitError() << named.getName() << " must be a string";
  return success();
}
