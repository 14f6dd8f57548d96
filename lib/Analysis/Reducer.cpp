// Recognition of the reducers that may be bracketed differently.

#include "Analysis/Reducer.h"
#include "Selection.h"
#include "Utils/NarrowFloats.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::pane;

/// Splits the positions into groups whose results use no other group's values.
static SmallVector<SmallVector<unsigned>> groupPositions(Block &reducer) {
  unsigned count = reducer.getNumArguments() / 2;
  llvm::IntEqClasses classes(count);
  for (auto [position, result] :
       llvm::enumerate(reducer.back().getOperands())) {
    SetVector<Value> reached;
    reached.insert(result);
    for (size_t i = 0; i < reached.size(); ++i) {
      Value value = reached[i];
      if (value.getParentBlock() != &reducer)
        continue;
      if (auto argument = dyn_cast<BlockArgument>(value))
        classes.join(position, argument.getArgNumber() % count);
      else
        value.getDefiningOp()->walk(
            [&](Operation *op) { reached.insert_range(op->getOperands()); });
    }
  }
  classes.compress();
  SmallVector<SmallVector<unsigned>> groups(classes.getNumClasses());
  for (unsigned position : llvm::seq(count))
    groups[classes[position]].push_back(position);
  return groups;
}

static bool takesBoth(Operation *op, Value a, Value b) {
  return op && op->getNumOperands() == 2 &&
         llvm::is_contained(op->getOperands(), a) &&
         llvm::is_contained(op->getOperands(), b);
}

template <typename Op> static bool isOpOf(Value result, Value a, Value b) {
  return takesBoth(result.getDefiningOp<Op>(), a, b);
}

/// JAX's form: isnan(a - b) ? a + b : max(a, b) + log1p(exp(-|a - b|)).
static bool isLogAddExp(Value result, Value a, Value b) {
  using matchers::m_Any;
  Value test, testAgain, sum, larger, difference;
  auto correction = m_Op<math::Log1pOp>(m_Op<math::ExpOp>(
      m_Op<arith::NegFOp>(m_Op<math::AbsFOp>(m_Any(&difference)))));
  auto pattern = m_Op<arith::SelectOp>(
      m_Op<arith::CmpFOp>(m_Any(&test), m_Any(&testAgain)), m_Any(&sum),
      m_Op<arith::AddFOp>(m_Any(&larger), correction));
  if (!matchPattern(result, pattern))
    return false;
  auto isNaN =
      result.getDefiningOp()->getOperand(0).getDefiningOp<arith::CmpFOp>();
  return llvm::is_contained(
             {arith::CmpFPredicate::UNE, arith::CmpFPredicate::UNO},
             isNaN.getPredicate()) &&
         test == testAgain && isOpOf<arith::SubFOp>(test, a, b) &&
         isOpOf<arith::SubFOp>(difference, a, b) &&
         isOpOf<arith::AddFOp>(sum, a, b) &&
         isOpOf<arith::MaximumFOp>(larger, a, b);
}

static std::optional<CombinerKind> recognizeKind(Value result, Value a,
                                                 Value b) {
  using enum CombinerKind;
  if (isLogAddExp(result, a, b))
    return LogAddExp;
  if (!takesBoth(result.getDefiningOp(), a, b))
    return std::nullopt;
  return TypeSwitch<Operation *, std::optional<CombinerKind>>(
             result.getDefiningOp())
      .Case<arith::AddIOp, arith::AddFOp, complex::AddOp>(
          [](auto) { return Add; })
      .Case<arith::MulIOp, arith::MulFOp, complex::MulOp>(
          [](auto) { return Mul; })
      .Case([](arith::MinimumFOp) { return MinFloat; })
      .Case([](arith::MaximumFOp) { return MaxFloat; })
      .Case([](arith::MinSIOp) { return MinSigned; })
      .Case([](arith::MaxSIOp) { return MaxSigned; })
      .Case([](arith::MinUIOp) { return MinUnsigned; })
      .Case([](arith::MaxUIOp) { return MaxUnsigned; })
      .Case([](arith::AndIOp) { return And; })
      .Case([](arith::OrIOp) { return Or; })
      .Case([](arith::XOrIOp) { return Xor; })
      .Default(std::nullopt);
}

static std::optional<Combiner> recognizeGroup(Block &reducer,
                                              ArrayRef<unsigned> positions) {
  using enum CombinerKind;
  unsigned first = positions.front();
  std::optional<CombinerKind> kind = recognizeKind(
      reducer.back().getOperand(first), reducer.getArgument(first),
      reducer.getArgument(first + reducer.getNumArguments() / 2));
  if (positions.size() > 1 || !kind)
    return recognizeSelection(reducer, positions);
  return Combiner{*kind,
                  {first},
                  /*commutative=*/true,
                  !llvm::is_contained({Add, Mul, Xor, LogAddExp}, *kind)};
}

std::optional<SmallVector<Combiner>> pane::recognizeReducer(Region &reducer) {
  SmallVector<Combiner> combiners;
  for (ArrayRef<unsigned> positions : groupPositions(reducer.front())) {
    std::optional<Combiner> combiner =
        recognizeGroup(reducer.front(), positions);
    if (!combiner)
      return std::nullopt;
    combiners.push_back(*combiner);
  }
  return combiners;
}

bool pane::accumulatesInF32(CombinerKind kind, Type type) {
  using enum CombinerKind;
  return llvm::is_contained({Add, Mul, LogAddExp}, kind) && isNarrowFloat(type);
}

std::optional<APInt> pane::getIntegerIdentity(CombinerKind kind,
                                              unsigned width) {
  using enum CombinerKind;
  switch (kind) {
  case Add:
  case Or:
  case Xor:
  case MaxUnsigned:
    return APInt::getZero(width);
  case Mul:
    return APInt(width, 1);
  case And:
  case MinUnsigned:
    return APInt::getAllOnes(width);
  case MinSigned:
    return APInt::getSignedMaxValue(width);
  case MaxSigned:
    return APInt::getSignedMinValue(width);
  default:
    return std::nullopt;
  }
}
