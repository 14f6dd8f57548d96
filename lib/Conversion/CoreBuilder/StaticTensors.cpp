// The types and sizes that the core form can hold.

#include "Conversion/CoreBuilder/CoreBuilder.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::pane;

constexpr int64_t maxRank = 64;
constexpr unsigned maxBytesLog2 = 48;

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
  if (tensor.getRank() > maxRank)
    return emitError(value.getLoc())
           << "rank " << tensor.getRank() << " passes the limit of " << maxRank;
  uint64_t bytes = getElementBytes(element);
  for (int64_t size : tensor.getShape())
    bytes = llvm::SaturatingMultiply<uint64_t>(bytes, size ? size : 1);
  if (bytes > uint64_t{1} << maxBytesLog2)
    return emitError(value.getLoc())
           << type << " is larger than any memory: the limit is 2^"
           << maxBytesLog2 << " bytes";
  return success();
}

LogicalResult pane::requireStaticTensors(Operation *root) {
  auto isBad = [](Value value) { return failed(requireStaticTensor(value)); };
  WalkResult walk = root->walk<WalkOrder::PreOrder>([&](Block *block) {
    bool bad = llvm::any_of(block->getArguments(), isBad) ||
               llvm::any_of(*block, [&](Operation &op) {
                 return llvm::any_of(op.getResults(), isBad);
               });
    return bad ? WalkResult::interrupt() : WalkResult::advance();
  });
  return failure(walk.wasInterrupted());
}
