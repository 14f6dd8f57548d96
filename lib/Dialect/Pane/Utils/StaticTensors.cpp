// The types and sizes that the core form can hold.

#include "Dialect/Pane/Utils/CoreBuilder.h"
#include "Utils/TypeLimits.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::pane;

InFlightDiagnostic pane::emitUnknownSize(Value tensor) {
  return emitError(tensor.getLoc())
         << "the size of each '?' in " << tensor.getType()
         << " must follow from the shapes of the inputs";
}

static LogicalResult requireSupportedType(Value value) {
  Type type = value.getType();
  auto tensor = dyn_cast<RankedTensorType>(type);
  Type element = tensor ? tensor.getElementType() : type;
  // Scalar code may use integers of any width.
  if (!isElementType(element) && !element.isIndex() &&
      !type.isSignlessInteger())
    return emitError(value.getLoc())
           << "type " << type << " is not supported; docs/importing.md lists "
           << "what is";
  return checkLimits(value.getLoc(), type);
}

LogicalResult pane::requireStaticTensor(Value value) {
  if (failed(requireSupportedType(value)))
    return failure();
  auto tensor = dyn_cast<RankedTensorType>(value.getType());
  if (tensor && !tensor.hasStaticShape())
    return emitUnknownSize(value);
  return success();
}

LogicalResult pane::requireSupportedTypes(Operation *root) {
  auto isBad = [](Value value) { return failed(requireSupportedType(value)); };
  WalkResult walk = root->walk<WalkOrder::PreOrder>([&](Block *block) {
    if (!block->isEntryBlock()) {
      emitError(block->getParentOp()->getLoc(),
                "this has several blocks; use scf ops for control flow");
      return WalkResult::interrupt();
    }
    bool bad = llvm::any_of(block->getArguments(), isBad) ||
               llvm::any_of(*block, [&](Operation &op) {
                 return llvm::any_of(op.getResults(), isBad);
               });
    return bad ? WalkResult::interrupt() : WalkResult::advance();
  });
  return failure(walk.wasInterrupted());
}
