// Which tensors share their elements, and when one may be overwritten.

#include "Analysis/Aliasing.h"
#include "Utils/Types.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

bool pane::isView(Operation *op) {
  return isa_and_nonnull<tensor::CollapseShapeOp, tensor::ExpandShapeOp,
                         tensor::CastOp>(op) ||
         isStorageCast(op);
}

Value pane::skipViews(Value tensor) {
  while (isView(tensor.getDefiningOp()))
    tensor = tensor.getDefiningOp()->getOperand(0);
  return tensor;
}

SmallVector<OpOperand *> pane::getUsesThroughViews(Value tensor) {
  SmallVector<OpOperand *> uses;
  for (OpOperand &use : tensor.getUses())
    if (isView(use.getOwner()))
      uses.append(getUsesThroughViews(use.getOwner()->getResult(0)));
    else
      uses.push_back(&use);
  return uses;
}

bool pane::isWritable(Value tensor) {
  tensor = skipViews(tensor);
  auto argument = dyn_cast<BlockArgument>(tensor);
  if (!argument)
    return !matchPattern(tensor, m_Constant());
  auto function = dyn_cast<func::FuncOp>(argument.getOwner()->getParentOp());
  if (!function)
    return true;
  unsigned index = argument.getArgNumber();
  Attribute donor = function.getArgAttr(index, "jax.buffer_donor");
  return function.getArgAttr(index, "tf.aliasing_output") ||
         (donor && donor != BoolAttr::get(tensor.getContext(), false));
}

/// Whether `reader` has ended, or cannot run, when `writer` starts. Only
/// branches lie between `writer` and a block that holds both.
static bool isOutOfTheWay(Operation *reader, Operation *writer) {
  for (;; writer = writer->getParentOp()) {
    if (Operation *peer = writer->getBlock()->findAncestorOpInBlock(*reader))
      return peer != writer && peer->isBeforeInBlock(writer);
    if (writer->getParentOp()->isProperAncestor(reader))
      return true;
  }
}

bool pane::canOverwrite(OpOperand &use) {
  Value tensor = skipViews(use.get());
  if (!isWritable(tensor))
    return false;
  for (Operation *op = use.getOwner();
       op->getBlock() != tensor.getParentBlock(); op = op->getParentOp())
    if (!isa<scf::IfOp>(op->getParentOp()))
      return false;
  return llvm::all_of(getUsesThroughViews(tensor), [&](OpOperand *other) {
    return other == &use || isOutOfTheWay(other->getOwner(), use.getOwner());
  });
}

std::pair<Operation *, Operation *> pane::getLifetime(Value buffer,
                                                      Block *block) {
  Operation *first = nullptr, *last = nullptr;
  for (Operation *user : buffer.getUsers()) {
    user = block->findAncestorOpInBlock(*user);
    if (user && (!first || user->isBeforeInBlock(first)))
      first = user;
    if (user && (!last || last->isBeforeInBlock(user)))
      last = user;
  }
  return {first, last};
}
