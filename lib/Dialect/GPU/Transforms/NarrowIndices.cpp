// Computes indices in 32 bits where their ranges prove that they fit.
//
// Upstream's pass will not do: it narrows a signed op whose operands fit only
// as unsigned numbers, such as the clamp of a ui32 start.

#include "Dialect/GPU/Transforms/Passes.h"
#include "mlir/Analysis/DataFlow/IntegerRangeAnalysis.h"
#include "mlir/Analysis/DataFlow/Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::pane {
#define GEN_PASS_DEF_NARROWGPUINDICES
#include "Dialect/GPU/Transforms/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;

namespace {

bool liesWithin(const DataFlowSolver &solver, ValueRange values, int64_t least,
                int64_t most = INT32_MAX) {
  return llvm::all_of(values, [&](Value value) {
    const auto *state =
        solver.lookupState<dataflow::IntegerValueRangeLattice>(value);
    if (!value.getType().isIndex() || !state ||
        state->getValue().isUninitialized())
      return false;
    const ConstantIntRanges &range = state->getValue().getValue();
    return range.smin().sge(least) && range.smax().sle(most);
  });
}

bool canNarrow(const DataFlowSolver &solver, Operation *op) {
  // The low bits of these results depend only on the operands' low bits.
  if (isa<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op))
    return liesWithin(solver, op->getResults(), INT32_MIN);
  if (isa<arith::MinSIOp, arith::MaxSIOp, arith::CmpIOp>(op))
    return liesWithin(solver, op->getOperands(), INT32_MIN);
  if (isa<arith::DivUIOp, arith::RemUIOp, arith::DivSIOp, arith::RemSIOp>(op))
    return liesWithin(solver, op->getOperands(), 0);
  // The counter's last step must not wrap either.
  auto loop = dyn_cast<scf::ForOp>(op);
  return loop && liesWithin(solver,
                            {loop.getLowerBound(), loop.getUpperBound(),
                             loop.getStep()},
                            INT32_MIN, INT32_MAX / 2);
}

void narrow(Operation *op) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  auto loop = dyn_cast<scf::ForOp>(op);
  // A loop has its bounds and its step before what it carries.
  for (OpOperand &operand : op->getOpOperands().take_front(loop ? 3 : 2))
    operand.set(arith::IndexCastOp::create(b, b.getI32Type(), operand.get()));
  // The low bits of the operands may wrap where the whole ones did not.
  if (isa<arith::ArithIntegerOverflowFlagsInterface>(op))
    op->setAttr("overflowFlags", b.getAttr<arith::IntegerOverflowFlagsAttr>(
                                     arith::IntegerOverflowFlags::none));
  Value result = loop ? loop.getInductionVar() : op->getResult(0);
  if (!result.getType().isIndex())
    return;
  result.setType(b.getI32Type());
  b.setInsertionPointAfterValue(result);
  auto wide = arith::IndexCastOp::create(b, b.getIndexType(), result);
  result.replaceAllUsesExcept(wide, wide);
}

struct NarrowGpuIndicesPass
    : pane::impl::NarrowGpuIndicesBase<NarrowGpuIndicesPass> {
  void runOnOperation() override {
    DataFlowSolver solver;
    dataflow::loadBaselineAnalyses(solver);
    solver.load<dataflow::IntegerRangeAnalysis>();
    if (failed(solver.initializeAndRun(getOperation())))
      return signalPassFailure();
    SmallVector<Operation *> ops;
    getOperation().walk([&](Operation *op) {
      if (canNarrow(solver, op))
        ops.push_back(op);
    });
    llvm::for_each(ops, narrow);
  }
};

} // namespace
