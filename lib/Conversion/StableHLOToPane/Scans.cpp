// Rewrites chlo.scan, which JAX writes for a GPU, as the window that it writes
// for a CPU.

#include "Dialect/StableHLO/Chlo.h"
#include "Dialect/StableHLO/Ops.h"
#include "Patterns.h"
#include "Utils/WindowAttributes.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pane::stablehlo {

static RankedTensorType getScalarType(Value tensor) {
  return getTensorType(tensor).clone(ArrayRef<int64_t>());
}

/// The rank-0 tensor that all of `tensor` holds, or null.
static Value findScalar(ImplicitLocOpBuilder &b, Value tensor) {
  tensor = skipBroadcasts(tensor);
  if (getShape(tensor).empty())
    return tensor;
  SplatElementsAttr splat = findSplat(tensor);
  if (!splat)
    return nullptr;
  return ConstantOp::create(b, getScalarType(tensor),
                            ElementsAttr(splat.resizeSplat(
                                splat.getType().clone(ArrayRef<int64_t>()))));
}

/// Copies the body of `scan`, which works on whole slices, for single elements.
static LogicalResult buildReducer(ImplicitLocOpBuilder &b, ChloScanOp scan,
                                  Region &region) {
  OpBuilder::InsertionGuard guard(b);
  Block &body = scan.getBody().front(), *reducer = b.createBlock(&region);
  size_t count = scan.getNumOperands() / 2;
  IRMapping scalars;
  // A window takes what it carries first.
  for (size_t i : llvm::seq(2 * count)) {
    Value slice = body.getArgument((i + count) % (2 * count));
    scalars.map(slice, reducer->addArgument(getScalarType(slice), b.getLoc()));
  }
  for (Operation &op : body) {
    for (Value operand : op.getOperands()) {
      if (scalars.contains(operand))
        continue;
      Value scalar = findScalar(b, operand);
      if (!scalar)
        return failure();
      scalars.map(operand, scalars.lookupOrDefault(scalar));
    }
    if (isa<ReturnOp, BroadcastInDimOp>(op) ||
        (isa<ConstantOp>(op) && !getShape(op.getResult(0)).empty()))
      continue;
    if (!op.hasTrait<Pointwise>() && !isa<ConstantOp>(op))
      return failure();
    Value copy = b.clone(op, scalars)->getResult(0);
    copy.setType(getScalarType(copy));
  }
  OperandRange given = body.back().getOperands();
  if (!llvm::equal(given.getTypes(), body.getArgumentTypes()) ||
      !llvm::equal(given.take_front(count), given.drop_front(count)))
    return failure();
  ReturnOp::create(
      b, llvm::map_to_vector(given.take_front(count), [&](Value slice) {
        return scalars.lookup(slice);
      }));
  return success();
}

static Value takeLast(ImplicitLocOpBuilder &b, Value scanned, size_t d,
                      Type type) {
  SmallVector<int64_t> shape(getShape(scanned)), starts(shape.size());
  starts[d] = std::exchange(shape[d], 1) - 1;
  Value last =
      SliceOp::create(b, getTensorType(scanned).clone(shape), scanned, starts,
                      getShape(scanned), SmallVector<int64_t>(shape.size(), 1));
  return ReshapeOp::create(b, type, last);
}

static LogicalResult rewrite(ChloScanOp scan) {
  ImplicitLocOpBuilder b(scan.getLoc(), scan);
  size_t count = scan.getNumOperands() / 2, d = scan.getDimension();
  ArrayRef<int64_t> shape = getShape(scan.getOperand(0));
  if (shape[d] == 0) {
    scan.replaceAllUsesWith(scan.getOperands());
    return success();
  }
  auto reverseIfAsked = [&](Value tensor) -> Value {
    if (!scan.getIsReverse().value_or(false))
      return tensor;
    return ReverseOp::create(b, tensor.getType(), tensor, ArrayRef<int64_t>(d));
  };
  Values operands =
      llvm::map_to_vector(scan.getOperands().take_front(count), reverseIfAsked);
  for (Value init : scan.getOperands().drop_front(count))
    if (!operands.emplace_back(findScalar(b, init)))
      return failure();
  SmallVector<WindowAxis> axes(shape.size());
  axes[d] = {.size = shape[d], .low = shape[d] - 1};
  auto attributes = WindowAttributes::get(b, axes);
  auto window = ReduceWindowOp::create(
      b, scan.getOperands().take_front(count).getTypes(), operands,
      attributes.sizes, nullptr, nullptr, nullptr, attributes.padding);
  if (scan.getIsAssociative().value_or(false))
    window->setAttr(associativeAttribute, b.getUnitAttr());
  if (failed(buildReducer(b, scan, window.getBody())))
    return failure();
  for (auto [i, scanned] : llvm::enumerate(window.getResults())) {
    scan.getResult(i).replaceAllUsesWith(reverseIfAsked(scanned));
    Value carried = scan.getResult(count + i);
    carried.replaceAllUsesWith(takeLast(b, scanned, d, carried.getType()));
  }
  return success();
}

LogicalResult rewriteScans(Operation *root) {
  WalkResult walk = root->walk([](ChloScanOp scan) -> WalkResult {
    if (failed(rewrite(scan)))
      return emitUnsupported(
          scan.getLoc(),
          "a 'chlo.scan' whose inits are not one value, or whose body is not "
          "elementwise or does not give what it carries,");
    scan.erase();
    return success();
  });
  return failure(walk.wasInterrupted());
}

} // namespace mlir::pane::stablehlo
