// Converts while, if and case to scf, and drops the ops that compute nothing.
// Control flow carries a rank-0 tensor as a scalar, so that a loop's counter
// needs no buffer, and a loop inside a reducer is scalar code.

#include "Dialect/StableHLO/Annotations.h"
#include "Dialect/StableHLO/Ops.h"
#include "Patterns.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::pane::stablehlo {

static Value toCarried(CoreBuilder &b, Value tensor, Type type) {
  return getTensorType(tensor).getRank() ? castToType(b, tensor, type)
                                         : b.read(tensor);
}

static Value fromCarried(CoreBuilder &b, Value carried, Type type) {
  return carried.getType() == type
             ? carried
             : b.fill(cast<RankedTensorType>(type), carried);
}

/// Moves the ops of `region` to the insertion point, and gives its results.
static Values takeBody(CoreBuilder &b, Region &region, ValueRange arguments) {
  Block &body = region.front();
  for (auto [argument, value] : llvm::zip(body.getArguments(), arguments))
    argument.replaceAllUsesWith(castToType(b, value, argument.getType()));
  b.getBlock()->getOperations().splice(b.getInsertionPoint(),
                                       body.getOperations(), body.begin(),
                                       body.getTerminator()->getIterator());
  return body.getTerminator()->getOperands();
}

/// A value that the body passes on unchanged is not carried.
static Values lowerWhile(CoreBuilder &b, WhileOp op) {
  Block &body = op.getBody().front();
  auto changing =
      llvm::filter_to_vector(llvm::seq(op.getNumOperands()), [&](unsigned i) {
        return body.getTerminator()->getOperand(i) != body.getArgument(i);
      });
  auto pack = [&](ValueRange all) {
    return llvm::map_to_vector(changing, [&](unsigned i) {
      return toCarried(b, all[i], op.getOperand(i).getType());
    });
  };
  auto unpack = [&](ValueRange carried) {
    Values all = op.getInputs();
    for (auto [i, value] : llvm::zip(changing, carried))
      all[i] = fromCarried(b, value, all[i].getType());
    return all;
  };
  Values inits = pack(op.getInputs());
  auto loop = scf::WhileOp::create(
      b, b.getLoc(), ValueRange(inits).getTypes(), inits,
      [&](OpBuilder &, Location loc, ValueRange carried) {
        Value goesOn = b.read(takeBody(b, op.getCond(), unpack(carried))[0]);
        scf::ConditionOp::create(b, loc, goesOn, carried);
      },
      [&](OpBuilder &, Location loc, ValueRange carried) {
        scf::YieldOp::create(b, loc,
                             pack(takeBody(b, op.getBody(), unpack(carried))));
      });
  return unpack(loop.getResults());
}

static Values lowerBranches(CoreBuilder &b, Operation *op,
                            function_ref<Value(unsigned)> isBefore) {
  Values results =
      buildSwitch(b, op->getNumRegions(), isBefore, [&](unsigned i) {
        Values returned = takeBody(b, op->getRegion(i), {});
        for (auto [value, type] : llvm::zip(returned, op->getResultTypes()))
          value = toCarried(b, value, type);
        return returned;
      });
  for (auto [result, type] : llvm::zip(results, op->getResultTypes()))
    result = fromCarried(b, result, type);
  return results;
}

static Values lowerIf(CoreBuilder &b, IfOp op) {
  return lowerBranches(b, op, [&](unsigned) { return b.read(op.getPred()); });
}

/// An index out of range, or negative, takes the last branch.
static Values lowerCase(CoreBuilder &b, CaseOp op) {
  Value index = b.read(op.getIndex());
  return lowerBranches(
      b, op, [&](unsigned i) { return b.test(IntTest::ult, index, i); });
}

template <typename Op> static Values passOn(CoreBuilder &, Op op) {
  return op->getOperands().take_front(op->getNumResults());
}

static LogicalResult dropAnnotation(CustomCallOp op,
                                    PatternRewriter &rewriter) {
  if (classifyCallTarget(op.getCallTargetName()) != CallTarget::Annotation)
    return failure();
  rewriter.replaceOp(op, op.getInputs());
  return success();
}

void addControlFlowPatterns(RewritePatternSet &patterns) {
  addLowering(patterns, lowerWhile);
  addLowering(patterns, lowerIf);
  addLowering(patterns, lowerCase);
  addLowering(patterns, passOn<OptimizationBarrierOp>);
  addLowering(patterns, passOn<MeshOp>);
  addLowering(patterns, passOn<ReshardOp>);
  addLowering(patterns, passOn<ShardingConstraintOp>);
  addLowering(patterns, passOn<ShardingGroupOp>);
  patterns.add(dropAnnotation);
}

} // namespace mlir::pane::stablehlo
