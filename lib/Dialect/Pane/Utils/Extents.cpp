// Finds the run-time sizes of the core form's tensors.

#include "Dialect/Pane/Utils/Extents.h"
#include "Analysis/Aliasing.h"
#include "Dialect/Pane/PaneOps.h"
#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "TypeChecks.h"
#include "Utils/TypeLimits.h"
#include "Utils/Types.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::pane;

/// A builder right after the last of `values`.
static ImplicitLocOpBuilder buildAfter(ValueRange values) {
  Value last = *llvm::max_element(values, [](Value x, Value y) {
    if (x.getParentBlock() != y.getParentBlock())
      return x.getParentRegion()->isAncestor(y.getParentRegion());
    return y.getDefiningOp() &&
           (!x.getDefiningOp() ||
            x.getDefiningOp()->isBeforeInBlock(y.getDefiningOp()));
  });
  ImplicitLocOpBuilder b(last.getLoc(), last.getContext());
  b.setInsertionPointAfterValue(last);
  return b;
}

Size pane::countWindows(const WindowAxis &axis, Size length) {
  if (length.isStatic())
    return *axis.getResultSize(length.getNumber());
  if (std::optional<int64_t> always = axis.getFixedResultSize())
    return *always;
  ImplicitLocOpBuilder b = buildAfter(length.getValue());
  Index dilated(b, length);
  if (axis.baseDilation > 1)
    dilated = ((dilated - 1) * axis.baseDilation + 1).max(0);
  int64_t excess = axis.low + axis.high - axis.getSpan() + axis.stride;
  Index room = dilated + excess;
  return Value((excess < 0 ? room.max(0) : room) / axis.stride);
}

static Sizes getOwnDims(Value tensor) {
  ImplicitLocOpBuilder b = buildAfter(tensor);
  Values values;
  for (auto [d, size] : llvm::enumerate(getShape(tensor)))
    if (ShapedType::isDynamic(size))
      values.push_back(tensor::DimOp::create(b, tensor, d));
  return {getShape(tensor), values};
}

/// Another tensor with the sizes of `tensor`, which is made earlier, or null.
static Value findModel(Value tensor) {
  if (auto argument = dyn_cast<BlockArgument>(tensor)) {
    Operation *owner = argument.getOwner()->getParentOp();
    if (auto loop = dyn_cast_if_present<scf::WhileOp>(owner);
        loop && argument.getOwner() == loop.getAfterBody())
      return loop.getConditionOp().getArgs()[argument.getArgNumber()];
    auto loop = dyn_cast_if_present<LoopLikeOpInterface>(owner);
    OpOperand *init = loop ? loop.getTiedLoopInit(argument) : nullptr;
    return init ? init->get() : nullptr;
  }
  Operation *op = tensor.getDefiningOp();
  unsigned number = cast<OpResult>(tensor).getResultNumber();
  if (isStorageCast(op))
    return op->getOperand(0);
  return TypeSwitch<Operation *, Value>(op)
      .Case<ConvertOp, tensor::CastOp>([](auto op) { return op.getSource(); })
      .Case([](DynamicUpdateSliceOp update) { return update.getDest(); })
      .Case([](arith::SelectOp select) { return select.getTrueValue(); })
      .Case([&](DestinationStyleOpInterface writer) {
        return writer.getDpsInits()[number];
      })
      .Case([&](scf::ForOp loop) { return loop.getInitArgs()[number]; })
      .Case([&](scf::WhileOp loop) {
        return loop.getConditionOp().getArgs()[number];
      })
      .Case([&](scf::IfOp branch) {
        return branch.thenYield().getOperand(number);
      })
      .Default([](auto) { return nullptr; });
}

static Size multiply(const Sizes &factors) {
  if (factors.isStatic())
    return ShapedType::getNumElements(factors.getShape());
  ImplicitLocOpBuilder b = buildAfter(factors.getValues());
  return countElements(b, factors);
}

Size pane::getNumElements(Value tensor) { return multiply(getSizes(tensor)); }

static Sizes collapse(tensor::CollapseShapeOp view) {
  Sizes parts = getSizes(view.getSrc()), sizes;
  for (const ReassociationIndices &group : view.getReassociationIndices())
    sizes.push_back(
        multiply(ArrayRef<Size>(parts).slice(group.front(), group.size())));
  return sizes;
}

static Sizes computeSizes(Value tensor) {
  ArrayRef<int64_t> shape = getShape(tensor);
  if (!tensor.getDefiningOp())
    return getOwnDims(tensor);
  return TypeSwitch<Operation *, Sizes>(tensor.getDefiningOp())
      .Case([&](tensor::EmptyOp empty) {
        return Sizes(shape, empty.getDynamicSizes());
      })
      .Case([&](tensor::ExtractSliceOp slice) {
        return slice.getDroppedDims().any()
                   ? getOwnDims(tensor)
                   : Sizes(slice.getStaticSizes(), slice.getSizes());
      })
      .Case([](tensor::ExpandShapeOp view) {
        return Sizes(view.getStaticOutputShape(), view.getOutputShape());
      })
      .Case([&](bufferization::ToTensorOp view) {
        auto alloc = view.getBuffer().getDefiningOp<memref::AllocOp>();
        return alloc ? Sizes(shape, alloc.getDynamicSizes())
                     : getOwnDims(tensor);
      })
      .Case(collapse)
      .Case<ReduceWindowOp, sched::WindowOp>([](auto window) {
        Sizes sizes = getSizes(window.getInputs().front());
        for (auto [size, axis] : llvm::zip_equal(sizes, window.getAxes()))
          size = countWindows(axis, size);
        return sizes;
      })
      .Default([&](auto) { return getOwnDims(tensor); });
}

static ImplicitLocOpBuilder buildAtFunctionStart(Value inside) {
  Region *body = inside.getParentRegion();
  while (body->getParentRegion() &&
         !body->getParentOp()->hasTrait<OpTrait::IsIsolatedFromAbove>())
    body = body->getParentRegion();
  return ImplicitLocOpBuilder::atBlockBegin(inside.getLoc(), &body->front());
}

/// A loop or a branch may compute the size of its result inside. This computes
/// it again where `scope` sees it, or gives null if it depends on the inside.
static Value computeOutside(Value size, Region *scope) {
  if (size.getParentRegion()->isAncestor(scope))
    return size;
  if (auto dim = size.getDefiningOp<tensor::DimOp>()) {
    std::optional<int64_t> d = dim.getConstantIndex();
    Value source = dim.getSource();
    if (!d || !isa<RankedTensorType>(source.getType()) || *d < 0 ||
        *d >= std::ssize(getShape(source)))
      return nullptr;
    ImplicitLocOpBuilder b = buildAtFunctionStart(size);
    Value found = Index(b, getSizes(source)[*d]);
    auto own = found.getDefiningOp<tensor::DimOp>();
    if (!own || own.getSource() != source)
      return computeOutside(found, scope);
    return found.getParentRegion()->isAncestor(scope) ? found : nullptr;
  }
  Operation *op = size.getDefiningOp();
  if (!op || !isa<arith::ArithDialect>(op->getDialect()) || !isPure(op))
    return nullptr;
  Values operands;
  for (Value operand : op->getOperands())
    if (!operands.emplace_back(computeOutside(operand, scope)))
      return nullptr;
  ImplicitLocOpBuilder b =
      operands.empty() ? buildAtFunctionStart(size) : buildAfter(operands);
  Operation *copy = b.clone(*op);
  copy->setOperands(operands);
  return copy->getResult(cast<OpResult>(size).getResultNumber());
}

Sizes pane::getSizes(Value tensor) {
  ArrayRef<int64_t> shape = getShape(tensor);
  if (ShapedType::isStaticShape(shape))
    return shape;
  Value origin = tensor;
  for (Value model = findModel(origin);
       model && isa<RankedTensorType>(model.getType());
       model = findModel(origin))
    origin = model;
  Sizes sizes = ShapedType::isStaticShape(getShape(origin))
                    ? Sizes(getShape(origin))
                    : computeSizes(origin);
  // The result has a number exactly where the type has one.
  for (auto [size, declared] : llvm::zip_equal(sizes, shape))
    if (ShapedType::isStatic(declared)) {
      size = declared;
    } else if (size.isStatic()) {
      ImplicitLocOpBuilder b = buildAtFunctionStart(tensor);
      size = Value(Index(b, size));
    } else if (Value seen =
                   computeOutside(size.getValue(), tensor.getParentRegion())) {
      size = seen;
    } else {
      return getOwnDims(tensor);
    }
  return sizes;
}

void pane::resolveDims(Operation *root) {
  SmallVector<tensor::DimOp> dims;
  root->walk([&](tensor::DimOp dim) { dims.push_back(dim); });
  for (tensor::DimOp dim : dims) {
    auto type = dyn_cast<RankedTensorType>(dim.getSource().getType());
    std::optional<int64_t> d = dim.getConstantIndex();
    if (!type || !d || *d < 0 || *d >= type.getRank() ||
        (type.isDynamicDim(*d) && findExtentOps(dim.getResult())))
      continue;
    ImplicitLocOpBuilder b(dim.getLoc(), dim);
    dim.replaceAllUsesWith(Value(Index(b, getSizes(dim.getSource())[*d])));
    dim.erase();
  }
}

static LogicalResult checkTensor(Value tensor) {
  if (failed(requireElementType(tensor)))
    return failure();
  if (!getTensorType(tensor).hasStaticShape() && !findModel(tensor) &&
      !findExtentOps(getSizes(tensor).getValues()))
    return emitUnknownSize(tensor);
  return checkLimits(tensor.getLoc(), tensor.getType());
}

LogicalResult pane::resolveShapes(Operation *root) {
  Values values;
  WalkResult walk = root->walk<WalkOrder::PreOrder>([&](Block *block) {
    if (failed(requireEntryBlock(block)))
      return WalkResult::interrupt();
    llvm::copy_if(block->getArguments(), std::back_inserter(values), isTensor);
    for (Operation &op : *block)
      llvm::copy_if(op.getResults(), std::back_inserter(values), isTensor);
    return WalkResult::advance();
  });
  if (walk.wasInterrupted())
    return failure();
  auto *unranked = llvm::find_if(values, [](Value value) {
    return isa<UnrankedTensorType>(value.getType());
  });
  if (unranked != values.end())
    return checkTensor(*unranked);
  resolveDims(root);
  return success(llvm::all_of(
      values, [](Value value) { return succeeded(checkTensor(value)); }));
}

static bool computesExtent(Operation *op) {
  if (!op || !isa<func::FuncOp>(op->getParentOp()))
    return false;
  if (auto dim = dyn_cast<tensor::DimOp>(op)) {
    auto type = dyn_cast<RankedTensorType>(dim.getSource().getType());
    std::optional<int64_t> d = dim.getConstantIndex();
    return isa<BlockArgument>(dim.getSource()) && type && d && *d >= 0 &&
           *d < type.getRank();
  }
  return isa_and_present<arith::ArithDialect>(op->getDialect()) &&
         llvm::none_of(op->getResultTypes(), llvm::IsaPred<ShapedType>);
}

std::optional<SetVector<Operation *>> pane::findExtentOps(ValueRange values) {
  SetVector<Operation *> found;
  Values pending = values;
  while (!pending.empty()) {
    Operation *op = pending.pop_back_val().getDefiningOp();
    if (!computesExtent(op))
      return std::nullopt;
    if (found.insert(op))
      llvm::append_range(pending,
                         op->getOperands().drop_front(isa<tensor::DimOp>(op)));
  }
  SmallVector<Operation *> ops = found.takeVector();
  llvm::sort(ops,
             [](Operation *x, Operation *y) { return x->isBeforeInBlock(y); });
  return SetVector<Operation *>(ops.begin(), ops.end());
}

Value pane::castToType(ImplicitLocOpBuilder &b, Value tensor, Type type) {
  Type stored = getStorageType(type);
  if (tensor.getType() != type && tensor.getType() != stored)
    tensor =
        tensor::CastOp::create(b, stored, castToStorage(b, b.getLoc(), tensor));
  return castFromStorage(b, b.getLoc(), tensor, type);
}

void pane::replaceWithCasts(ImplicitLocOpBuilder &b, ValueRange old,
                            ValueRange tensors) {
  for (auto [value, tensor] : llvm::zip_equal(old, tensors))
    value.replaceAllUsesWith(castToType(b, tensor, value.getType()));
}
