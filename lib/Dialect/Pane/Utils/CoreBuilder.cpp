// Builds the pieces of the core form that the importers share.

#include "Dialect/Pane/Utils/CoreBuilder.h"
#include "Analysis/Aliasing.h"
#include "Dialect/Pane/PaneOps.h"
#include "Reshape.h"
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
  Operation *producer = skipViews(tensor).getDefiningOp();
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

Size CoreBuilder::getSpan(Size size, Size stride) {
  if (stride == 1 || size == 0)
    return size;
  if (size.isStatic() && stride.isStatic())
    return (size.getNumber() - 1) * stride.getNumber() + 1;
  return Value(((Index(*this, size) - 1) * stride + 1).max(0));
}

Value CoreBuilder::empty(const SizedType &type) {
  return typed(make<tensor::EmptyOp>(type.sizes.getShape(),
                                     getStorageType(type.element),
                                     type.sizes.getValues()),
               type.getType());
}

Value CoreBuilder::generic(const SizedType &type, ValueRange inputs,
                           ArrayRef<AffineMap> maps,
                           function_ref<Value(ValueRange)> body) {
  unsigned rank = type.sizes.size();
  SmallVector<AffineMap> allMaps(maps);
  allMaps.push_back(getMultiDimIdentityMap(rank));
  Value output = empty(type.with(getStorageType(type.element)));
  Values stored =
      llvm::map_to_vector(inputs, [&](Value input) { return storage(input); });
  auto op = linalg::GenericOp::create(
      *this, output.getType(), stored, output, allMaps,
      SmallVector<utils::IteratorType>(rank, utils::IteratorType::parallel),
      [&](OpBuilder &, Location, ValueRange elements) {
        linalg::YieldOp::create(*this, body(elements.drop_back()));
      });
  return typed(op.getResult(0), type.getType());
}

Value CoreBuilder::fill(const SizedType &type, Value scalar) {
  if (type.sizes.empty())
    return typed(
        make<tensor::FromElementsOp>(getStorageType(type.getType()), scalar),
        type.getType());
  return generic(type, {}, {}, [&](ValueRange) { return scalar; });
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

static bool isSingle(ArrayRef<int64_t> shape) {
  return countLongAxes(shape) == 0;
}

Values CoreBuilder::generate(const Sizes &sizes, TypeRange types,
                             function_ref<Values(ValueRange)> body) {
  bool isScalar = isSingle(sizes.getShape());
  Values results = isScalar ? body(Values(sizes.size(), Index(*this, 0)))
                            : buildMap(*this, sizes, body);
  for (auto [result, type] : llvm::zip(results, types))
    result = isScalar ? fill(cast<RankedTensorType>(type), result)
                      : typed(result, type);
  return results;
}

Values CoreBuilder::generate(TypeRange types,
                             function_ref<Values(ValueRange)> body) {
  return generate(cast<ShapedType>(types.front()).getShape(), types, body);
}

Value CoreBuilder::generate(const SizedType &type,
                            function_ref<Value(ValueRange)> body) {
  if (type.isAlwaysEmpty())
    return empty(type);
  return generate(type.sizes, type.getType(), [&](ValueRange position) {
    return Values{body(position)};
  })[0];
}

/// The one value of a scalar, of a uniform tensor or of a single element.
static Value readIfUniform(CoreBuilder &b, Value operand) {
  auto type = dyn_cast<RankedTensorType>(operand.getType());
  if (!type)
    return operand;
  if (isSingle(type.getShape()))
    return b.read(operand, Values(type.getRank(), Index(b, 0)));
  return findUniformElement(b, b.getLoc(), operand);
}

Value CoreBuilder::map(RankedTensorType type, ValueRange operands,
                       function_ref<Value(ValueRange)> body) {
  std::optional<Sizes> sizes;
  for (Value operand : operands) {
    if (!isa<TensorType>(operand.getType()) || getShape(operand).empty())
      continue;
    if (sizes)
      requireSameSizes(*sizes, getSizes(operand), "its operands");
    else
      sizes = getSizes(operand);
  }
  SizedType result = sizes ? conform(*sizes, type) : SizedType(type);
  Values scalars, inputs;
  for (Value operand : operands)
    if (!scalars.emplace_back(readIfUniform(*this, operand)))
      inputs.push_back(
          adapt(operand, getTensorType(operand).clone(type.getShape())));
  if (inputs.empty())
    return fill(result, body(scalars));
  SmallVector<AffineMap> maps(inputs.size(),
                              getMultiDimIdentityMap(type.getRank()));
  return generic(result, inputs, maps, [&](ValueRange elements) {
    auto next = elements.begin();
    for (Value &scalar : scalars)
      if (!scalar)
        scalar = *next++;
    return body(scalars);
  });
}

Value CoreBuilder::rearrange(const SizedType &type, Value source,
                             ArrayRef<AffineExpr> from) {
  if (type.isAlwaysEmpty())
    return empty(type);
  if (Value scalar = readIfUniform(*this, source))
    return fill(type, scalar);
  auto map = AffineMap::get(type.sizes.size(), 0, from, getContext());
  return generic(type, source, map,
                 [](ValueRange elements) { return elements[0]; });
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
      return fill({getSizes(tensor), element},
                  buildScalarConvert(*this, getLoc(), scalar, from, element));
  return make<ConvertOp>(type.clone(element), tensor);
}

Value CoreBuilder::reshape(Value tensor, const SizedType &type) {
  Sizes from = getSizes(tensor);
  if (from == type.sizes && tensor.getType() == type.getType())
    return tensor;
  requireEqual(countElements(*this, from), countElements(*this, type.sizes),
               "the operand and the result differ in their number of elements");
  if (type.isAlwaysEmpty() || llvm::is_contained(from, Size(0)))
    return empty(type);
  if (Value scalar = readIfUniform(*this, tensor))
    return fill(type, scalar);
  if (isSingle(type.sizes.getShape()))
    return fill(type, read(tensor, Values(from.size(), Index(*this, 0))));
  return typed(buildReshape(*this, storage(tensor), type.sizes),
               type.getType());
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

/// A slice whose sizes are known only at run time.
static Value sliceByMap(CoreBuilder &b, const SizedType &type, Value tensor,
                        Values starts, ArrayRef<int64_t> strides) {
  for (auto [d, start, size, stride, whole] :
       llvm::enumerate(starts, type.sizes, strides, getSizes(tensor))) {
    b.requireDilatable(size, stride, d);
    Size span = b.getSpan(size, stride);
    b.requireAtMost(span, whole,
                    "the slice exceeds the operand in dimension " + Twine(d));
    start = span == whole || matchPattern(start, m_Zero())
                ? Index(b, 0)
                : Index(b, start).max(0).min(Index(b, whole) - span);
  }
  return b.generate(type, [&](ValueRange position) {
    Values at;
    for (auto [offset, stride, start] : llvm::zip(position, strides, starts))
      at.push_back(Index(b, offset) * stride + start);
    return b.read(tensor, at);
  });
}

Value CoreBuilder::slice(const SizedType &type, Value tensor, ValueRange starts,
                         ArrayRef<int64_t> strides) {
  if (type.sizes == getSizes(tensor) && tensor.getType() == type.getType() &&
      llvm::count(strides, 1) == std::ssize(strides))
    return tensor;
  if (!type.sizes.isStatic())
    return sliceByMap(*this, type, tensor, starts, strides);
  if (type.isAlwaysEmpty())
    return empty(type);
  SmallVector<int64_t> shape = type.sizes.getShape(), extents;
  SmallVector<AffineExpr> from;
  for (auto [d, size, stride] : llvm::enumerate(shape, strides)) {
    extents.push_back((size - 1) * stride + 1);
    from.push_back(getAffineDimExpr(d) * (size == 1 ? 1 : stride));
  }
  tensor = toSliceable(*this, tensor);
  RankedTensorType whole = getTensorType(tensor);
  if (whole.getShape() != ArrayRef(extents))
    tensor =
        make<DynamicSliceOp>(whole.clone(extents), tensor, starts, extents);
  if (shape != extents)
    tensor = rearrange(whole.clone(shape), tensor, from);
  return fromSliceable(*this, tensor, type.getType());
}

Value CoreBuilder::update(Value tensor, Value block, ValueRange starts) {
  if (llvm::is_contained(getShape(block), 0))
    return tensor;
  Value dest = toSliceable(*this, tensor);
  return fromSliceable(
      *this,
      make<DynamicUpdateSliceOp>(dest, toSliceable(*this, block), starts),
      getTensorType(tensor));
}

Value CoreBuilder::concatenate(RankedTensorType type, ValueRange parts,
                               int64_t dim) {
  Sizes sizes = getSizes(parts.front());
  Values offsets;
  Index total(*this, 0);
  for (Value part : parts) {
    Sizes own = getSizes(part);
    offsets.push_back(total);
    total = total + std::exchange(own[dim], sizes[dim]);
    requireSameSizes(sizes, own, "its operands");
  }
  sizes[dim] = total.toSize();
  Value joined = empty(conform(sizes, getStorageType(type)));
  Values starts(type.getRank(), Index(*this, 0));
  for (auto [part, offset] : llvm::zip(parts, offsets)) {
    if (part.getType() == type && getSizes(part)[dim] == sizes[dim])
      return part;
    starts[dim] = offset;
    joined = update(joined, storage(part), starts);
  }
  return typed(joined, type);
}

Value CoreBuilder::spread(const SizedType &type, Value source,
                          ValueRange starts, const Sizes &strides,
                          function_ref<Value(ValueRange)> background) {
  if (llvm::is_contained(getShape(source), 0))
    return generate(type, background);
  constexpr int64_t longestSharedRow = 32;
  Sizes spans = getSizes(source);
  for (auto [span, stride] : llvm::zip_equal(spans, strides))
    span = getSpan(span, stride);
  return generate(type, [&](ValueRange position) {
    Values inside, shifts;
    // A vector that may hold several rows loads whole, and then drops some.
    auto isShared = [&](size_t d) {
      return getPitch(type.sizes.getShape(), d) <= longestSharedRow;
    };
    for (auto [d, span, stride, size] :
         llvm::enumerate(spans, strides, type.sizes)) {
      Index shifted = Index(*this, position[d]) - starts[d];
      bool covers = span.isStatic() && size.isStatic()
                        ? span.getNumber() >= size.getNumber()
                        : span == size;
      if (!matchPattern(starts[d], m_Zero()) || !covers)
        inside.push_back(shifted.isWithin(span));
      if (!isShared(d))
        inside.push_back((shifted % stride).equals(0));
      shifts.push_back(shifted);
    }
    Value other = background(position);
    auto readElement = [&] {
      Values at, isElement;
      for (auto [d, shifted, stride] : llvm::enumerate(shifts, strides)) {
        at.push_back(Index(*this, shifted) / stride);
        if (isShared(d))
          isElement.push_back((Index(*this, shifted) % stride).equals(0));
      }
      Value element = read(source, at);
      return buildSelect(*this, buildAll(*this, isElement), element, other);
    };
    return buildWhen(*this, inside, readElement, other)[0];
  });
}

void pane::replaceByCoreForm(RewriterBase &rewriter, Operation *op,
                             function_ref<Values(CoreBuilder &)> lower) {
  CoreBuilder b(rewriter, op);
  bool allEmpty = llvm::all_of(op->getResultTypes(), [](Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    return tensor && tensor.hasStaticShape() && tensor.getNumElements() == 0;
  });
  // Operands of unknown sizes need checks, and control flow may hold some.
  bool hasChecks = llvm::any_of(op->getOperandTypes(), isDynamicTensor) ||
                   holds<cf::AssertOp>(op);
  Values results;
  if (!allEmpty || !op->getNumResults() || hasChecks)
    results = lower(b);
  else
    for (Value result : op->getResults())
      results.push_back(b.empty(getTensorType(result)));
  for (auto [result, type] : llvm::zip_equal(results, op->getResultTypes()))
    result = b.adapt(result, type);
  rewriter.replaceOp(op, results);
}
