// Builds and verifies a window. VerifySchedule.cpp verifies its schedule.

#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "Utils/Builders.h"
#include "Utils/WindowAttributes.h"
#include "VerifySchedule.h"
#include "mlir/IR/IRMapping.h"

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
