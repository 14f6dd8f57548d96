// Replaces each tuple by its tensors, in depth-first order.

#include "Dialect/StableHLO/Ops.h"
#include "Import/Passes.h"

using namespace mlir;
using namespace mlir::pane;

static SmallVector<Type> flatten(TypeRange types) {
  SmallVector<Type> leaves;
  for (Type type : types) {
    if (auto tuple = dyn_cast<TupleType>(type))
      tuple.getFlattenedTypes(leaves);
    else
      leaves.push_back(type);
  }
  return leaves;
}

static bool hasTuple(TypeRange types) {
  return llvm::any_of(types, llvm::IsaPred<TupleType>);
}

namespace {
/// Visits each op before its users. An old op stays until the end, as the key
/// to the leaves of its results.
class Flattener {
public:
  void run(func::FuncOp function);

private:
  SmallVector<Value> getLeaves(ValueRange values);
  void replace(ValueRange values, ValueRange flat);
  void visit(Operation *op);
  void visit(Block &block);

  DenseMap<Value, SmallVector<Value>> leaves;
  SmallVector<Operation *> oldOps;
  SmallVector<std::pair<Block *, unsigned>> oldArguments;
};
} // namespace

SmallVector<Value> Flattener::getLeaves(ValueRange values) {
  SmallVector<Value> flat;
  for (Value value : values) {
    if (isa<TupleType>(value.getType()))
      flat.append(leaves[value]);
    else
      flat.push_back(value);
  }
  return flat;
}

/// A member may be declared with other `?` sizes than the tensor that it holds.
static Value retype(OpBuilder &builder, Value tensor, Type type) {
  if (tensor.getType() == type)
    return tensor;
  return stablehlo::OptimizationBarrierOp::create(builder, tensor.getLoc(),
                                                  type, tensor)
      .getResult(0);
}

void Flattener::replace(ValueRange values, ValueRange flat) {
  auto next = flat.begin();
  for (Value value : values) {
    OpBuilder builder(value.getContext());
    if (Operation *op = value.getDefiningOp())
      builder.setInsertionPoint(op);
    SmallVector<Value> own;
    for (Type type : flatten(value.getType()))
      own.push_back(retype(builder, *next++, type));
    if (isa<TupleType>(value.getType()))
      leaves[value] = std::move(own);
    else
      value.replaceAllUsesWith(own.front());
  }
}

void Flattener::visit(Block &block) {
  if (hasTuple(block.getArgumentTypes())) {
    unsigned count = block.getNumArguments();
    for (unsigned i : llvm::seq(count))
      for (Type type : flatten(block.getArgument(i).getType()))
        block.addArgument(type, block.getArgument(i).getLoc());
    replace(block.getArguments().take_front(count),
            block.getArguments().drop_front(count));
    oldArguments.push_back({&block, count});
  }
  for (Operation &op : llvm::make_early_inc_range(block))
    visit(&op);
}

void Flattener::visit(Operation *op) {
  for (Region &region : op->getRegions())
    for (Block &block : region)
      visit(block);
  if (!hasTuple(op->getOperandTypes()) && !hasTuple(op->getResultTypes()))
    return;
  SmallVector<Value> operands = getLeaves(op->getOperands());
  oldOps.push_back(op);
  if (isa<stablehlo::TupleOp>(op))
    return replace(op->getResults(), operands);
  if (auto get = dyn_cast<stablehlo::GetTupleElementOp>(op)) {
    auto before = cast<TupleType>(get.getInput().getType())
                      .getTypes()
                      .take_front(get.getIndex());
    return replace(op->getResults(),
                   ValueRange(operands).drop_front(flatten(before).size()));
  }
  Operation *flat = OpBuilder(op).insert(Operation::create(
      op->getLoc(), op->getName(), flatten(op->getResultTypes()), operands,
      op->getRawDictionaryAttrs(), op->getPropertiesStorage(), {},
      op->getNumRegions()));
  for (auto [to, from] : llvm::zip(flat->getRegions(), op->getRegions()))
    to.takeBody(from);
  replace(op->getResults(), flat->getResults());
}

/// Each leaf gets the attributes of its tuple.
static ArrayAttr repeatForLeaves(ArrayAttr attributes, TypeRange types) {
  SmallVector<Attribute> repeated;
  for (auto [dictionary, type] : llvm::zip(attributes, types))
    repeated.append(flatten(type).size(), dictionary);
  return ArrayAttr::get(attributes.getContext(), repeated);
}

void Flattener::run(func::FuncOp function) {
  visit(function);
  for (Operation *op : llvm::reverse(oldOps))
    op->erase();
  for (auto [block, count] : oldArguments)
    block->eraseArguments(0, count);

  FunctionType type = function.getFunctionType();
  if (ArrayAttr attributes = function.getArgAttrsAttr())
    function.setArgAttrsAttr(repeatForLeaves(attributes, type.getInputs()));
  if (ArrayAttr attributes = function.getResAttrsAttr())
    function.setResAttrsAttr(repeatForLeaves(attributes, type.getResults()));
  function.setFunctionType(
      type.clone(flatten(type.getInputs()), flatten(type.getResults())));
}

void pane::flattenTuples(ModuleOp module) {
  for (auto function : module.getOps<func::FuncOp>())
    Flattener().run(function);
}

namespace mlir::pane {
#define GEN_PASS_DEF_FLATTENTUPLES
#include "Import/Passes.h.inc"

namespace {
struct FlattenTuples : impl::FlattenTuplesBase<FlattenTuples> {
  void runOnOperation() override { flattenTuples(getOperation()); }
};
} // namespace
} // namespace mlir::pane
