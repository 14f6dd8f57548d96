// Tells LLVM which of a kernel's buffers overlap no other.

#include "SeparateBuffers.h"
#include "Dialect/Kernel/Utils/Buffers.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::pane;

/// Whether two different buffers of the host code are known to be apart.
static bool areApart(Value first, Value second) {
  auto x = first.getDefiningOp<memref::ViewOp>();
  auto y = second.getDefiningOp<memref::ViewOp>();
  if (x && y && x.getSource() == y.getSource()) {
    auto endsBefore = [](memref::ViewOp low, memref::ViewOp high) {
      auto start = getConstantIntValue(low.getByteShift());
      if (!hasStaticSize(low))
        return false;
      return start && *start + getStaticBytes(low.getType()) <=
                          getConstantIntValue(high.getByteShift());
    };
    return endsBefore(x, y) || endsBefore(y, x);
  }
  auto getFunction = [](Value buffer) -> func::FuncOp {
    return isa<BlockArgument>(buffer)
               ? dyn_cast<func::FuncOp>(buffer.getParentBlock()->getParentOp())
               : nullptr;
  };
  auto isOwn = [&](Value buffer) {
    if (auto view = buffer.getDefiningOp<memref::ViewOp>())
      return bool(view.getSource().getDefiningOp<memref::AllocOp>());
    return getFunction(buffer) || buffer.getDefiningOp<memref::GetGlobalOp>();
  };
  auto mayShare = [&](Value result, Value donated) {
    auto number = getFunction(result).getArgAttrOfType<IntegerAttr>(
        cast<BlockArgument>(result).getArgNumber(), kernel::attrs::mayAlias);
    return number &&
           number.getInt() == cast<BlockArgument>(donated).getArgNumber();
  };
  if (getFunction(first) && getFunction(second))
    return !mayShare(first, second) && !mayShare(second, first);
  return isOwn(first) && isOwn(second);
}

void pane::markSeparateBuffers(gpu::GPUFuncOp function,
                               ArrayRef<Value> operands, bool hasBarriers) {
  auto isWritten = [&](size_t number) {
    return llvm::any_of(function.getArgument(number).getUsers(),
                        [](Operation *op) { return !isa<memref::LoadOp>(op); });
  };
  auto isBuffer = [&](size_t number) {
    return isa<MemRefType>(operands[number].getType());
  };
  auto buffers = llvm::make_filter_range(llvm::seq(operands.size()), isBuffer);
  Builder b(function.getContext());
  for (size_t own : buffers) {
    // LLVM takes `noalias` to mean that no other thread writes either, and
    // would move an access across a barrier.
    if ((hasBarriers && isWritten(own)) ||
        !llvm::all_of(buffers, [&](size_t other) {
          return own == other || (!isWritten(own) && !isWritten(other)) ||
                 areApart(operands[own], operands[other]);
        }))
      continue;
    function.setArgAttr(own, LLVM::LLVMDialect::getNoAliasAttrName(),
                        b.getUnitAttr());
    // No thread writes this one, so a load may cover more of it than it needs.
    auto type = cast<MemRefType>(operands[own].getType());
    if (!isWritten(own) && type.getDimSize(0) > 0)
      function.setArgAttr(own, LLVM::LLVMDialect::getDereferenceableAttrName(),
                          b.getI64IntegerAttr(getStaticBytes(type)));
  }
}
