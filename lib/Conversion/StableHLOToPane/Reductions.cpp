// Converts reduce and reduce_window.

#include "Dialect/Pane/PaneOps.h"
#include "Dialect/StableHLO/Ops.h"
#include "Patterns.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pane::stablehlo {

Values applyRegion(CoreBuilder &b, Region &region, ValueRange scalars) {
  Values tensors;
  for (auto [argument, scalar] : llvm::zip(region.getArguments(), scalars))
    tensors.push_back(b.fill(getTensorType(argument), scalar));
  return llvm::map_to_vector(inlineCopy(b, region.front(), tensors),
                             [&](Value tensor) { return b.read(tensor); });
}

Values buildWindow(CoreBuilder &b, Operation *op, ValueRange tensors,
                   ValueRange initTensors, ArrayRef<WindowAxis> axes,
                   const Sizes &sizes) {
  SmallVector<Type> elements;
  Values inputs, inits, results;
  for (auto [input, init, result] :
       llvm::zip(tensors, initTensors, op->getResults())) {
    Type element = elements.emplace_back(getElementTypeOrSelf(result));
    inits.push_back(b.read(b.convert(init, element)));
    // The window widens by itself, but knows nothing of scales.
    inputs.push_back(isUniformQuantized(element) ? b.convert(input, element)
                                                 : input);
  }
  ArrayRef<int64_t> shape = getShape(inputs.front());
  for (Value &input : llvm::drop_begin(inputs)) {
    b.requireSameSizes(getSizes(inputs.front()), getSizes(input), "its inputs");
    input = b.adapt(input, getTensorType(input).clone(shape));
  }
  if (llvm::is_contained(shape, 0)) {
    for (auto [element, init] : llvm::zip(elements, inits))
      results.push_back(b.fill({sizes, element}, init));
    return results;
  }
  auto window = pane::ReduceWindowOp::create(b, elements, inputs, inits, axes,
                                             op->hasAttr(associativeAttribute));
  buildScalarRegion<YieldOp>(
      b, window.getReducer(), window.getInits().getTypes(),
      [&](ValueRange pair) { return applyRegion(b, op->getRegion(0), pair); });
  for (auto [folded, element] : llvm::zip(window.getResults(), elements))
    results.push_back(sizes.size() == axes.size()
                          ? folded
                          : b.reshape(folded, {sizes, element}));
  return results;
}

static bool isMarkedBarrier(Operation *op) {
  auto marks =
      isa_and_present<OptimizationBarrierOp>(op)
          ? op->getAttrOfType<DictionaryAttr>("mhlo.frontend_attributes")
          : nullptr;
  return marks && marks.contains(associativeMark);
}

/// The wrapper puts a marked barrier on each side of its function. The reducer
/// is that function only if nothing lies outside those.
void markAssociativeReducers(Operation *root) {
  root->walk([](ReturnOp exit) {
    Operation *owner = exit->getParentOp();
    if (!isa<ReduceOp, ReduceWindowOp, DynamicReduceWindowOp>(owner))
      return;
    Block &body = *exit->getBlock();
    auto barriers =
        llvm::filter_to_vector(llvm::make_pointer_range(body), isMarkedBarrier);
    if (barriers.size() == 2 &&
        llvm::equal(barriers[0]->getOperands(), body.getArguments()) &&
        llvm::equal(barriers[1]->getResults(), exit.getOperands()))
      owner->setAttr(associativeAttribute, UnitAttr::get(owner->getContext()));
  });
}

Sizes getWindowCounts(Value input, ArrayRef<WindowAxis> axes) {
  Sizes sizes = getSizes(input);
  for (auto [size, axis] : llvm::zip_equal(sizes, axes))
    size = countWindows(axis, size);
  return sizes;
}

WindowAxis getWindowOverAll(int64_t size) {
  return ShapedType::isStatic(size) ? WindowAxis{size} : WindowAxis::getWhole();
}

static Values lowerReduceWindow(CoreBuilder &b, ReduceWindowOp op) {
  SmallVector<WindowAxis> axes = getWindowAxes(op);
  return buildWindow(b, op, op.getInputs(), op.getInits(), axes,
                     getWindowCounts(op.getOperand(0), axes));
}

static Values lowerReduce(CoreBuilder &b, ReduceOp op) {
  Sizes input = getSizes(op.getOperand(0)), kept;
  SmallVector<WindowAxis> axes(input.size());
  for (auto [d, axis, size] : llvm::enumerate(axes, input))
    if (!llvm::is_contained(op.getDimensions(), d))
      kept.push_back(size);
    else
      axis = getWindowOverAll(size.getNumber());
  return buildWindow(b, op, op.getInputs(), op.getInits(), axes, kept);
}

void addReductionPatterns(RewritePatternSet &patterns) {
  addLowering(patterns, lowerReduceWindow);
  addLowering(patterns, lowerReduce);
}

} // namespace mlir::pane::stablehlo
