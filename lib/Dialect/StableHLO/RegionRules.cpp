// Shape rules of reductions, control flow, tuples and calls.

#include "Rules.h"
#include "Utils/Types.h"
#include "Utils/WindowAttributes.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::stablehlo;

static Type getScalarTensor(Type type) {
  return RankedTensorType::get({}, getElementTypeOrSelf(type));
}

static Type getPredicateType(Operation *op) {
  return getScalarTensor(IntegerType::get(op->getContext(), 1));
}

/// What a region returns, with tuples flattened if `flatten`.
static FailureOr<SmallVector<Type>> getReturned(Operation *op, Region &region,
                                                bool flatten = false) {
  Block &block = region.front();
  if (block.empty() || !isa<ReturnOp>(block.back()))
    return op->emitOpError() << "region " << region.getRegionNumber()
                             << " must end in 'stablehlo.return'";
  SmallVector<Type> types;
  for (Type type : block.back().getOperandTypes()) {
    if (auto tuple = dyn_cast<TupleType>(type); tuple && flatten)
      tuple.getFlattenedTypes(types);
    else
      types.push_back(type);
  }
  return types;
}

static LogicalResult verifyRegion(Operation *op, Region &region,
                                  TypeRange arguments, TypeRange results,
                                  bool flatten = false) {
  auto returned = getReturned(op, region, flatten);
  if (failed(returned))
    return failure();
  TypeRange taken = region.getArgumentTypes();
  if (areCompatible(taken, arguments) && areCompatible(*returned, results))
    return success();
  MLIRContext *context = op->getContext();
  return op->emitOpError() << "region " << region.getRegionNumber() << " is a "
                           << FunctionType::get(context, taken, *returned)
                           << ", but must be a "
                           << FunctionType::get(context, arguments, results);
}

static bool isPromotable(Type from, Type to) {
  if (from == to)
    return true;
  if (isUniformQuantized(from) && isUniformQuantized(to))
    return true;
  if (isComplexOfFloats(from) && isComplexOfFloats(to))
    return getElementBytes(from) <= getElementBytes(to);
  return from.isIntOrFloat() && to.isIntOrFloat() && !from.isInteger(1) &&
         from.isInteger() == to.isInteger() &&
         from.getIntOrFloatBitWidth() <= to.getIntOrFloatBitWidth();
}

LogicalResult stablehlo::inferCombined(Operation *op, Region &region,
                                       ValueRange inputs,
                                       ArrayRef<int64_t> shape,
                                       SmallVectorImpl<Type> &types) {
  SmallVector<Type> accumulators;
  for (auto [i, input] : llvm::enumerate(inputs)) {
    if (failed(verifyType(op, "input " + Twine(i), input,
                          typeOf(input).clone(typeOf(inputs[0]).getShape()))))
      return failure();
    Type element = getElementTypeOrSelf(input);
    if (i < region.getNumArguments()) {
      Type wider = getElementTypeOrSelf(region.getArgument(i));
      element = isPromotable(element, wider) ? wider : element;
    }
    accumulators.push_back(getScalarTensor(element));
    types.push_back(RankedTensorType::get(shape, element));
  }
  SmallVector<Type> arguments = accumulators;
  arguments.append(accumulators);
  return verifyRegion(op, region, arguments, accumulators, /*flatten=*/true);
}

static LogicalResult verifyInit(Operation *op, const Twine &name, Value init,
                                Value input) {
  Type element = getElementTypeOrSelf(init);
  if (!isPromotable(getElementTypeOrSelf(input), element))
    element = getElementTypeOrSelf(input);
  return verifyType(op, name, init, getScalarTensor(element));
}

template <typename Op> static LogicalResult verifyInits(Op op) {
  unsigned count = op.getNumResults();
  if (!count || op.getTensors().size() != 2 * count)
    return op.emitOpError()
           << "needs an input and an init for each of its " << count
           << " results, but has " << op.getTensors().size() << " operands";
  for (auto [i, input, init] : llvm::enumerate(op.getInputs(), op.getInits()))
    if (failed(verifyInit(op, "init " + Twine(i), init, input)))
      return failure();
  return success();
}

LogicalResult ReduceOp::inferTypes(SmallVectorImpl<Type> &types) {
  if (failed(verifyInits(*this)))
    return failure();
  RankedTensorType input = typeOf(getOperand(0));
  if (failed(verifyDims(*this, "dimensions", getDimensions(), input.getRank())))
    return failure();
  SmallVector<int64_t> shape;
  for (int64_t d : getOtherDims(input.getRank(), getDimensions()))
    shape.push_back(input.getDimSize(d));
  return inferCombined(*this, getBody(), getInputs(), shape, types);
}

static WindowAttributes getWindowAttributes(Operation *op) {
  auto find = [&](StringRef name) {
    return dyn_cast_or_null<DenseI64ArrayAttr>(
        op->getInherentAttr(name).value_or(nullptr));
  };
  return {find("window_dimensions"), find("window_strides"),
          find("base_dilations"), find("window_dilations"),
          op->getAttrOfType<DenseIntElementsAttr>("padding")};
}

SmallVector<WindowAxis> stablehlo::getWindowAxes(Operation *op) {
  return *getWindowAttributes(op).readAxes(typeOf(op->getOperand(0)).getRank(),
                                           std::nullopt);
}

static FailureOr<SmallVector<int64_t>> countWindows(Operation *op) {
  return getWindowAttributes(op).countWindows(
      typeOf(op->getOperand(0)).getShape(), op->getLoc());
}

LogicalResult ReduceWindowOp::inferTypes(SmallVectorImpl<Type> &types) {
  if (failed(verifyInits(*this)))
    return failure();
  auto shape = countWindows(*this);
  if (failed(shape))
    return failure();
  return inferCombined(*this, getBody(), getInputs(), *shape, types);
}

LogicalResult DynamicReduceWindowOp::inferTypes(SmallVectorImpl<Type> &types) {
  if (failed(verifyInits(*this)))
    return failure();
  RankedTensorType input = typeOf(getOperand(0));
  int64_t rank = input.getRank();
  // An unknown number keeps its default here, and makes its axis a `?`.
  SmallVector<WindowAxis> axes(rank);
  SmallVector<int64_t> unknown;
  auto take = [&](int64_t d, int64_t WindowAxis::*member, int64_t number) {
    if (ShapedType::isStatic(number))
      axes[d].*member = number;
    else
      unknown.push_back(d);
  };
  for (auto [name, member, list] :
       {std::tuple{"window sizes", &WindowAxis::size, getSizes()},
        {"strides", &WindowAxis::stride, getStrides()},
        {"base dilations", &WindowAxis::baseDilation, getBaseDilations()},
        {"window dilations", &WindowAxis::windowDilation,
         getWindowDilations()}}) {
    auto numbers = readKnown(*this, name, list, rank);
    if (failed(numbers))
      return failure();
    for (auto [d, number] : llvm::enumerate(*numbers))
      take(d, member, number);
  }
  auto padding = readKnown(*this, "paddings", getPadding(), {rank, 2});
  if (failed(padding))
    return failure();
  for (auto [i, number] : llvm::enumerate(*padding))
    take(i / 2, i % 2 ? &WindowAxis::high : &WindowAxis::low, number);
  Builder builder(getContext());
  auto shape = WindowAttributes::get(builder, axes)
                   .countWindows(input.getShape(), getLoc());
  if (failed(shape))
    return failure();
  for (int64_t d : unknown)
    (*shape)[d] = ShapedType::kDynamic;
  return inferCombined(*this, getBody(), getInputs(), *shape, types);
}

LogicalResult SelectAndScatterOp::inferTypes(SmallVectorImpl<Type> &types) {
  Type scalar = getScalarTensor(getInput().getType());
  auto shape = countWindows(*this);
  if (failed(shape) ||
      failed(verifyType(*this, "source", getSource(),
                        getSource().getType().clone(*shape))) ||
      failed(verifyInit(*this, "init", getInit(), getSource())) ||
      failed(verifyRegion(*this, getSelect(), {scalar, scalar},
                          getPredicateType(*this))))
    return failure();
  return inferCombined(*this, getScatter(), getSource(),
                       getInput().getType().getShape(), types);
}

LogicalResult MapOp::inferTypes(SmallVectorImpl<Type> &types) {
  if (getInputs().empty())
    return emitOpError() << "needs at least one operand";
  ArrayRef<int64_t> shape = typeOf(getInputs().front()).getShape();
  SmallVector<Type> arguments;
  for (auto [i, input] : llvm::enumerate(getInputs())) {
    if (failed(verifyType(*this, "operand " + Twine(i), input,
                          typeOf(input).clone(shape))))
      return failure();
    arguments.push_back(getScalarTensor(input.getType()));
  }
  types.push_back(getType().clone(shape));
  return verifyRegion(*this, getBody(), arguments, getScalarTensor(getType()));
}

LogicalResult WhileOp::inferTypes(SmallVectorImpl<Type> &types) {
  llvm::append_range(types, getOperandTypes());
  return failure(
      failed(verifyRegion(*this, getCond(), types, getPredicateType(*this))) ||
      failed(verifyRegion(*this, getBody(), types, types)));
}

static LogicalResult inferBranches(Operation *op,
                                   SmallVectorImpl<Type> &types) {
  if (!op->getNumRegions())
    return op->emitOpError() << "needs at least one branch";
  auto returned = getReturned(op, op->getRegion(0));
  if (failed(returned))
    return failure();
  types.append(*returned);
  for (Region &branch : op->getRegions())
    if (failed(verifyRegion(op, branch, {}, types)))
      return failure();
  return success();
}

LogicalResult IfOp::inferTypes(SmallVectorImpl<Type> &types) {
  return inferBranches(*this, types);
}

LogicalResult CaseOp::inferTypes(SmallVectorImpl<Type> &types) {
  return inferBranches(*this, types);
}

LogicalResult OptimizationBarrierOp::inferTypes(SmallVectorImpl<Type> &types) {
  llvm::append_range(types, getOperandTypes());
  return success();
}

LogicalResult TupleOp::inferTypes(SmallVectorImpl<Type> &types) {
  types.push_back(TupleType::get(getContext(), getOperandTypes()));
  return success();
}

LogicalResult GetTupleElementOp::inferTypes(SmallVectorImpl<Type> &types) {
  auto tuple = cast<TupleType>(getInput().getType());
  if (getIndex() >= tuple.size())
    return emitOpError() << "index " << getIndexAttr().getInt()
                         << " is outside a tuple of " << tuple.size();
  types.push_back(tuple.getType(getIndex()));
  return success();
}

LogicalResult CompositeOp::verifySymbolUses(SymbolTableCollection &symbols) {
  auto callee = symbols.lookupNearestSymbolFrom<FunctionOpInterface>(
      *this, getDecompositionAttr());
  auto type =
      FunctionType::get(getContext(), getOperandTypes(), getResultTypes());
  if (!callee || callee.getFunctionType() != type)
    return emitOpError() << "decomposition " << getDecompositionAttr()
                         << " is not a function of type " << type;
  return success();
}

LogicalResult CustomCallOp::inferTypes(SmallVectorImpl<Type> &types) {
  switch (classifyCallTarget(getCallTargetName())) {
  case CallTarget::Unknown:
  case CallTarget::DynamicWindow:
    llvm::append_range(types, getResultTypes());
    return success();
  case CallTarget::Function:
    if (!getNumOperands())
      return emitOpError() << "@" << getCallTargetName() << " takes a tensor";
    types.push_back(getOperand(0).getType());
    return success();
  case CallTarget::Allocation:
    if (auto type = getNumResults() == 1
                        ? dyn_cast<RankedTensorType>(getType(0))
                        : nullptr;
        !type || !type.hasStaticShape())
      return emitOpError("@AllocateBuffer gives one tensor of known sizes");
    types.push_back(getType(0));
    return success();
  case CallTarget::Annotation:
    llvm::append_range(types, getOperandTypes());
    return success();
  case CallTarget::ShapeAssertion:
    if (!getNumOperands() ||
        getOperand(0).getType() != getPredicateType(*this) ||
        !llvm::all_of(getOperandTypes(), [](Type type) {
          return getElementTypeOrSelf(type).isSignlessInteger() &&
                 type == getScalarTensor(type);
        }))
      return emitOpError() << "@shape_assertion takes a boolean and then "
                           << "integers, but has (" << getOperandTypes() << ")";
    return success();
  case CallTarget::Check:
    if (getNumOperands() != 2 || !isa<TensorType>(getOperand(0).getType()))
      return emitOpError() << "@" << getCallTargetName()
                           << " takes two tensors, but has ("
                           << getOperandTypes() << ")";
    // This older check also returns true, where it does not end the run.
    if (getCallTargetName() == "check.eq")
      types.push_back(getPredicateType(*this));
    return verifyType(*this, "the expected value", getOperand(1),
                      getOperand(0).getType());
  }
  llvm_unreachable("every target is handled");
}
