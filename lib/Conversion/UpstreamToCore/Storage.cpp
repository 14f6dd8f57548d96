// Moves upstream ops from unsigned and quantized types to the storage types.

#include "Dialect/Pane/PaneOps.h"
#include "Patterns.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::pane;

static bool isStored(Value value) {
  return getStorageType(value.getType()) == value.getType();
}

/// No op computes on such a scalar. Its signedness matters only to a start.
static void retypeScalar(Value scalar) {
  if (isa<TensorType>(scalar.getType()) || isStored(scalar))
    return;
  bool wasUnsigned = isUnsigned(scalar.getType());
  scalar.setType(getStorageType(scalar.getType()));
  for (OpOperand &use : llvm::make_early_inc_range(scalar.getUses())) {
    Operation *user = use.getOwner();
    OpBuilder builder(user);
    if (wasUnsigned && isa<DynamicSliceOp, DynamicUpdateSliceOp>(user))
      use.set(CoreBuilder(builder, user->getLoc()).unsignedStart(scalar));
  }
}

/// Whether `op` makes or reads elements, and is not just a view.
static bool touchesElements(Operation *op) {
  return isa<arith::SelectOp, linalg::LinalgOp>(op) ||
         (isa_and_nonnull<tensor::TensorDialect>(op->getDialect()) &&
          !isa<tensor::BitcastOp, tensor::CollapseShapeOp,
               tensor::ExpandShapeOp>(op));
}

static void retypeTensors(Operation *op) {
  OpBuilder builder(op);
  CoreBuilder b(builder, op->getLoc());
  for (OpOperand &operand : op->getOpOperands())
    if (isa<TensorType>(operand.get().getType()))
      operand.set(b.storage(operand.get()));
  b.setInsertionPointAfter(op);
  for (Value result : op->getResults()) {
    Type type = result.getType();
    if (!isa<TensorType>(type) || isStored(result))
      continue;
    result.setType(getStorageType(type));
    Value view = b.typed(result, type);
    result.replaceAllUsesExcept(view, view.getDefiningOp());
  }
}

/// A scalar on a signature keeps its type, which leaves it few uses.
static LogicalResult checkSignature(func::FuncOp function) {
  auto isScalar = [](Value value) {
    return !isa<TensorType>(value.getType()) && !isStored(value);
  };
  Operation *exit = function.front().getTerminator();
  for (Value argument :
       llvm::make_filter_range(function.getArguments(), isScalar))
    for (Operation *user : argument.getUsers())
      if (user != exit && !isa<DynamicSliceOp, DynamicUpdateSliceOp>(user))
        return user->emitOpError() << "cannot take the " << argument.getType()
                                   << " argument; pass a rank-0 tensor";
  for (Value result : llvm::make_filter_range(exit->getOperands(), isScalar))
    if (result.getDefiningOp())
      return exit->emitOpError()
             << "cannot return a computed " << result.getType()
             << "; return a rank-0 tensor";
  return success();
}

LogicalResult pane::useStorageTypes(ModuleOp module) {
  for (auto function : module.getOps<func::FuncOp>()) {
    if (!function.isExternal() && failed(checkSignature(function)))
      return failure();
    function.getBody().walk<WalkOrder::PreOrder>([](Operation *op) {
      for (Region &region : op->getRegions())
        llvm::for_each(region.getArguments(), retypeScalar);
      llvm::for_each(op->getResults(), retypeScalar);
      if (touchesElements(op))
        retypeTensors(op);
    });
  }
  return success();
}
