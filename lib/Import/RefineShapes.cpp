// Infers each '?' dimension, forwards from the function's arguments.

#include "Conversion/StableHLOToPane/SizeOperands.h"
#include "Dialect/Pane/PaneOps.h"
#include "Dialect/Pane/Utils/CoreBuilder.h"
#include "Dialect/Pane/Utils/Division.h"
#include "Dialect/StableHLO/Dialects.h"
#include "Import/Passes.h"
#include "Import/Shapes.h"
#include "Utils/WindowAttributes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::pane;

/// Gives `values` the shapes of `types`, where they lack one. A static type
/// that does not fit is left for the verifier to report.
static LogicalResult takeShapes(ValueRange values, TypeRange types) {
  for (auto [value, type] : llvm::zip(values, types)) {
    auto known = dyn_cast<RankedTensorType>(type);
    if (!known || !isDynamicTensor(value.getType()))
      continue;
    known = known.clone(getElementTypeOrSelf(value));
    if (failed(verifyCompatibleShape(known, value.getType())))
      return emitError(value.getLoc())
             << "this is a " << known
             << " for these inputs, but is declared as " << value.getType();
    value.setType(known);
  }
  return success();
}

static LogicalResult takeSizes(Value tensor, ArrayRef<OpFoldResult> sizes) {
  std::optional<SmallVector<int64_t>> shape = getConstantIntValues(sizes);
  if (!shape || !isDynamicTensor(tensor.getType()))
    return success();
  for (int64_t size : *shape)
    if (size < 0)
      return emitError(tensor.getLoc()) << "size " << size << " is negative";
  return takeShapes(
      tensor, RankedTensorType::get(*shape, getElementTypeOrSelf(tensor)));
}

/// The sizes of a tensor whose `?` dimensions are `operands`.
static SmallVector<OpFoldResult> mixSizes(Value tensor, ValueRange operands) {
  return getMixedValues(getTensorType(tensor).getShape(), operands,
                        tensor.getContext());
}

/// Moves the constant ones among a slice's sizes into its attribute.
template <typename Op> static void makeSizesStatic(Op op) {
  if (auto sizes = getConstantIntValues(op.getMixedSizes())) {
    op.getSizesMutable().clear();
    op.setStaticSizes(*sizes);
  }
}

/// Sizes are operands of ops such as tensor.empty only while they are `?`.
template <typename Op>
static LogicalResult refineSized(Op op, MutableOperandRange sizes) {
  if (failed(takeSizes(op, mixSizes(op, sizes.getAsOperandRange()))))
    return failure();
  if (!isDynamicTensor(op.getType()))
    sizes.clear();
  return success();
}

static LogicalResult refineExtractSlice(tensor::ExtractSliceOp op) {
  llvm::SmallBitVector dropped = op.getDroppedDims();
  SmallVector<OpFoldResult> kept;
  for (auto [d, size] : llvm::enumerate(op.getMixedSizes()))
    if (!dropped[d])
      kept.push_back(size);
  makeSizesStatic(op);
  for (auto [d, size, whole] :
       llvm::enumerate(op.getStaticSizes(), op.getSourceType().getShape()))
    if (ShapedType::isStatic(whole) && size > whole)
      return op.emitOpError() << "size " << size << " in dimension " << d
                              << " exceeds the operand's size " << whole;
  return takeSizes(op, kept);
}

static LogicalResult refineExpand(tensor::ExpandShapeOp op) {
  if (failed(takeSizes(op, op.getMixedOutputShape())))
    return failure();
  if (!isDynamicTensor(op.getType())) {
    op.getOutputShapeMutable().clear();
    op.setStaticOutputShape(op.getType().getShape());
  }
  return success();
}

static LogicalResult refinePad(tensor::PadOp op) {
  auto low = getConstantIntValues(op.getMixedLowPad());
  auto high = getConstantIntValues(op.getMixedHighPad());
  if (!low || !high)
    return success();
  SmallVector<int64_t> shape(op.getSourceType().getShape());
  for (auto [size, before, after] : llvm::zip(shape, *low, *high))
    if (llvm::AddOverflow(size, before, size) ||
        llvm::AddOverflow(size, after, size))
      return op.emitOpError() << "gives a size that overflows";
  return takeSizes(op, getAsIndexOpFoldResult(op.getContext(), shape));
}

static LogicalResult refineReshape(tensor::ReshapeOp op) {
  if (auto sizes = op.getShape().getDefiningOp<tensor::FromElementsOp>())
    return takeSizes(op, getAsOpFoldResult(sizes.getElements()));
  DenseIntElementsAttr sizes;
  if (!matchPattern(op.getShape(), m_Constant(&sizes)))
    return success();
  return takeSizes(
      op, llvm::to_vector_of<OpFoldResult>(sizes.getValues<Attribute>()));
}

template <typename Op> static LogicalResult refineByRule(Op op) {
  SmallVector<Type> types;
  if constexpr (std::is_same_v<Op, stablehlo::ShapeRule>) {
    if (failed(op.inferTypes(types)))
      return failure();
  } else if (failed(op.inferReturnTypes(
                 op->getContext(), op->getLoc(), op->getOperands(),
                 op->getRawDictionaryAttrs(), op->getPropertiesStorage(),
                 op->getRegions(), types))) {
    return failure();
  }
  return takeShapes(op->getResults(), types);
}

/// A window for an axis of any size becomes one for the size that it has.
static LogicalResult refineWindow(ReduceWindowOp op) {
  SmallVector<WindowAxis> axes = op.getAxes();
  for (auto [axis, length] : llvm::zip_equal(axes, op.getInputShape())) {
    int64_t size = std::max<int64_t>(length, 1);
    if (axis == WindowAxis::getWhole())
      axis = {.size = size, .high = size - length};
    else if (axis == WindowAxis::getScan(/*isForward=*/true))
      axis = {.size = size, .low = size - 1};
    else if (axis == WindowAxis::getScan(/*isForward=*/false))
      axis = {.size = size, .high = size - 1};
  }
  if (axes != op.getAxes()) {
    Builder builder(op);
    auto window = WindowAttributes::get(builder, axes);
    op.setWindowDimensionsAttr(window.sizes);
    op.setWindowStridesAttr(window.strides);
    op.setPaddingAttr(window.padding);
  }
  return refineByRule(op);
}

static LogicalResult settleCheck(cf::AssertOp check) {
  if (!check->removeDiscardableAttr(shapeCheckAttribute))
    return success();
  if (matchPattern(check.getArg(), m_Zero()))
    return emitError(check.getLoc(), check.getMsg());
  if (matchPattern(check.getArg(), m_One()))
    check.erase();
  return success();
}

static LogicalResult removeCast(tensor::CastOp op) {
  Value source = op.getSource();
  if (failed(verifyCompatibleShape(source.getType(), op.getType())))
    return op.emitOpError()
           << "cannot cast " << source.getType() << " to " << op.getType();
  op.replaceAllUsesWith(source);
  op.erase();
  return success();
}

/// Sizes are often computed from tensor.dim. A division may be folded only once
/// it is guarded, and a read once it is clamped.
static bool isSafeIntegerOp(Operation *op) {
  if (op->getNumResults() != 1 || !op->getResult(0).getType().isIntOrIndex())
    return false;
  if (auto read = dyn_cast<tensor::ExtractOp>(op)) {
    auto indices = getConstantIntValues(getAsOpFoldResult(read.getIndices()));
    return indices &&
           llvm::equal(
               *indices, read.getTensor().getType().getShape(),
               [](uint64_t index, uint64_t size) { return index < size; });
  }
  return isa<tensor::DimOp, tensor::RankOp>(op) ||
         (op->hasTrait<OpTrait::Elementwise>() && !mayTrap(op) &&
          op->getOperand(0).getType().isIntOrIndex());
}

static void fold(Operation *op) {
  OpBuilder builder(op);
  SmallVector<Value> folded;
  if (succeeded(builder.tryFold(op, folded)) && !folded.empty()) {
    op->replaceAllUsesWith(folded);
    op->erase();
  }
}

/// The types that an op without a rule of its own passes on to its results.
static SmallVector<Type> getPassedTypes(Operation *op) {
  using Types = SmallVector<Type>;
  return llvm::TypeSwitch<Operation *, Types>(op)
      .Case(
          [](scf::ForOp loop) { return Types(loop.getInitArgs().getTypes()); })
      .Case([](scf::WhileOp loop) {
        return Types(loop.getConditionOp().getArgs().getTypes());
      })
      .Case<scf::IfOp, scf::IndexSwitchOp, scf::ExecuteRegionOp>([&](auto) {
        return Types(op->getRegion(0).front().back().getOperandTypes());
      })
      .Case([](DestinationStyleOpInterface writer) {
        return Types(writer.getDpsInits().getTypes());
      })
      .Case([](tensor::CollapseShapeOp view) {
        return Types{tensor::CollapseShapeOp::inferCollapsedType(
            view.getSrcType(), view.getReassociationIndices())};
      })
      .Case([](tensor::ConcatOp join) {
        return Types{tensor::ConcatOp::inferResultType(join.getDim(),
                                                       join.getOperandTypes())};
      })
      .Default([&](auto) {
        auto tensors = llvm::make_filter_range(op->getOperandTypes(),
                                               llvm::IsaPred<TensorType>);
        return tensors.empty() ? Types()
                               : Types(op->getNumResults(), *tensors.begin());
      });
}

static LogicalResult refineResults(Operation *op) {
  if (stablehlo::isShapeAssertion(op) &&
      matchPattern(op->getOperand(0).getDefiningOp()->getOperand(0), m_Zero()))
    return emitError(op->getLoc(), stablehlo::formatShapeAssertion(op));
  return llvm::TypeSwitch<Operation *, LogicalResult>(op)
      .Case(refineByRule<stablehlo::ShapeRule>)
      .Case(refineWindow)
      .Case(settleCheck)
      .Case(refineByRule<DynamicSliceOp>)
      .Case<tensor::EmptyOp, tensor::SplatOp>([](auto sized) {
        return refineSized(sized, sized.getDynamicSizesMutable());
      })
      .Case([](tensor::GenerateOp sized) {
        return refineSized(sized, sized.getDynamicExtentsMutable());
      })
      .Case(refineExtractSlice)
      .Case(refineExpand)
      .Case(refinePad)
      .Case(refineReshape)
      .Case(removeCast)
      .Default([](Operation *op) {
        if (auto insert = dyn_cast<tensor::InsertSliceOp>(op))
          makeSizesStatic(insert);
        LogicalResult fits = takeShapes(op->getResults(), getPassedTypes(op));
        if (isSafeIntegerOp(op))
          fold(op);
        return fits;
      });
}

/// Loops pass their last operands on to the last arguments of a region.
static LogicalResult refineEntry(Operation *op, Region &region) {
  ValueRange passed = op->getOperands(), arguments = region.getArguments();
  if (auto loop = dyn_cast<scf::WhileOp>(op); loop && region.getRegionNumber())
    passed = loop.getConditionOp().getArgs();
  size_t count = std::min(passed.size(), arguments.size());
  return takeShapes(arguments.take_back(count),
                    passed.take_back(count).getTypes());
}

static LogicalResult refineBlock(Block &block) {
  for (Operation &op : llvm::make_early_inc_range(block)) {
    for (Value operand : op.getOperands())
      if (failed(requireStaticTensor(operand)))
        return failure();
    for (Region &region : op.getRegions()) {
      if (failed(refineEntry(&op, region)) ||
          (!region.empty() && failed(refineBlock(region.front()))))
        return failure();
    }
    if (failed(refineResults(&op)))
      return failure();
  }
  return success();
}

LogicalResult pane::refineShapes(func::FuncOp function) {
  Block &body = function.front();
  if (failed(stablehlo::scalarizeSizeOperands(function)) ||
      failed(refineBlock(body)))
    return failure();
  TypeRange results = body.getTerminator()->getOperandTypes();
  for (auto [i, result, declared] :
       llvm::enumerate(results, function.getResultTypes()))
    if (failed(verifyCompatibleShape(result, declared)))
      return body.getTerminator()->emitError()
             << "result " << i << " is a " << result << " for these inputs, "
             << "but @" << function.getName() << " returns " << declared;
  function.setFunctionType(
      function.getFunctionType().clone(body.getArgumentTypes(), results));
  return verify(function);
}

static bool hasDynamicValue(func::FuncOp function) {
  return function
      .walk([](Operation *op) {
        return WalkResult(
            failure(llvm::any_of(op->getOperandTypes(), isDynamicTensor) ||
                    llvm::any_of(op->getResultTypes(), isDynamicTensor)));
      })
      .wasInterrupted();
}

namespace mlir::pane {
#define GEN_PASS_DEF_REFINESHAPES
#include "Import/Passes.h.inc"

namespace {
struct RefineShapes : impl::RefineShapesBase<RefineShapes> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (llvm::none_of(function.getArgumentTypes(), isDynamicTensor) &&
          hasDynamicValue(function) && failed(refineShapes(function)))
        return signalPassFailure();
  }
};
} // namespace
} // namespace mlir::pane
