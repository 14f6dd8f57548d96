// The state that a long fold carries from step to step.

#include "Utils/Carry.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::pane;

/// Two axes of this many steps lose at most 5e-6 together.
static constexpr int64_t mostNarrowSteps = 40;

Carry::Carry(ImplicitLocOpBuilder &b, Block &combine, Size steps) : b(b) {
  if (steps.isStatic() && steps.getNumber() <= mostNarrowSteps)
    return;
  size_t parts = combine.getNumArguments() / 2;
  for (auto [i, result] : llvm::enumerate(combine.back().getOperands())) {
    Operation *op = result.getDefiningOp();
    Type type = result.getType();
    if (auto complex = dyn_cast<ComplexType>(type))
      type = complex.getElementType();
    if (isa_and_present<arith::AddFOp, complex::AddOp>(op) && type.isF32() &&
        llvm::is_contained(op->getOperands(), combine.getArgument(i)) &&
        llvm::is_contained(op->getOperands(), combine.getArgument(parts + i)))
      sums.push_back(i);
  }
}

template <typename Cast>
static Value convert(ImplicitLocOpBuilder &b, Value value, FloatType type) {
  if (isa<ComplexType>(value.getType())) {
    Value real = convert<Cast>(b, complex::ReOp::create(b, value), type);
    Value imaginary = convert<Cast>(b, complex::ImOp::create(b, value), type);
    return complex::CreateOp::create(b, ComplexType::get(type), real,
                                     imaginary);
  }
  auto vector = dyn_cast<VectorType>(value.getType());
  return Cast::create(b, vector ? Type(vector.clone(type)) : type, value);
}

Values Carry::begin(ValueRange state) const {
  Values carried = state;
  for (size_t i : sums)
    carried[i] = convert<arith::ExtFOp>(b, state[i], b.getF64Type());
  return carried;
}

Values Carry::getState(ValueRange carried) const {
  Values state = carried;
  for (size_t i : sums)
    state[i] = convert<arith::TruncFOp>(b, carried[i], b.getF32Type());
  return state;
}

Values Carry::advance(ValueRange carried, ValueRange next,
                      Combiner combine) const {
  Values result = combine(getState(carried), next), wide = begin(next);
  for (size_t i : sums)
    result[i] = isa<ComplexType>(wide[i].getType())
                    ? Value(complex::AddOp::create(b, carried[i], wide[i]))
                    : arith::AddFOp::create(b, carried[i], wide[i]);
  return result;
}
