// Builds and verifies the ops. VerifySchedule.cpp verifies a window's schedule.

#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "Support/Limits.h"
#include "Utils/Builders.h"
#include "Utils/WindowAttributes.h"
#include "VerifySchedule.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::sched;

void WindowOp::build(OpBuilder &builder, OperationState &state,
                     ValueRange inputs, ValueRange inits,
                     ArrayRef<WindowAxis> axes) {
  auto window = WindowAttributes::get(builder, axes);
  SmallVector<int64_t> shape =
      *window.countWindows(getShape(inputs.front()), state.location);
  SmallVector<Type> types;
  for (Type element : inits.getTypes())
    types.push_back(RankedTensorType::get(shape, element));
  build(builder, state, types, inputs, inits, window.sizes, window.strides,
        window.baseDilations, window.windowDilations, window.padding,
        /*monoid=*/false, /*commutative=*/false, /*idempotent=*/false,
        /*present=*/nullptr, /*schedule=*/nullptr);
}

WindowOp WindowOp::buildLike(ImplicitLocOpBuilder &b, ValueRange inputs,
                             ArrayRef<WindowAxis> axes) {
  auto copy = WindowOp::create(b, inputs, getInits(), axes);
  copy.setMonoid(getMonoid());
  copy.setCommutative(getCommutative());
  copy.setIdempotent(getIdempotent());
  copy.setPresentAttr(getPresentAttr());
  IRMapping mapping;
  getReducer().cloneInto(&copy.getReducer(), mapping);
  return copy;
}

SmallVector<WindowAxis> WindowOp::getAxes() {
  return *WindowAttributes::of(*this).readAxes(getInputShape().size(),
                                               std::nullopt);
}

ArrayRef<int64_t> WindowOp::getInputShape() {
  return getShape(getInputs().front());
}

ArrayRef<int64_t> WindowOp::getResultShape() { return getShape(getResult(0)); }

LogicalResult WindowOp::verify() {
  size_t parts = getNumResults();
  if (parts == 0 || getNumOperands() != 2 * parts)
    return emitOpError("needs one or more results, and an input and an init "
                       "for each");
  auto shape =
      WindowAttributes::of(*this).countWindows(getInputShape(), getLoc());
  if (failed(shape))
    return failure();
  for (auto [i, input, init, result] :
       llvm::enumerate(getInputs(), getInits(), getResults())) {
    Type in = RankedTensorType::get(getInputShape(), init.getType());
    Type out = RankedTensorType::get(*shape, init.getType());
    if (input.getType() != in || result.getType() != out)
      return emitOpError() << "must take a " << in << " as input " << i
                           << ", and give a " << out;
  }
  if (!getMonoid() && (getCommutative() || getIdempotent() || getPresent()))
    return emitOpError("can make other promises only if it is a monoid");
  for (int64_t part : getPresent().value_or(ArrayRef<int64_t>()))
    if (part < 0 || part >= static_cast<int64_t>(parts) ||
        !getInits()[part].getType().isInteger())
      return emitOpError() << "has no integer at " << part
                           << " that could be a flag";
  return getSchedule() ? verifySchedule(*this) : success();
}

LogicalResult WindowOp::verifyRegions() {
  return verifyReducer(*this, getInits().getTypes(),
                       YieldOp::getOperationName());
}

void ScatterOp::build(OpBuilder &builder, OperationState &state, Value source,
                      Value choices, Value dest, ArrayRef<WindowAxis> axes) {
  auto window = WindowAttributes::get(builder, axes);
  build(builder, state, dest.getType(), source, choices, dest, window.sizes,
        window.strides, window.padding, /*tile=*/nullptr);
}

static WindowAttributes getWindow(ScatterOp op) {
  return {op.getWindowDimensionsAttr(), op.getWindowStridesAttr(), nullptr,
          nullptr, op.getPaddingAttr()};
}

SmallVector<WindowAxis> ScatterOp::getAxes() {
  return *getWindow(*this).readAxes(getShape(getDest()).size(), std::nullopt);
}

size_t ScatterOp::getFirstAxis() { return getFirstActiveAxis(getAxes()); }

LogicalResult ScatterOp::verify() {
  ArrayRef<int64_t> shape = getShape(getDest());
  if (failed(getWindow(*this).countWindows(shape, getLoc())))
    return failure();
  SmallVector<int64_t> windows(shape);
  for (int64_t d : getActiveAxes(getAxes()))
    windows[d] = ShapedType::kDynamic;
  if (failed(verifyCompatibleShape(windows, getShape(getSource()))) ||
      getShape(getSource()) != getShape(getChoices()))
    return emitOpError()
           << "needs a value and a choice for each of its windows, as in "
           << getDest().getType().clone(windows);
  if (getSource().getType().getElementType() !=
      getDest().getType().getElementType())
    return emitOpError("needs values of the result's element type");
  auto isSize = [](int64_t size) { return size > 0 && size <= maxExtent; };
  if (getTile() &&
      (getTile()->size() != shape.size() || !llvm::all_of(*getTile(), isSize)))
    return emitOpError("needs a tile size from 1 to 2^48 for each dimension");
  if (getTile() &&
      (getFirstAxis() == shape.size() || llvm::is_contained(shape, 0) ||
       llvm::is_contained(getShape(getSource()), 0)))
    return emitOpError("can have a tile only if it has windows and elements");
  return success();
}

LogicalResult ScatterOp::verifyRegions() {
  return verifyReducer(*this, getDest().getType().getElementType(),
                       YieldOp::getOperationName());
}
