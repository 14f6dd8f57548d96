// Short ways to build index arithmetic, loops and linalg maps.

#include "Utils/Builders.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::pane;

Index::Index(ImplicitLocOpBuilder &b, int64_t constant)
    : b(&b), value(arith::ConstantIndexOp::create(b, constant)) {}

Index::Index(ImplicitLocOpBuilder &b, Size size)
    : b(&b), value(materialize(size)) {}

Size Index::toSize() const {
  std::optional<int64_t> number = getConstantIntValue(value);
  return number ? Size(*number) : Size(value);
}

Value Index::materialize(Operand operand) const {
  return operand.value ? operand.value : Index(*b, operand.constant).value;
}

template <typename Op> Index Index::apply(Operand other) const {
  return {*b, b->createOrFold<Op>(value, materialize(other))};
}

Index Index::operator+(Operand other) const {
  return apply<arith::AddIOp>(other);
}
Index Index::operator-(Operand other) const {
  return apply<arith::SubIOp>(other);
}
Index Index::operator*(Operand other) const {
  return apply<arith::MulIOp>(other);
}
Index Index::operator/(Operand other) const {
  return apply<arith::DivUIOp>(other);
}
Index Index::operator%(Operand other) const {
  return apply<arith::RemUIOp>(other);
}
Index Index::min(Operand other) const { return apply<arith::MinSIOp>(other); }
Index Index::max(Operand other) const { return apply<arith::MaxSIOp>(other); }

Value Index::equals(Operand other) const {
  return b->createOrFold<arith::CmpIOp>(arith::CmpIPredicate::eq, value,
                                        materialize(other));
}
Value Index::isBelow(Operand other) const {
  return b->createOrFold<arith::CmpIOp>(arith::CmpIPredicate::slt, value,
                                        materialize(other));
}
Value Index::isAtLeast(Operand other) const {
  return b->createOrFold<arith::CmpIOp>(arith::CmpIPredicate::sge, value,
                                        materialize(other));
}
Value Index::isWithin(Operand size) const {
  return b->createOrFold<arith::CmpIOp>(arith::CmpIPredicate::ult, value,
                                        materialize(size));
}

Values pane::buildIndices(ImplicitLocOpBuilder &b, ArrayRef<int64_t> numbers) {
  return llvm::map_to_vector(
      numbers, [&](int64_t number) -> Value { return Index(b, number); });
}

Value pane::buildAll(ImplicitLocOpBuilder &b, ValueRange conditions) {
  Value all = arith::ConstantOp::create(b, b.getBoolAttr(true));
  for (Value condition : conditions)
    all = b.createOrFold<arith::AndIOp>(condition, all);
  return all;
}

Values pane::buildSelect(ImplicitLocOpBuilder &b, Value condition,
                         ValueRange first, ValueRange second) {
  Values chosen;
  for (auto [x, y] : llvm::zip_equal(first, second))
    chosen.push_back(b.createOrFold<arith::SelectOp>(condition, x, y));
  return chosen;
}

Values pane::buildIf(ImplicitLocOpBuilder &b, Value condition,
                     function_ref<Values()> then,
                     function_ref<Values()> otherwise) {
  if (APInt known; matchPattern(condition, m_ConstantInt(&known)))
    return known.isOne() ? then() : otherwise();
  return scf::IfOp::create(
             b, condition,
             [&](OpBuilder &, Location) { scf::YieldOp::create(b, then()); },
             [&](OpBuilder &, Location) {
               scf::YieldOp::create(b, otherwise());
             })
      .getResults();
}

void pane::buildEither(ImplicitLocOpBuilder &b, Value condition,
                       function_ref<void()> then,
                       function_ref<void()> otherwise) {
  auto withoutResults = [](function_ref<void()> body) {
    return [body] {
      body();
      return Values();
    };
  };
  buildIf(b, condition, withoutResults(then), withoutResults(otherwise));
}

void pane::buildIf(ImplicitLocOpBuilder &b, Value condition,
                   function_ref<void()> then) {
  if (matchPattern(condition, m_One()))
    return then();
  scf::IfOp::create(b, condition, [&](OpBuilder &, Location) {
    then();
    scf::YieldOp::create(b);
  });
}

Values pane::buildWhen(ImplicitLocOpBuilder &b, ValueRange conditions,
                       function_ref<Values()> then, ValueRange otherwise) {
  return buildIf(b, buildAll(b, conditions), then,
                 [&] { return Values(otherwise); });
}

Values pane::buildSwitch(ImplicitLocOpBuilder &b, unsigned count,
                         function_ref<Value(unsigned)> isBefore,
                         function_ref<Values(unsigned)> branch) {
  // A chain of ifs would nest as deep as there are branches.
  auto bisect = [&](auto &bisect, unsigned begin, unsigned end) -> Values {
    if (begin + 1 == end)
      return branch(begin);
    unsigned middle = (begin + end) / 2;
    return buildIf(
        b, isBefore(middle), [&] { return bisect(bisect, begin, middle); },
        [&] { return bisect(bisect, middle, end); });
  };
  return bisect(bisect, 0, count);
}

Operation *pane::buildFor(ImplicitLocOpBuilder &b, Value begin, Value end,
                          ValueRange inits,
                          function_ref<Values(Index, ValueRange)> body) {
  return scf::ForOp::create(
      b, begin, end, Index(b, 1), inits,
      [&](OpBuilder &, Location, Value i, ValueRange carried) {
        scf::YieldOp::create(b, body(Index(b, i), carried));
      });
}

Operation *pane::buildFor(ImplicitLocOpBuilder &b, Value begin, Value end,
                          function_ref<void(Index)> body) {
  return buildFor(b, begin, end, {}, [&](Index i, ValueRange) {
    body(i);
    return Values();
  });
}

Values pane::buildLoopNest(ImplicitLocOpBuilder &b, const Sizes &shape,
                           ValueRange carried,
                           function_ref<Values(ValueRange, ValueRange)> body) {
  Values position;
  auto nest = [&](auto &nest, ValueRange carried) -> Values {
    if (position.size() == shape.size())
      return body(position, carried);
    auto step = [&](Index at, ValueRange soFar) {
      position.push_back(at);
      return nest(nest, soFar);
    };
    Size size = shape[position.size()];
    if (size == 1)
      return step(Index(b, 0), carried);
    return buildFor(b, Index(b, 0), Index(b, size), carried, step)
        ->getResults();
  };
  return nest(nest, carried);
}

/// `t`, if `high` is t / size and `low` is t % size.
static Value matchSplit(Value high, Value low, Size size) {
  auto quotient = high.getDefiningOp<arith::DivUIOp>();
  auto remainder = low.getDefiningOp<arith::RemUIOp>();
  auto isSize = [&](Value divisor) {
    return size.isStatic() ? getConstantIntValue(divisor) == size.getNumber()
                           : size == divisor;
  };
  if (quotient && remainder && quotient.getLhs() == remainder.getLhs() &&
      isSize(quotient.getRhs()) && isSize(remainder.getRhs()))
    return quotient.getLhs();
  return nullptr;
}

Index pane::linearize(ImplicitLocOpBuilder &b, ValueRange indices,
                      const Sizes &shape) {
  // Rejoining what a reshape has split keeps its accesses contiguous.
  SmallVector<std::pair<Value, Size>> digits;
  for (auto [index, size] : llvm::zip_equal(indices, shape)) {
    if (size == 1)
      continue;
    Value whole =
        digits.empty() ? nullptr : matchSplit(digits.back().first, index, size);
    if (whole)
      digits.back() = {whole, (Index(b, digits.back().second) * size).toSize()};
    else
      digits.emplace_back(index, size);
  }
  Index offset(b, 0);
  for (auto [index, size] : digits)
    offset = Index(b, index) + offset * size;
  return offset;
}

Values pane::delinearize(ImplicitLocOpBuilder &b, Value offset,
                         const Sizes &shape) {
  Values indices(shape.size(), Index(b, 0));
  auto isLong = [](Size size) { return size != 0 && size != 1; };
  auto outermost = llvm::find_if(shape, isLong) - shape.begin();
  Index rest(b, offset);
  for (int64_t d = std::ssize(shape) - 1; d > outermost; --d) {
    if (!isLong(shape[d]))
      continue;
    indices[d] = rest % shape[d];
    rest = rest / shape[d];
  }
  if (outermost < std::ssize(shape))
    indices[outermost] = rest;
  return indices;
}

static Values reshapeStatic(ImplicitLocOpBuilder &b, ValueRange indices,
                            ArrayRef<int64_t> from, ArrayRef<int64_t> to) {
  // Only the dimensions that really split or merge need arithmetic.
  Values reshaped;
  while (!to.empty()) {
    size_t taken = 0, given = 1;
    int64_t fromSize = 1, toSize = to.front();
    while (fromSize != toSize)
      if (fromSize < toSize)
        fromSize *= from[taken++];
      else
        toSize *= to[given++];
    Value offset =
        linearize(b, indices.take_front(taken), from.take_front(taken));
    reshaped.append(delinearize(b, offset, to.take_front(given)));
    indices = indices.drop_front(taken);
    from = from.drop_front(taken);
    to = to.drop_front(given);
  }
  return reshaped;
}

Values pane::reshapeIndices(ImplicitLocOpBuilder &b, ValueRange indices,
                            ArrayRef<Size> from, ArrayRef<Size> to) {
  Sizes fromSizes = from, toSizes = to;
  if (fromSizes.isStatic() && toSizes.isStatic())
    return reshapeStatic(b, indices, fromSizes.getShape(), toSizes.getShape());
  // Equal sizes at either end keep their indices, and 1 needs none.
  for (bool atFront : {true, false}) {
    auto getEnd = [&](auto range) {
      return atFront ? range.front() : range.back();
    };
    auto drop = [&](auto range) {
      return atFront ? range.drop_front() : range.drop_back();
    };
    if (from.empty() || to.empty())
      break;
    bool isEqual = getEnd(from) == getEnd(to);
    if (!isEqual && getEnd(from) == 1)
      return reshapeIndices(b, drop(indices), drop(from), to);
    if (!isEqual && getEnd(to) != 1)
      continue;
    Values rest = isEqual
                      ? reshapeIndices(b, drop(indices), drop(from), drop(to))
                      : reshapeIndices(b, indices, from, drop(to));
    rest.insert(atFront ? rest.begin() : rest.end(),
                isEqual ? getEnd(indices) : Value(Index(b, 0)));
    return rest;
  }
  return delinearize(b, linearize(b, indices, from), to);
}

Size pane::countElements(ImplicitLocOpBuilder &b, const Sizes &shape) {
  if (shape.isStatic())
    return ShapedType::getNumElements(shape.getShape());
  Index count(b, 1);
  for (Size size : shape)
    count = count * size;
  return Value(count);
}

Values pane::buildMap(ImplicitLocOpBuilder &b, const Sizes &shape,
                      function_ref<Values(ValueRange)> body) {
  // The body comes first, because it decides the result types.
  Region region;
  Values elements;
  {
    OpBuilder::InsertionGuard guard(b);
    b.createBlock(&region);
    Values indices;
    for (auto [d, size] : llvm::enumerate(shape))
      indices.push_back(size == 1 ? Value(Index(b, 0))
                                  : linalg::IndexOp::create(b, d));
    elements = body(indices);
    linalg::YieldOp::create(b, elements);
  }
  Values outputs;
  for (Value element : elements) {
    outputs.push_back(tensor::EmptyOp::create(
        b, shape.getShape(), element.getType(), shape.getValues()));
    region.addArgument(element.getType(), b.getLoc());
  }
  auto generic = linalg::GenericOp::create(
      b, ValueRange(outputs).getTypes(), ValueRange(), outputs,
      SmallVector<AffineMap>(outputs.size(),
                             b.getMultiDimIdentityMap(shape.size())),
      SmallVector<utils::IteratorType>(shape.size(),
                                       utils::IteratorType::parallel));
  generic.getRegion().takeBody(region);
  return generic.getResults();
}

Values pane::buildExtracts(ImplicitLocOpBuilder &b, ValueRange tensors,
                           ValueRange indices) {
  return llvm::map_to_vector(tensors, [&](Value tensor) {
    return b.createOrFold<tensor::ExtractOp>(tensor, indices);
  });
}

static Values cloneBody(ImplicitLocOpBuilder &b, Block &block,
                        IRMapping &mapping) {
  for (Operation &op : block.without_terminator())
    b.clone(op, mapping);
  return llvm::map_to_vector(block.back().getOperands(), [&](Value value) {
    return mapping.lookupOrDefault(value);
  });
}

Values pane::inlineCopy(ImplicitLocOpBuilder &b, Block &block,
                        ValueRange arguments) {
  IRMapping mapping;
  mapping.map(block.getArguments(), arguments);
  return cloneBody(b, block, mapping);
}

void pane::moveBody(ImplicitLocOpBuilder &b, Block &block,
                    ValueRange arguments) {
  for (auto [old, argument] : llvm::zip_equal(block.getArguments(), arguments))
    old.replaceAllUsesWith(argument);
  auto &ops = block.getOperations();
  b.getInsertionBlock()->getOperations().splice(
      b.getInsertionPoint(), ops, ops.begin(), std::prev(ops.end()));
}

bool pane::isNotNegative(AffineExpr expr) {
  return !expr.walk([](AffineExpr part) {
                auto constant = dyn_cast<AffineConstantExpr>(part);
                return WalkResult(failure(constant && constant.getValue() < 0));
              })
              .wasInterrupted();
}

/// Unlike upstream's expansion, this folds, and divides without a sign.
static Index expand(ImplicitLocOpBuilder &b, AffineExpr expr,
                    ValueRange indices) {
  using enum AffineExprKind;
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  bool divides = expr.getKind() == FloorDiv || expr.getKind() == Mod;
  if (!binary || expr.getKind() == CeilDiv || (divides && !isNotNegative(expr)))
    return {b, affine::expandAffineExpr(b, b.getLoc(), expr, indices, {})};
  Index x = expand(b, binary.getLHS(), indices);
  Index y = expand(b, binary.getRHS(), indices);
  if (divides)
    return expr.getKind() == Mod ? x % y : x / y;
  return expr.getKind() == Add ? x + y : x * y;
}

Values pane::inlineElement(ImplicitLocOpBuilder &b, linalg::LinalgOp op,
                           ValueRange indices, ValueRange soFar) {
  IRMapping mapping;
  mapping.map(op.getRegionOutputArgs(), soFar);
  for (OpOperand *input : op.getDpsInputOperands()) {
    Value element = input->get();
    if (!op.payloadUsesValueFromOperand(input))
      continue;
    if (isa<TensorType>(element.getType())) {
      Values at;
      for (AffineExpr expr : op.getMatchingIndexingMap(input).getResults())
        at.push_back(expand(b, expr, indices));
      element = b.createOrFold<tensor::ExtractOp>(element, at);
    }
    mapping.map(op.getMatchingBlockArgument(input), element);
  }
  Values elements = cloneBody(b, *op.getBlock(), mapping);
  op.getBlock()->walk([&](linalg::IndexOp index) {
    if (index->getParentOfType<linalg::LinalgOp>() != op)
      return;
    Value copy = mapping.lookup(index.getResult());
    Value replacement = indices[index.getDim()];
    llvm::replace(elements, copy, replacement);
    copy.replaceAllUsesWith(replacement);
    copy.getDefiningOp()->erase();
  });
  return elements;
}

SetVector<Value> pane::getInputs(Operation *op) {
  SetVector<Value> inputs(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), inputs);
  return inputs;
}
