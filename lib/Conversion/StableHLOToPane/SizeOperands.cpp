// Turns the small tensors in which StableHLO computes sizes into scalar code.

#include "Conversion/StableHLOToPane/SizeOperands.h"
#include "Dialect/Pane/Utils/Division.h"
#include "Dialect/StableHLO/Ops.h"
#include "Patterns.h"
#include "Support/Limits.h"
#include "Utils/ScalarConvert.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pane::stablehlo {

bool isShapeAssertion(Operation *op) {
  auto call = dyn_cast<CustomCallOp>(op);
  return call && classifyCallTarget(call.getCallTargetName()) ==
                     CallTarget::ShapeAssertion;
}

std::string formatShapeAssertion(Operation *assertion) {
  auto given = assertion->getAttrOfType<StringAttr>("error_message");
  std::string message = given ? given.str() : "a shape assertion failed";
  auto replace = [&](const std::string &from, const std::string &to) {
    for (size_t at = 0; (at = message.find(from, at)) != std::string::npos;)
      message.replace(at, from.size(), to);
  };
  for (auto [i, operand] :
       llvm::enumerate(assertion->getOperands().drop_front())) {
    std::string slot = "{" + std::to_string(i) + "}";
    auto number = getConstantIntValue(operand.getDefiningOp()->getOperand(0));
    if (!number)
      replace(" (= " + slot + ")", "");
    replace(slot, number ? std::to_string(*number) : "?");
  }
  return message;
}

/// JAX hands sizes to a loop as values that it carries unchanged.
static Value skipLoops(Value value) {
  while (true) {
    auto argument = dyn_cast<BlockArgument>(value);
    auto loop = dyn_cast<WhileOp>(argument ? argument.getOwner()->getParentOp()
                                           : value.getDefiningOp());
    if (!loop)
      return value;
    unsigned i = argument ? argument.getArgNumber()
                          : cast<OpResult>(value).getResultNumber();
    Block &body = loop.getBody().front();
    if (body.getTerminator()->getOperand(i) != body.getArgument(i) ||
        loop.getOperand(i).getType() != value.getType())
      return value;
    value = loop.getOperand(i);
  }
}

/// The longest is a window's padding.
static bool isShortList(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && tensor.hasStaticShape() &&
         tensor.getElementType().isInteger() &&
         tensor.getNumElements() <= 2 * maxRank;
}

static bool computesList(Operation *op) {
  if (!op || op->getNumResults() != 1 ||
      !isShortList(op->getResult(0).getType()))
    return false;
  if (isa<GetDimensionSizeOp>(op))
    return true;
  if (!llvm::all_of(op->getOperandTypes(), isShortList))
    return false;
  if (auto spread = dyn_cast<BroadcastInDimOp>(op))
    return spread.getInput().getType().getNumElements() == 1;
  if (auto join = dyn_cast<ConcatenateOp>(op))
    return join.getDimension() == 0;
  if (auto slice = dyn_cast<SliceOp>(op))
    return slice.getType().getRank() == 1;
  return isa<ConstantOp, ReshapeOp>(op) || op->hasTrait<Pointwise>();
}

static Value toIndex(CoreBuilder &b, Value integer, Type list) {
  if (integer.getType().isIndex())
    return integer;
  if (isUnsigned(list))
    return b.createOrFold<arith::IndexCastUIOp>(b.getIndexType(), integer);
  if (Value index = buildSumOfSizes(b, integer))
    return index;
  return b.createOrFold<arith::IndexCastOp>(b.getIndexType(), integer);
}

namespace {
class Scalarizer {
public:
  LogicalResult run(Operation *root);

private:
  ValueRange getScalars(Value list);
  Values compute(CoreBuilder &b, Operation *op);
  void remember(Value list, function_ref<Values(CoreBuilder &)> build);
  Values getIndices(CoreBuilder &b, Value list);
  void convertSlice(CoreBuilder &b, RealDynamicSliceOp op);
  void convertAssertion(CoreBuilder &b, Operation *op);

  /// An op holds the scalars, so that they follow their folds.
  DenseMap<Value, tensor::FromElementsOp> scalars;
};
} // namespace

void Scalarizer::remember(Value list,
                          function_ref<Values(CoreBuilder &)> build) {
  OpBuilder builder(list.getContext());
  builder.setInsertionPointAfterValue(list);
  CoreBuilder b(builder, list.getLoc());
  // This constant only marks where the new ops begin.
  Operation *first = Value(Index(b, 0)).getDefiningOp();
  Values elements = build(b);
  auto holder = tensor::FromElementsOp::create(
      b, getStorageType(list.getType()), elements);
  for (Operation &op : llvm::make_early_inc_range(
           llvm::make_range(first->getIterator(), holder->getIterator()))) {
    Values folded;
    b.setInsertionPoint(&op);
    if (!mayTrap(&op) && succeeded(b.tryFold(&op, folded)) && !folded.empty()) {
      op.replaceAllUsesWith(folded);
      op.erase();
    }
  }
  scalars[list] = holder;
}

ValueRange Scalarizer::getScalars(Value list) {
  list = skipLoops(list);
  if (!scalars.contains(list))
    remember(list, [&](CoreBuilder &b) {
      Value stored = castToStorage(b, b.getLoc(), list);
      Values elements;
      for (int64_t i : llvm::seq(getTensorType(list).getNumElements()))
        elements.push_back(b.make<tensor::ExtractOp>(
            stored, buildIndices(b, mlir::delinearize(
                                        i, computeStrides(getShape(list))))));
      return elements;
    });
  return scalars[list].getElements();
}

Values Scalarizer::compute(CoreBuilder &b, Operation *op) {
  RankedTensorType type = getTensorType(op->getResult(0));
  Type element = getStorageType(type.getElementType());
  if (auto size = dyn_cast<GetDimensionSizeOp>(op))
    return {b.make<arith::IndexCastOp>(
        element, b.make<tensor::DimOp>(size.getInput(), size.getDimension()))};
  Values elements;
  if (auto constant = dyn_cast<ConstantOp>(op)) {
    for (const APInt &number : constant.getValue().getValues<APInt>())
      elements.push_back(b.constant(element, number));
    return elements;
  }
  if (isa<ReshapeOp, ConcatenateOp>(op)) {
    for (Value part : op->getOperands())
      llvm::append_range(elements, getScalars(part));
    return elements;
  }
  for (int64_t i : llvm::seq(type.getNumElements())) {
    auto slice = dyn_cast<SliceOp>(op);
    int64_t at =
        slice ? slice.getStartIndices()[0] + i * slice.getStrides()[0] : i;
    Values x = llvm::map_to_vector(op->getOperands(), [&](Value list) {
      ValueRange all = getScalars(list);
      return all[all.size() == 1 ? 0 : at];
    });
    Type from = getElementTypeOrSelf(op->getOperands().back());
    if (!op->hasTrait<Pointwise>())
      elements.push_back(x[0]);
    else if (op->getName().stripDialect() == "convert")
      elements.push_back(
          buildScalarConvert(b, b.getLoc(), x[0], from, type.getElementType()));
    else
      elements.push_back(buildElement(b, op, from, x));
  }
  return elements;
}

Values Scalarizer::getIndices(CoreBuilder &b, Value list) {
  return llvm::map_to_vector(getScalars(list), [&](Value integer) {
    return toIndex(b, integer, list.getType());
  });
}

/// The starts may depend on data, if the limits are the starts plus sizes.
void Scalarizer::convertSlice(CoreBuilder &b, RealDynamicSliceOp op) {
  Values strides = getIndices(b, op.getStrides());
  Sizes sizes;
  for (auto [start, limit, stride] : llvm::zip(
           getScalars(op.getStarts()), getScalars(op.getLimits()), strides)) {
    Value length = toIndex(b, b.createOrFold<arith::SubIOp>(limit, start),
                           op.getStarts().getType());
    sizes.push_back(b.createOrFold<arith::CeilDivSIOp>(length, stride));
  }
  auto mix = [](ValueRange values) {
    return llvm::to_vector_of<OpFoldResult>(values);
  };
  auto starts = mix(getIndices(b, op.getStarts()));
  op.replaceAllUsesWith(b.make<tensor::ExtractSliceOp>(
      op.getType(), op.getInput(), starts,
      b.conform(sizes, op.getType()).sizes.getMixed(b.getContext()),
      mix(strides)));
}

void Scalarizer::convertAssertion(CoreBuilder &b, Operation *op) {
  for (OpOperand &operand : op->getOpOperands()) {
    Value scalar = getScalars(operand.get()).front();
    // Later passes learn from an equality of indices.
    if (auto test = scalar.getDefiningOp<arith::CmpIOp>();
        test && test.getPredicate() == arith::CmpIPredicate::eq)
      if (Value x = buildSumOfSizes(b, test.getLhs()))
        if (Value y = buildSumOfSizes(b, test.getRhs()))
          scalar = Index(b, y).equals(x);
    operand.set(
        b.make<tensor::FromElementsOp>(operand.get().getType(), scalar));
  }
}

static MutableArrayRef<OpOperand> getLists(Operation *op) {
  return isShapeAssertion(op) ? op->getOpOperands() : getSizeOperands(op);
}

/// The ops under `root` that compute the lists of `users`, in their order.
static SmallVector<Operation *> findMakers(Operation *root,
                                           ArrayRef<Operation *> users) {
  SetVector<Value> needed;
  for (Operation *user : users)
    for (OpOperand &list : getLists(user))
      needed.insert(skipLoops(list.get()));
  for (size_t i = 0; i < needed.size(); ++i)
    if (Operation *op = needed[i].getDefiningOp();
        computesList(op) && !isa<GetDimensionSizeOp>(op))
      for (Value operand : op->getOperands())
        needed.insert(skipLoops(operand));
  SmallVector<Operation *> makers;
  root->walk([&](Operation *op) {
    if (op->getNumResults() && needed.contains(op->getResult(0)) &&
        computesList(op))
      makers.push_back(op);
  });
  return makers;
}

LogicalResult Scalarizer::run(Operation *root) {
  SmallVector<Operation *> users;
  root->walk([&](Operation *op) {
    if (isShapeAssertion(op) || !getSizeOperands(op).empty())
      users.push_back(op);
  });
  for (Operation *op : findMakers(root, users))
    remember(op->getResult(0), [&](CoreBuilder &b) { return compute(b, op); });

  for (Operation *op : users) {
    OpBuilder builder(op);
    CoreBuilder b(builder, op);
    if (auto slice = dyn_cast<RealDynamicSliceOp>(op))
      convertSlice(b, slice);
    else if (isShapeAssertion(op))
      convertAssertion(b, op);
    else
      for (OpOperand &list : getSizeOperands(op))
        list.set(b.make<tensor::FromElementsOp>(
            getTensorType(list.get()).clone(b.getIndexType()),
            getIndices(b, list.get())));
    // The rule now sees the constants.
    if (failed(verifyShapeRule(op)))
      return failure();
  }
  for (auto [list, holder] : scalars)
    holder.erase();
  for (Operation *op : users)
    if (isa<RealDynamicSliceOp>(op))
      op->erase();
  return success();
}

LogicalResult scalarizeSizeOperands(Operation *root) {
  return Scalarizer().run(root);
}

Sizes readSizes(Value list) {
  Sizes sizes;
  for (Value scalar : list.getDefiningOp()->getOperands()) {
    int64_t known = getConstantIntValue(scalar).value_or(ShapedType::kDynamic);
    sizes.push_back(ShapedType::isStatic(known) ? Size(known) : Size(scalar));
  }
  return sizes;
}

} // namespace mlir::pane::stablehlo
