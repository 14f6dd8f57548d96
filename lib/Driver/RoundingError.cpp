// How far apart two right answers to a program may be.

#include "Compilation.h"
#include "Dialect/Pane/MathLibrary.h"
#include "Dialect/Pane/PaneOps.h"
#include "Dialect/Pane/Reducer.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>

using namespace mlir;
using namespace mlir::pane;

/// The roundings allowed to a transcendental function, and to a short sum.
static constexpr double fewRoundings = 8;

/// The spacing of floats just above 1, or 0 for other types.
static double getEpsilon(Type type) {
  type = getElementTypeOrSelf(type);
  if (auto complex = dyn_cast<ComplexType>(type))
    type = complex.getElementType();
  auto real = dyn_cast<FloatType>(type);
  return real ? std::ldexp(2.0, -static_cast<int>(real.getFPMantissaWidth()))
              : 0;
}

static double getEpsilon(TypeRange types) {
  double largest = 0;
  for (Type type : types)
    largest = std::max(largest, getEpsilon(type));
  return largest;
}

/// The epsilon of `types`, given that narrow floats are computed in f32.
static double getWorkingEpsilon(TypeRange types) {
  return std::min<double>(getEpsilon(types),
                          std::numeric_limits<float>::epsilon());
}

/// The relative error that `op` itself may bring in.
static double getOwnError(Operation *op) {
  if (comesFromMathLibrary(op))
    return fewRoundings * getWorkingEpsilon(op->getResultTypes());
  auto window = dyn_cast<ReduceWindowOp>(op);
  if (!window)
    return 0;
  auto combiners = recognizeReducer(window.getReducer());
  auto rounds = [](const Combiner &combiner) {
    return llvm::is_contained(
        {CombinerKind::Add, CombinerKind::Mul, CombinerKind::LogAddExp},
        combiner.kind);
  };
  if (combiners ? llvm::none_of(*combiners, rounds) : !window.getAssociative())
    return 0;
  // Errors of random sign grow with the root of their number.
  double terms = 1;
  for (int64_t size : window.getWindowDimensions())
    terms *= size;
  double epsilon = combiners ? getWorkingEpsilon(op->getResultTypes())
                             : getEpsilon(op->getResultTypes());
  return (fewRoundings + 2 * std::sqrt(terms)) * epsilon;
}

std::vector<double> Program::estimateRoundingErrors() const {
  func::FuncOp entry = compilation->getEntry();
  DenseMap<Value, double> errors;
  for (Operation &op : entry.getOps()) {
    double inherited = 0, own = 0, coarsest = 0;
    op.walk([&](Operation *nested) {
      own += getOwnError(nested);
      coarsest = std::max(coarsest, getEpsilon(nested->getResultTypes()));
      for (Value operand : nested->getOperands())
        inherited = std::max(inherited, errors.lookup(operand));
    });
    // The least difference can tip a rounding to a narrower type.
    if (double error = inherited + own; error > 0)
      for (Value result : op.getResults())
        errors[result] = std::max(error, coarsest);
  }
  std::vector<double> results;
  for (Value result : entry.back().getTerminator()->getOperands())
    results.push_back(errors.lookup(result));
  return results;
}
