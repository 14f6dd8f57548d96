// The types and sizes that the core form can hold.

#include "Dialect/Pane/Utils/CoreBuilder.h"
#include "Utils/TypeLimits.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::pane;

LogicalResult pane::requireStaticTensor(Value value) {
  Type type = value.getType();
  auto tensor = dyn_cast<RankedTensorType>(type);
  Type element = tensor ? tensor.getElementType() : type;
  // Scalar code may use integers of any width.
  if (!isElementType(element) && !element.isIndex() &&
      !type.isSignlessInteger())
    return emitError(value.getLoc())
           << "type " << type << " is not supported; docs/importing.md lists "
           << "what is";
  if (!tensor)
    return success();
  if (!tensor.hasStaticShape())
    return emitError(value.getLoc())
           << "the size of each '?' in " << type
           << " must follow from the shapes of the inputs";
  return checkLimits(value.getLoc(), type);
}

/// Stops at the first value under `root` that `isBad`.
static LogicalResult checkValues(Operation *root,
                                 function_ref<bool(Value)> isBad) {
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

LogicalResult pane::requireStaticTensors(Operation *root) {
  return checkValues(
      root, [](Value value) { return failed(requireStaticTensor(value)); });
}

LogicalResult pane::requireStaticShapes(Operation *root) {
  return checkValues(root, [](Value value) {
    return isa<TensorType>(value.getType()) &&
           failed(requireStaticTensor(value));
  });
}
