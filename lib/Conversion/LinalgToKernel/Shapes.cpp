// The run-time extents of a function, as it gets buffers.

#include "Shapes.h"
#include "Dialect/Pane/Utils/Extents.h"
#include "Utils/Types.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::pane;

ArgumentExtents::ArgumentExtents(func::FuncOp function) : function(function) {
  for (Type type : function.getArgumentTypes())
    firsts.push_back(firsts.back() +
                     (isDynamicTensor(type)
                          ? cast<ShapedType>(type).getNumDynamicDims()
                          : 0));
  canonical = llvm::to_vector(llvm::seq(size()));
}

size_t ArgumentExtents::find(tensor::DimOp dim) const {
  ArrayRef<int64_t> shape = getShape(dim.getSource());
  return firsts[cast<BlockArgument>(dim.getSource()).getArgNumber()] +
         llvm::count_if(shape.take_front(*dim.getConstantIndex()),
                        ShapedType::isDynamic);
}

size_t ArgumentExtents::findCanonical(tensor::DimOp dim) const {
  return canonical[find(dim)];
}

void ArgumentExtents::noteEqualities(Value condition) {
  auto equality = condition.getDefiningOp<arith::CmpIOp>();
  if (!equality || equality.getPredicate() != arith::CmpIPredicate::eq)
    return;
  auto left = equality.getLhs().getDefiningOp<tensor::DimOp>();
  auto right = equality.getRhs().getDefiningOp<tensor::DimOp>();
  if (!left || !right)
    return;
  auto [first, second] =
      std::minmax({findCanonical(left), findCanonical(right)});
  llvm::replace(canonical, second, first);
}

func::FuncOp ArgumentExtents::outlineShapes(StringRef name) {
  Values outputs, bytes;
  ImplicitLocOpBuilder b(function.getLoc(), function.front().getTerminator());
  auto addBytes = [&](Value tensor) {
    if (isDynamicTensor(tensor.getType()))
      bytes.push_back(Index(b, getNumElements(tensor)) *
                      getElementBytes(getElementTypeOrSelf(tensor)));
  };
  llvm::for_each(function.getArguments(), addBytes);
  for (Value result : function.front().getTerminator()->getOperands()) {
    if (isDynamicTensor(result.getType()))
      outputs.append(getSizes(result).getValues());
    addBytes(result);
  }
  outputs.append(bytes);
  Values needed = outputs;
  SmallVector<cf::AssertOp> checks;
  for (auto check : function.getOps<cf::AssertOp>())
    if (findExtentOps(check.getArg())) {
      checks.push_back(check);
      needed.push_back(check.getArg());
    }

  SmallVector<Type> parameters(size(), b.getIndexType());
  parameters.push_back(MemRefType::get(outputs.size(), b.getI64Type()));
  b.setInsertionPoint(function);
  auto shapes =
      func::FuncOp::create(b, name, b.getFunctionType(parameters, {}));
  shapes.setPrivate();
  b.setInsertionPointToStart(shapes.addEntryBlock());
  IRMapping mapping;
  for (Operation *op : findExtentOps(needed)->takeVector())
    if (auto dim = dyn_cast<tensor::DimOp>(op))
      mapping.map(dim.getResult(), shapes.getArgument(find(dim)));
    else
      b.clone(*op, mapping);
  for (cf::AssertOp check : checks) {
    noteEqualities(check.getArg());
    b.clone(*check, mapping);
    check.erase();
  }
  for (auto [place, output] : llvm::enumerate(outputs))
    memref::StoreOp::create(
        b,
        arith::IndexCastOp::create(b, b.getI64Type(), mapping.lookup(output)),
        shapes.getArguments().back(), Value(Index(b, place)));
  func::ReturnOp::create(b);
  return shapes;
}
