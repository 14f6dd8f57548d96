// Moves computations up in their block, so that two ops can meet.

#include "Hoist.h"
#include "Utils/Builders.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;

LogicalResult pane::hoistAbove(ValueRange values, Operation *point) {
  // This keeps compile time linear.
  constexpr size_t mostMoved = 128;
  SetVector<Operation *> late;
  auto add = [&](Value value) {
    Operation *op = value.getDefiningOp();
    if (op && op->getBlock() == point->getBlock() &&
        !op->isBeforeInBlock(point))
      late.insert(op);
  };
  llvm::for_each(values, add);
  for (size_t next = 0; next < late.size(); ++next) {
    Operation *op = late[next];
    if (op == point || next == mostMoved || !isMemoryEffectFree(op))
      return failure();
    llvm::for_each(getInputs(op), add);
  }
  SmallVector<Operation *> ops = late.takeVector();
  llvm::sort(ops,
             [](Operation *x, Operation *y) { return x->isBeforeInBlock(y); });
  for (Operation *op : ops)
    op->moveBefore(point);
  return success();
}
