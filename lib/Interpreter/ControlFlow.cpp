// Interprets branches, loops, selects and assertions.

#include "Machine.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::interpreter;

/// Reads every source before it writes, since a loop may permute its values.
static void transfer(ArrayRef<Source> sources, ArrayRef<Register *> targets) {
  SmallVector<Register, 8> values;
  for (const Source &source : sources)
    values.push_back(source.take());
  for (auto [value, target] : llvm::zip_equal(values, targets))
    *target = std::move(value);
}

/// A tensor is not searched, and is taken to hold an interval.
static void noteCarried(Machine &machine, ArrayRef<Register *> carried) {
  for (const Register *held : carried)
    machine.doubts.hasCarriedInterval |= held->tensor || !held->scalar.isExact;
}

static SmallVector<Source> getSources(Machine &machine,
                                      MutableArrayRef<OpOperand> operands) {
  return llvm::map_to_vector(
      operands, [&](OpOperand &operand) { return machine.getSource(operand); });
}

static Step translate(Machine &machine, scf::IfOp op) {
  const Routine *ifTrue = machine.translate(*op.thenBlock());
  const Routine *ifFalse =
      op.elseBlock() ? machine.translate(*op.elseBlock()) : nullptr;
  return [=, &machine, condition = machine.get(op.getCondition()),
          results = machine.get(op.getResults())] {
    const Routine *taken = machine.decide(condition->scalar) ? ifTrue : ifFalse;
    if (taken && machine.run(taken))
      transfer(taken->yields, results);
  };
}

static Step translate(Machine &machine, scf::ForOp op) {
  const Routine *body = machine.translate(*op.getBody());
  unsigned width = Format(op.getInductionVar().getType()).width;
  return [=, &machine, loc = op.getLoc(), isUnsigned = op.getUnsignedCmp(),
          bounds = machine.get(op.getOperands().take_front(3)),
          inits = getSources(machine, op->getOpOperands().drop_front(3)),
          results = machine.get(op.getResults())] {
    // One more bit keeps the last step from wrapping.
    auto read = [&](Register *bound) {
      return llvm::APSInt(APInt(width, machine.decide(bound->scalar)),
                          isUnsigned)
          .extend(width + 1);
    };
    llvm::APSInt end = read(bounds[1]), step = read(bounds[2]);
    if (!step.isStrictlyPositive()) {
      machine.fail(loc) << "loop step " << step.getExtValue()
                        << " is not positive";
      return;
    }
    ArrayRef<Register *> carried = ArrayRef(body->arguments).drop_front();
    transfer(inits, carried);
    for (llvm::APSInt i = read(bounds[0]); i < end; i += step) {
      body->arguments.front()->scalar =
          Element{i.extractBitsAsZExtValue(width, 0)};
      if (!machine.run(body))
        return;
      transfer(body->yields, carried);
      noteCarried(machine, carried);
    }
    for (auto [result, last] : llvm::zip_equal(results, carried))
      *result = std::move(*last);
  };
}

static Step translate(Machine &machine, scf::WhileOp op) {
  const Routine *before = machine.translate(*op.getBeforeBody());
  const Routine *after = machine.translate(*op.getAfterBody());
  return [=, &machine, loc = op.getLoc(),
          inits = getSources(machine, op->getOpOperands()),
          results = machine.get(op.getResults())] {
    ArrayRef<Source> forwarded = ArrayRef(before->yields).drop_front();
    transfer(inits, before->arguments);
    while (machine.run(before)) {
      if (!machine.decide(before->yields.front().from->scalar))
        return transfer(forwarded, results);
      ++machine.whileTrips;
      if (machine.trial && machine.whileTrips > machine.trial->mostWhileTrips) {
        machine.fail(loc) << "the loop outlasts its trial";
        return;
      }
      transfer(forwarded, after->arguments);
      if (!machine.run(after))
        return;
      transfer(after->yields, before->arguments);
      noteCarried(machine, before->arguments);
    }
  };
}

static Step translate(Machine &machine, arith::SelectOp op) {
  if (!op.getCondition().getType().isInteger(1))
    return {};
  return [&machine, sources = getSources(machine, op->getOpOperands()),
          isScalar = !isa<TensorType>(op.getType()),
          format = Format(getElementTypeOrSelf(op.getType())),
          result = machine.get(op.getResult())] {
    const Scalar &condition = sources[0].from->scalar;
    if (condition.isExact || !isScalar) {
      *result = sources[machine.decide(condition) ? 1 : 2].take();
      return;
    }
    Hull hull(format, sources[condition.bits ? 1 : 2].from->scalar);
    hull.add(sources[1].from->scalar);
    hull.add(sources[2].from->scalar);
    result->scalar = hull.finish();
  };
}

static Step translate(Machine &machine, cf::AssertOp op) {
  return [&machine, condition = machine.get(op.getArg()), loc = op.getLoc(),
          message = op.getMsg()] {
    if (!condition->scalar.bits)
      machine.fail(loc, InterpreterStatus::CheckFailed) << message;
  };
}

Step interpreter::translateControlFlow(Machine &machine, Operation *op) {
  return TypeSwitch<Operation *, Step>(op)
      .Case<scf::IfOp, scf::ForOp, scf::WhileOp, arith::SelectOp, cf::AssertOp>(
          [&](auto known) { return translate(machine, known); })
      .Default(Step());
}
