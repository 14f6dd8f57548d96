// Upper bounds for how often loops run.

#include "TripCounts.h"
#include "Dialect/Kernel/IR/KernelOps.h"

#include <cmath>

using namespace mlir;
using namespace mlir::pane;

ConstantIntRanges TripCounts::getRange(Value value, int depth) {
  // Keeps a long chain of scalar ops from overflowing the stack.
  constexpr int maxDepth = 32;
  if (auto known = ranges.find(value); known != ranges.end())
    return known->second;
  ConstantIntRanges range = ConstantIntRanges::maxRange(
      ConstantIntRanges::getStorageBitwidth(value.getType()));
  if (depth == maxDepth)
    return range;
  auto isInteger = [](Type type) { return type.isIntOrIndex(); };
  auto op = value.getDefiningOp<InferIntRangeInterface>();
  scf::ForOp loop = scf::getForInductionVarOwner(value);
  if (op && llvm::all_of(op->getOperandTypes(), isInteger)) {
    auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
      return getRange(operand, depth + 1);
    });
    op.inferResultRanges(operands,
                         [&](Value result, const ConstantIntRanges &inferred) {
                           if (result == value)
                             range = inferred;
                         });
  } else if (loop && !loop.getUnsignedCmp()) {
    APInt first = getRange(loop.getLowerBound(), depth + 1).smin();
    APInt end = getRange(loop.getUpperBound(), depth + 1).smax();
    range =
        ConstantIntRanges::fromSigned(first, llvm::APIntOps::smax(first, end));
  }
  ranges.try_emplace(value, range);
  return range;
}

double TripCounts::getUpperBound(Operation *op) {
  auto loop = dyn_cast<scf::ForOp>(op);
  if (!loop || loop.getUnsignedCmp())
    return INFINITY;
  if (auto trips = loop->getAttrOfType<IntegerAttr>(kernel::attrs::maxTrips))
    return trips.getInt();
  double step = getRange(loop.getStep()).smin().signedRoundToDouble();
  if (step < 1)
    return INFINITY;
  ConstantIntRanges index = getRange(loop.getInductionVar());
  return std::ceil((index.smax() - index.smin()).roundToDouble() / step);
}
