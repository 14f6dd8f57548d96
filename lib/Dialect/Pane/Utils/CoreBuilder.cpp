// Builds the pieces of the core form that the importers share.

#include "Dialect/Pane/Utils/CoreBuilder.h"
#include "Dialect/Pane/PaneOps.h"
#include "Utils/ScalarConvert.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::pane;

static Value buildScalarConstant(OpBuilder &builder, Location loc, Type type,
                                 Attribute value) {
  if (auto parts = dyn_cast<ArrayAttr>(value))
    return complex::ConstantOp::create(builder, loc, type, parts);
  return arith::ConstantOp::create(builder, loc, cast<TypedAttr>(value));
}

bool pane::isCoreGeneric(Operation *op) {
  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (!generic || !op->getNumResults() || generic.getNumReductionLoops())
    return false;
  return llvm::all_of(op->getOperandTypes(), llvm::IsaPred<RankedTensorType>) &&
         llvm::all_of(generic.getDpsInitsMutable(), [&](OpOperand &output) {
           return output.get().getDefiningOp<tensor::EmptyOp>() &&
                  generic.getMatchingIndexingMap(&output).isIdentity() &&
                  generic.getMatchingBlockArgument(&output).use_empty();
         });
}

Value pane::findUniformElement(OpBuilder &builder, Location loc, Value tensor) {
  Operation *producer = tensor.getDefiningOp();
  while (
      isStorageCast(producer) ||
      isa_and_nonnull<tensor::CollapseShapeOp, tensor::ExpandShapeOp>(producer))
    producer = producer->getOperand(0).getDefiningOp();
  if (!producer || producer->getNumResults() != 1)
    return nullptr;
  if (isa<tensor::FromElementsOp>(producer) && producer->getNumOperands() == 1)
    return producer->getOperand(0);
  if (isCoreGeneric(producer)) {
    Block &body = producer->getRegion(0).front();
    Value yielded = body.getTerminator()->getOperand(0);
    return yielded.getParentBlock() == &body ? nullptr : yielded;
  }
  SplatElementsAttr splat;
  if (!matchPattern(producer, m_Constant(&splat)))
    return nullptr;
  return buildScalarConstant(builder, loc, splat.getElementType(),
                             splat.getSplatValue<Attribute>());
}

Value CoreBuilder::zero(Type storage) {
  if (auto type = dyn_cast<ComplexType>(storage)) {
    Value part = zero(type.getElementType());
    return make<complex::CreateOp>(type, part, part);
  }
  return make<arith::ConstantOp>(getZeroAttr(storage));
}

Value CoreBuilder::storage(Value tensor) {
  // Beside the definition, because scalar code must hold no view.
  OpBuilder::InsertionGuard guard(*this);
  setInsertionPointAfterValue(tensor);
  return castToStorage(*this, getLoc(), tensor);
}

Value CoreBuilder::typed(Value stored, Type type) {
  return castFromStorage(*this, getLoc(), stored, type);
}

Value CoreBuilder::read(Value tensor, ValueRange position) {
  if (Value scalar = findUniformElement(*this, getLoc(), tensor))
    return scalar;
  return make<tensor::ExtractOp>(storage(tensor), position);
}

Value CoreBuilder::empty(RankedTensorType type) {
  return typed(make<tensor::EmptyOp>(type.getShape(),
                                     getStorageType(type.getElementType())),
               type);
}

Values CoreBuilder::generic(TypeRange types, ValueRange inputs,
                            ArrayRef<AffineMap> maps,
                            function_ref<Values(ValueRange)> body) {
  unsigned rank = cast<RankedTensorType>(types.front()).getRank();
  SmallVector<AffineMap> allMaps(maps);
  allMaps.append(types.size(), getMultiDimIdentityMap(rank));
  Values outputs;
  for (Type type : types)
    outputs.push_back(empty(cast<RankedTensorType>(getStorageType(type))));
  Values stored =
      llvm::map_to_vector(inputs, [&](Value input) { return storage(input); });
  auto op = linalg::GenericOp::create(
      *this, ValueRange(outputs).getTypes(), stored, outputs, allMaps,
      SmallVector<utils::IteratorType>(rank, utils::IteratorType::parallel),
      [&](OpBuilder &, Location, ValueRange elements) {
        linalg::YieldOp::create(*this,
                                body(elements.take_front(inputs.size())));
      });
  Values results;
  for (auto [result, type] : llvm::zip(op.getResults(), types))
    results.push_back(typed(result, type));
  return results;
}

Value CoreBuilder::fill(RankedTensorType type, Value scalar) {
  if (type.getRank() == 0)
    return typed(make<tensor::FromElementsOp>(getStorageType(type), scalar),
                 type);
  return generic(type, {}, {}, [&](ValueRange) { return Values{scalar}; })[0];
}

Value CoreBuilder::constantTensor(RankedTensorType type,
                                  DenseElementsAttr elements) {
  Type element = getStorageType(type.getElementType());
  if (elements.getElementType() != element)
    elements = elements.bitcast(element);
  if (elements.isSplat())
    return fill(type, buildScalarConstant(*this, getLoc(), element,
                                          elements.getSplatValue<Attribute>()));
  return typed(make<arith::ConstantOp>(elements), type);
}

Values CoreBuilder::generate(TypeRange types,
                             function_ref<Values(ValueRange)> body) {
  auto first = cast<RankedTensorType>(types.front());
  bool isScalar = first.getNumElements() == 1;
  Values results = isScalar ? body(Values(first.getRank(), Index(*this, 0)))
                            : buildMap(*this, first.getShape(), body);
  for (auto [result, type] : llvm::zip(results, types))
    result = isScalar ? fill(cast<RankedTensorType>(type), result)
                      : typed(result, type);
  return results;
}

Value CoreBuilder::generate(RankedTensorType type,
                            function_ref<Value(ValueRange)> body) {
  return generate(TypeRange(type), [&](ValueRange position) {
    return Values{body(position)};
  })[0];
}

/// The one value of a scalar, of a uniform tensor or of a single element.
static Value readIfUniform(CoreBuilder &b, Value operand) {
  auto type = dyn_cast<RankedTensorType>(operand.getType());
  if (!type)
    return operand;
  if (type.getNumElements() == 1)
    return b.read(operand, Values(type.getRank(), Index(b, 0)));
  return findUniformElement(b, b.getLoc(), operand);
}

Value CoreBuilder::map(RankedTensorType type, ValueRange operands,
                       function_ref<Value(ValueRange)> body) {
  Values scalars, inputs;
  for (Value operand : operands)
    if (!scalars.emplace_back(readIfUniform(*this, operand)))
      inputs.push_back(operand);
  if (inputs.empty())
    return fill(type, body(scalars));
  SmallVector<AffineMap> maps(inputs.size(),
                              getMultiDimIdentityMap(type.getRank()));
  return generic(type, inputs, maps, [&](ValueRange elements) {
    auto next = elements.begin();
    for (Value &scalar : scalars)
      if (!scalar)
        scalar = *next++;
    return Values{body(scalars)};
  })[0];
}

Value CoreBuilder::rearrange(RankedTensorType type, Value source,
                             ArrayRef<AffineExpr> from) {
  if (Value scalar = readIfUniform(*this, source))
    return fill(type, scalar);
  auto map = AffineMap::get(type.getRank(), 0, from, getContext());
  return generic(type, source, map,
                 [](ValueRange elements) { return Values(elements); })[0];
}

Value CoreBuilder::unsignedStart(Value scalar) {
  return getWidth(scalar) < 64 ? resize(scalar, 64)
                               : with<arith::MinUIOp>(scalar, INT64_MAX);
}

Value CoreBuilder::convert(Value tensor, Type element) {
  RankedTensorType type = getTensorType(tensor);
  Type from = type.getElementType();
  if (from == element)
    return tensor;
  if (!isa<quant::UniformQuantizedPerAxisType>(from) &&
      !isa<quant::UniformQuantizedPerAxisType>(element))
    if (Value scalar = readIfUniform(*this, tensor))
      return fill(type.clone(element),
                  buildScalarConvert(*this, getLoc(), scalar, from, element));
  return make<ConvertOp>(type.clone(element), tensor);
}

Value CoreBuilder::reshape(Value tensor, RankedTensorType type) {
  if (tensor.getType() == type)
    return tensor;
  if (Value scalar = readIfUniform(*this, tensor))
    return fill(type, scalar);
  auto view = [&](Value stored, ArrayRef<int64_t> shape) -> Value {
    RankedTensorType from = getTensorType(stored), to = from.clone(shape);
    if (from == to)
      return stored;
    auto groups = getReassociationIndicesForReshape(from, to);
    if (!groups)
      return nullptr;
    return to.getRank() < from.getRank()
               ? make<tensor::CollapseShapeOp>(to, stored, *groups)
               : make<tensor::ExpandShapeOp>(to, stored, *groups);
  };
  Value stored = storage(tensor);
  Value direct = view(stored, type.getShape());
  return typed(direct
                   ? direct
                   : view(view(stored, type.getNumElements()), type.getShape()),
               type);
}

static Value castIndices(CoreBuilder &b, Value tensor, Type element) {
  return b.map(getTensorType(tensor).clone(element), tensor, [&](ValueRange x) {
    return b.make<arith::IndexCastOp>(element, x[0]);
  });
}

/// Pane's ops take no indices, and cut no axis whose scales differ.
static Value toSliceable(CoreBuilder &b, Value tensor) {
  Type element = getTensorType(tensor).getElementType();
  if (element.isIndex())
    return castIndices(b, tensor, b.getI64Type());
  return isa<quant::UniformQuantizedPerAxisType>(element) ? b.storage(tensor)
                                                          : tensor;
}

static Value fromSliceable(CoreBuilder &b, Value tensor,
                           RankedTensorType type) {
  return type.getElementType().isIndex()
             ? castIndices(b, tensor, type.getElementType())
             : b.typed(tensor, type);
}

Value CoreBuilder::slice(RankedTensorType type, Value tensor, ValueRange starts,
                         ArrayRef<int64_t> strides) {
  SmallVector<int64_t> extents;
  SmallVector<AffineExpr> from;
  for (auto [d, size, stride] : llvm::enumerate(type.getShape(), strides)) {
    extents.push_back((size - 1) * stride + 1);
    from.push_back(getAffineDimExpr(d) * (size == 1 ? 1 : stride));
  }
  tensor = toSliceable(*this, tensor);
  RankedTensorType whole = getTensorType(tensor);
  if (whole.getShape() != ArrayRef(extents))
    tensor =
        make<DynamicSliceOp>(whole.clone(extents), tensor, starts, extents);
  if (type.getShape() != ArrayRef(extents))
    tensor = rearrange(whole.clone(type.getShape()), tensor, from);
  return fromSliceable(*this, tensor, type);
}

Value CoreBuilder::update(Value tensor, Value block, ValueRange starts) {
  if (getTensorType(block).getNumElements() == 0)
    return tensor;
  Value dest = toSliceable(*this, tensor);
  return fromSliceable(
      *this,
      make<DynamicUpdateSliceOp>(dest, toSliceable(*this, block), starts),
      getTensorType(tensor));
}

Value CoreBuilder::concatenate(RankedTensorType type, ValueRange parts,
                               int64_t dim) {
  Value joined = empty(cast<RankedTensorType>(getStorageType(type)));
  SmallVector<int64_t> starts(type.getRank());
  for (Value part : parts) {
    if (part.getType() == type)
      return part;
    joined = update(joined, storage(part), buildIndices(*this, starts));
    starts[dim] += getTensorType(part).getDimSize(dim);
  }
  return typed(joined, type);
}

Value CoreBuilder::spread(RankedTensorType type, Value source,
                          ValueRange starts, ArrayRef<int64_t> strides,
                          function_ref<Value(ValueRange)> background) {
  RankedTensorType from = getTensorType(source);
  if (from.getNumElements() == 0)
    return generate(type, background);
  return generate(type, [&](ValueRange position) {
    Values inside, at;
    for (auto [d, stride] : llvm::enumerate(strides)) {
      Index shifted = Index(*this, position[d]) - starts[d];
      int64_t extent = (from.getDimSize(d) - 1) * stride + 1;
      if (!matchPattern(starts[d], m_Zero()) || extent < type.getDimSize(d))
        inside.push_back(shifted.isWithin(extent));
      inside.push_back((shifted % stride).equals(0));
      at.push_back(shifted / stride);
    }
    return buildWhen(
        *this, inside, [&] { return Values{read(source, at)}; },
        background(position))[0];
  });
}

void pane::replaceByCoreForm(RewriterBase &rewriter, Operation *op,
                             function_ref<Values(CoreBuilder &)> lower) {
  CoreBuilder b(rewriter, op->getLoc());
  bool allEmpty = llvm::all_of(op->getResultTypes(), [](Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    return tensor && tensor.getNumElements() == 0;
  });
  // Control flow must run for the checks that it holds.
  if (!allEmpty || !op->getNumResults() || holds<cf::AssertOp>(op))
    return rewriter.replaceOp(op, lower(b));
  rewriter.replaceOp(op, llvm::map_to_vector(op->getResults(), [&](Value v) {
                       return b.empty(getTensorType(v));
                     }));
}
