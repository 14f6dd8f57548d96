// The types and sizes that the core form can hold.

#include "TypeChecks.h"
#include "Utils/TypeLimits.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::pane;

InFlightDiagnostic pane::emitUnknownSize(Value tensor) {
  return emitError(tensor.getLoc())
         << "the size of each '?' in " << tensor.getType()
         << " must follow from the shapes of the inputs";
}

LogicalResult pane::requireElementType(Value value) {
  Type type = value.getType();
  auto tensor = dyn_cast<RankedTensorType>(type);
  Type element = tensor ? tensor.getElementType() : type;
  // Scalar code may use integers of any width.
  if (!isElementType(element) && !element.isIndex() &&
      !type.isSignlessInteger())
    return emitError(value.getLoc())
           << "type " << type << " is not supported; docs/importing.md lists "
           << "what is";
  return success();
}

LogicalResult pane::requireEntryBlock(Block *block) {
  if (block->isEntryBlock())
    return success();
  return emitError(block->getParentOp()->getLoc(),
                   "this has several blocks; use scf ops for control flow");
}

static LogicalResult requireSupportedType(Value value) {
  if (failed(requireElementType(value)))
    return failure();
  return checkLimits(value.getLoc(), value.getType());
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
    if (failed(requireEntryBlock(block)))
      return WalkResult::interrupt();
    bool bad = llvm::any_of(block->getArguments(), isBad) ||
               llvm::any_of(*block, [&](Operation &op) {
                 return llvm::any_of(op.getResults(), isBad);
               });
    return bad ? WalkResult::interrupt() : WalkResult::advance();
  });
  return failure(walk.wasInterrupted());
}
