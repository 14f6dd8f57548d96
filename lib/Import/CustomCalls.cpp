// Replaces the custom calls that stand for ops by those ops.

#include "CustomCalls.h"
#include "Dialect/StableHLO/Ops.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::pane;

/// Gives a custom call that folds windows a region, which calls its reducer.
static LogicalResult expandDynamicWindow(stablehlo::CustomCallOp call,
                                         SymbolTableCollection &symbols) {
  auto names = call->getAttrOfType<ArrayAttr>("called_computations");
  auto name = names && names.size() == 1 ? dyn_cast<FlatSymbolRefAttr>(names[0])
                                         : nullptr;
  auto reducer = name
                     ? symbols.lookupNearestSymbolFrom<func::FuncOp>(call, name)
                     : nullptr;
  if (!reducer)
    return call.emitOpError()
           << "must name its reducer in 'called_computations'";
  reducer.setPrivate();
  IRRewriter rewriter(call);
  Location loc = call.getLoc();
  OperationState state(loc,
                       stablehlo::DynamicReduceWindowOp::getOperationName());
  state.addOperands(call.getOperands());
  state.addTypes(call.getResultTypes());
  state.addRegion();
  Operation *window = rewriter.create(state);
  Block *body = rewriter.createBlock(
      &window->getRegion(0), {}, reducer.getArgumentTypes(),
      SmallVector<Location>(reducer.getNumArguments(), loc));
  stablehlo::ReturnOp::create(
      rewriter, loc,
      func::CallOp::create(rewriter, loc, reducer, body->getArguments())
          .getResults());
  rewriter.replaceOp(call, window);
  return verify(window);
}

static Value buildUnary(OpBuilder &builder, Location loc, const Twine &name,
                        Value operand, Type type) {
  return builder.create(loc, builder.getStringAttr(name), operand, type)
      ->getResult(0);
}

/// Further operands only repeat the shape.
static LogicalResult expandFunction(stablehlo::CustomCallOp call) {
  IRRewriter rewriter(call);
  Value result = buildUnary(
      rewriter, call.getLoc(),
      "chlo." + stablehlo::findFunctionOfCall(call.getCallTargetName()),
      call.getOperand(0), call.getType(0));
  rewriter.replaceOp(call, result);
  return verify(result.getDefiningOp());
}

/// Any contents would do, but zeros are the same on every target.
static LogicalResult expandAllocation(stablehlo::CustomCallOp call) {
  IRRewriter rewriter(call);
  auto flags =
      cast<RankedTensorType>(call.getType(0)).clone(rewriter.getI1Type());
  Value zeros = stablehlo::ConstantOp::create(
      rewriter, call.getLoc(), flags,
      ElementsAttr(DenseElementsAttr::get(flags, false)));
  rewriter.replaceOp(call,
                     buildUnary(rewriter, call.getLoc(), "stablehlo.convert",
                                zeros, call.getType(0)));
  return success();
}

LogicalResult pane::expandCustomCalls(Operation *module) {
  SymbolTableCollection symbols;
  WalkResult walk =
      module->walk([&](stablehlo::CustomCallOp call) -> WalkResult {
        switch (stablehlo::classifyCallTarget(call.getCallTargetName())) {
        case stablehlo::CallTarget::DynamicWindow:
          return expandDynamicWindow(call, symbols);
        case stablehlo::CallTarget::Function:
          return expandFunction(call);
        case stablehlo::CallTarget::Allocation:
          return expandAllocation(call);
        default:
          return success();
        }
      });
  return failure(walk.wasInterrupted());
}
