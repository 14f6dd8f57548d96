// The sizes of buffers, which may be known only at run time.

#include "Dialect/Kernel/Utils/Buffers.h"
#include "Support/Limits.h"
#include "Utils/Types.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::pane;

bool pane::hasKnownSize(Value buffer) {
  Operation *owner = buffer.getParentBlock()->getParentOp();
  return hasStaticSize(buffer) ||
         isa_and_present<memref::AllocOp, memref::ViewOp>(
             buffer.getDefiningOp()) ||
         (isa<BlockArgument>(buffer) && owner->hasAttr(kernel::attrs::shapes));
}

Index pane::buildBytes(ImplicitLocOpBuilder &b, Value buffer) {
  return Index(b, kernel::buildSize(b, buffer)) *
         getElementBytes(getElementTypeOrSelf(buffer));
}

bool pane::isShapeFunction(Operation *function) {
  auto name = FlatSymbolRefAttr::get(SymbolTable::getSymbolName(function));
  return llvm::any_of(*function->getBlock(), [&](Operation &other) {
    return other.getDiscardableAttr(kernel::attrs::shapes) == name;
  });
}

Value pane::recomputeSize(ImplicitLocOpBuilder &b, Value size,
                          IRMapping &copies) {
  Values pending = {size};
  while (!pending.empty()) {
    Value value = pending.back();
    Operation *op = value.getDefiningOp();
    if (copies.contains(value) ||
        (!op &&
         isa<FunctionOpInterface>(value.getParentBlock()->getParentOp()))) {
      pending.pop_back();
      if (!copies.contains(value))
        copies.map(value, value);
      continue;
    }
    if (!op || !isa<arith::ArithDialect>(op->getDialect()))
      return nullptr;
    size_t before = pending.size();
    llvm::copy_if(op->getOperands(), std::back_inserter(pending),
                  [&](Value operand) { return !copies.contains(operand); });
    if (pending.size() == before)
      b.clone(*op, copies);
  }
  return copies.lookup(size);
}

MemRefType pane::eraseSize(MemRefType type) {
  return type.getRank() == 1 && type.isDynamicDim(0) ? type.clone(maxExtent)
                                                     : type;
}

void pane::eraseSizes(Operation *root) {
  auto erase = [](ValueRange values) {
    for (Value value : values)
      if (auto type = dyn_cast<MemRefType>(value.getType()))
        value.setType(eraseSize(type));
  };
  root->walk([&](Operation *op) {
    erase(op->getResults());
    for (Region &region : op->getRegions())
      erase(region.getArguments());
    if (auto view = dyn_cast<memref::ViewOp>(op))
      view.getSizesMutable().clear();
    if (auto function = dyn_cast<FunctionOpInterface>(op))
      if (auto type = dyn_cast<FunctionType>(function.getFunctionType());
          type && !function.isExternal())
        function.setType(type.clone(
            TypeRange(function.getArguments().take_front(type.getNumInputs())),
            type.getResults()));
  });
}
