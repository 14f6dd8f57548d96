// Rebuilds a module with small integers stored as bytes, complex numbers as two
// floats and narrow floats as their bits.

#include "Dialect/Kernel/IR/KernelOps.h"
#include "Dialect/Kernel/Transforms/Passes.h"
#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "ExpandReal.h"
#include "Utils/Builders.h"
#include "Utils/Element.h"
#include "Utils/ExactFolds.h"
#include "Utils/ExpandComplex.h"
#include "Utils/NarrowFloats.h"
#include "Utils/ScalarConvert.h"
#include "Utils/Types.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/SaveAndRestore.h"

namespace mlir::pane {
#define GEN_PASS_DEF_LEGALIZESCALARS
#include "Dialect/Kernel/Transforms/Passes.h.inc"
} // namespace mlir::pane

using namespace mlir;
using namespace mlir::pane;

/// The values that stand for one: two for a complex number.
using Parts = SmallVector<Value, 2>;

static SmallVector<Type, 2> legalizeTypes(TypeRange types);

static bool isSmallInteger(Type type) {
  return type.isInteger() && type.getIntOrFloatBitWidth() < 8;
}

static ShapedType legalizeBuffer(ShapedType type) {
  Type element = type.getElementType();
  if (isSmallInteger(element))
    return type.clone(IntegerType::get(type.getContext(), 8));
  Type part = legalizeTypes(element).front();
  if (!isa<ComplexType>(element))
    return type.clone(part);
  SmallVector<int64_t> shape(type.getShape());
  if (shape.empty())
    shape.push_back(1);
  if (ShapedType::isStatic(shape.back()))
    shape.back() *= 2;
  return type.clone(shape, part);
}

static SmallVector<Type, 2> legalizeTypes(TypeRange types) {
  SmallVector<Type, 2> legal;
  for (Type type : types) {
    if (auto buffer = dyn_cast<MemRefType>(type))
      legal.push_back(legalizeBuffer(buffer));
    else if (auto complex = dyn_cast<ComplexType>(type))
      legal.append(2, legalizeTypes(complex.getElementType()).front());
    else if (isNarrowFloat(type))
      legal.push_back(
          IntegerType::get(type.getContext(), 8 * getElementBytes(type)));
    else
      legal.push_back(type);
  }
  return legal;
}

static DenseElementsAttr legalizeConstant(DenseElementsAttr constant) {
  ShapedType type = legalizeBuffer(constant.getType());
  if (type == constant.getType())
    return constant;
  // The data of a single element makes a splat.
  if (constant.isSplat() && !isa<ComplexType>(constant.getElementType()))
    constant = constant.resizeSplat(constant.getType().clone({1}));
  SmallVector<char> data(constant.getNumElements() *
                         ElementLayout(constant.getElementType()).bytes);
  storeConstant(constant, data.data());
  return DenseElementsAttr::getFromRawBuffer(type, data);
}

/// The attributes of arguments or results, once for each part.
static ArrayAttr repeatForParts(ArrayAttr attributes, TypeRange types) {
  if (!attributes)
    return nullptr;
  SmallVector<Attribute> repeated;
  for (auto [attribute, type] : llvm::zip_equal(attributes, types))
    repeated.append(legalizeTypes(type).size(), attribute);
  return ArrayAttr::get(attributes.getContext(), repeated);
}

/// A complex scalar becomes two arguments, which moves those after it.
static void renumberDonors(func::FuncOp function, TypeRange oldArguments) {
  for (unsigned i : llvm::seq(function.getNumArguments()))
    if (auto donor =
            function.getArgAttrOfType<IntegerAttr>(i, kernel::attrs::mayAlias))
      function.setArgAttr(
          i, kernel::attrs::mayAlias,
          IntegerAttr::get(
              donor.getType(),
              legalizeTypes(oldArguments.take_front(donor.getInt())).size()));
}

/// Whether `op` only passes its operands on, whatever their types.
static bool isStructural(Operation *op) {
  return op->hasTrait<OpTrait::IsTerminator>() ||
         isa<scf::ForOp, scf::WhileOp, scf::IfOp, scf::IndexSwitchOp,
             scf::ExecuteRegionOp, func::CallOp, memref::AllocaScopeOp,
             kernel::FoldOp>(op);
}

static bool isLegalizable(Operation *op) {
  SmallVector<Type> types(op->getOperandTypes());
  llvm::append_range(types, op->getResultTypes());
  return op->getNumSuccessors() == 0 && llvm::all_of(types, [&](Type type) {
           auto buffer = dyn_cast<MemRefType>(type);
           if (!buffer)
             return isStructural(op) || legalizeTypes(type).front() == type;
           // Sizes and offsets would need scaling.
           return !isa<ComplexType>(buffer.getElementType()) ||
                  ((buffer.hasStaticShape() || buffer.getRank() == 1) &&
                   buffer.getLayout().isIdentity() &&
                   !isa<OffsetSizeAndStrideOpInterface, memref::DimOp>(op));
         });
}

namespace {
class Legalizer : ScalarBuilder {
public:
  Legalizer(OpBuilder &builder, ArrayRef<Type> native)
      : ScalarBuilder(builder, builder.getUnknownLoc()), native(native) {}

  /// Builds the legal form of `from` in the empty region `to`.
  LogicalResult rebuild(Region &from, Region &to);

private:
  LogicalResult rebuild(Operation *op);
  LogicalResult rebuildAsItIs(Operation *op);
  Operation *createLike(Operation *op, ValueRange operands, TypeRange types);
  std::optional<Parts> rebuildScalarOp(Operation *op);
  Parts rebuildConstant(Type type, Element element);
  Parts rebuildLoad(memref::LoadOp op);
  Parts rebuildStore(memref::StoreOp op);
  SmallVector<Value> getPartIndices(ValueRange indices, Type element, int part);
  Parts rebuildNarrowOp(Operation *op);
  Parts computeWide(Operation *op);
  Value raiseTinyAddend(Value addend, Value product);
  Value decode(Value narrow);

  Parts get(ValueRange values);
  Value getOne(Value value) { return parts[value].front(); }
  void define(ValueRange values, ValueRange legal);
  NarrowFloatCodec getCodec(Value narrow) {
    // Host code does not run on the chip, so it may not use its instructions.
    return {*this, getLoc(), narrow.getType(),
            inKernel ? native : ArrayRef<Type>()};
  }

  ArrayRef<Type> native;
  bool inKernel = false;
  DenseMap<Value, Parts> parts;
  /// The f32 of a narrow result that needed no rounding. A chain of such ops
  /// never goes through the bits.
  DenseMap<Value, Value> exactValues;
};
} // namespace

Parts Legalizer::get(ValueRange values) {
  Parts legal;
  for (Value value : values)
    llvm::append_range(legal, parts[value]);
  return legal;
}

void Legalizer::define(ValueRange values, ValueRange legal) {
  for (Value value : values) {
    size_t count = isa<ComplexType>(value.getType()) ? 2 : 1;
    parts[value] = llvm::to_vector<2>(legal.take_front(count));
    legal = legal.drop_front(count);
  }
}

LogicalResult Legalizer::rebuild(Region &from, Region &to) {
  OpBuilder::InsertionGuard guard(*this);
  llvm::SaveAndRestore scope(
      inKernel, inKernel || isa<kernel::LaunchOp>(from.getParentOp()));
  for (Block &block : from) {
    Block *legal = createBlock(&to, to.end());
    for (BlockArgument argument : block.getArguments())
      for (Type type : legalizeTypes(argument.getType()))
        legal->addArgument(type, argument.getLoc());
    define(block.getArguments(), legal->getArguments());
    for (Operation &op : block)
      if (failed(rebuild(&op)))
        return failure();
  }
  return success();
}

LogicalResult Legalizer::rebuild(Operation *op) {
  setLoc(op->getLoc());
  std::optional<Parts> results = rebuildScalarOp(op);
  if (!results)
    return rebuildAsItIs(op);
  define(op->getResults(), *results);
  return success();
}

Operation *Legalizer::createLike(Operation *op, ValueRange operands,
                                 TypeRange types) {
  return insert(Operation::create(
      getLoc(), op->getName(), types, operands, op->getRawDictionaryAttrs(),
      op->getPropertiesStorage(), {}, op->getNumRegions()));
}

LogicalResult Legalizer::rebuildAsItIs(Operation *op) {
  if (!isLegalizable(op))
    return op->emitOpError("is not part of the kernel form");
  Parts operands = get(op->getOperands());
  if (isa<memref::AllocOp, memref::AllocaOp, memref::ViewOp>(op))
    if (auto type = cast<MemRefType>(op->getResult(0).getType());
        isa<ComplexType>(type.getElementType()) && type.getRank() == 1 &&
        type.isDynamicDim(0))
      operands.back() = Index(*this, operands.back()) * 2;
  Operation *legal =
      createLike(op, operands, legalizeTypes(op->getResultTypes()));
  define(op->getResults(), legal->getResults());
  if (auto function = dyn_cast<func::FuncOp>(legal)) {
    FunctionType type = function.getFunctionType();
    function.setFunctionType(getFunctionType(legalizeTypes(type.getInputs()),
                                             legalizeTypes(type.getResults())));
    function.setArgAttrsAttr(
        repeatForParts(function.getArgAttrsAttr(), type.getInputs()));
    renumberDonors(function, type.getInputs());
    function.setResAttrsAttr(
        repeatForParts(function.getResAttrsAttr(), type.getResults()));
  } else if (auto global = dyn_cast<memref::GlobalOp>(legal)) {
    global.setType(cast<MemRefType>(legalizeBuffer(global.getType())));
    if (auto constant =
            dyn_cast_or_null<DenseElementsAttr>(global.getInitialValueAttr()))
      global.setInitialValueAttr(legalizeConstant(constant));
  }
  for (auto [from, to] : llvm::zip_equal(op->getRegions(), legal->getRegions()))
    if (failed(rebuild(from, to)))
      return failure();
  return success();
}

Parts Legalizer::rebuildConstant(Type type, Element element) {
  Parts results;
  for (Type part : legalizeTypes(type)) {
    auto real = dyn_cast<FloatType>(part);
    results.push_back(
        real ? constant(part, element.asFloat(real.getFloatSemantics()))
             : constant(part, element.bits));
    element = element.getImaginary();
  }
  return results;
}

SmallVector<Value> Legalizer::getPartIndices(ValueRange indices, Type element,
                                             int part) {
  SmallVector<Value> legal(get(indices));
  if (!isa<ComplexType>(element))
    return legal;
  Value index = make<arith::ConstantIndexOp>(part);
  if (!legal.empty())
    index = make<arith::AddIOp>(
        make<arith::MulIOp>(legal.pop_back_val(),
                            make<arith::ConstantIndexOp>(2)),
        index);
  legal.push_back(index);
  return legal;
}

Parts Legalizer::rebuildLoad(memref::LoadOp op) {
  Parts results;
  for (int part : llvm::seq<int>(legalizeTypes(op.getType()).size())) {
    auto load = memref::LoadOp::create(
        *this, getOne(op.getMemRef()),
        getPartIndices(op.getIndices(), op.getType(), part));
    load->setDiscardableAttrs(op->getDiscardableAttrDictionary());
    results.push_back(op.getType().isInteger(1) ? test(IntTest::ne, load, 0)
                      : isSmallInteger(op.getType())
                          ? resize(load, getWidth(op))
                          : load);
  }
  return results;
}

Parts Legalizer::rebuildStore(memref::StoreOp op) {
  Type type = op.getValueToStore().getType();
  for (auto [part, value] : llvm::enumerate(get(op.getValueToStore()))) {
    Value stored = isSmallInteger(type) ? resize(value, 8) : value;
    memref::StoreOp::create(*this, stored, getOne(op.getMemRef()),
                            getPartIndices(op.getIndices(), type, part))
        ->setDiscardableAttrs(op->getDiscardableAttrDictionary());
  }
  return {};
}

std::optional<Parts> Legalizer::rebuildScalarOp(Operation *op) {
  if (auto load = dyn_cast<memref::LoadOp>(op))
    return rebuildLoad(load);
  if (auto store = dyn_cast<memref::StoreOp>(op))
    return rebuildStore(store);
  if (isLegalizable(op))
    return std::nullopt;

  if (isa<complex::CreateOp>(op))
    return get(op->getOperands());
  if (isa<complex::ReOp, complex::ImOp>(op))
    return Parts{get(op->getOperands())[isa<complex::ReOp>(op) ? 0 : 1]};
  if (Attribute value; matchPattern(op, m_Constant(&value)))
    return rebuildConstant(op->getResult(0).getType(),
                           Element::of(value).value_or(Element()));
  if (auto choice = dyn_cast<arith::SelectOp>(op)) {
    Parts results;
    for (auto [a, b] : llvm::zip_equal(get(choice.getTrueValue()),
                                       get(choice.getFalseValue())))
      results.push_back(select(getOne(choice.getCondition()), a, b));
    return results;
  }
  auto truncation = dyn_cast<arith::TruncFOp>(op);
  if (truncation && truncation.getRoundingmode() &&
      truncation.getRoundingmode() != arith::RoundingMode::to_nearest_even)
    return std::nullopt;
  if (isa_and_nonnull<arith::ArithDialect, math::MathDialect>(op->getDialect()))
    return rebuildNarrowOp(op);
  return std::nullopt;
}

Value Legalizer::decode(Value narrow) {
  if (!isNarrowFloat(narrow.getType()))
    return getOne(narrow);
  if (Value exact = exactValues.lookup(narrow))
    return exact;
  return getCodec(narrow).decode(getOne(narrow));
}

Parts Legalizer::rebuildNarrowOp(Operation *op) {
  using namespace arith;
  Value source = op->getOperand(0), result = op->getResult(0);
  Value bits = getOne(source);
  if (isa<BitcastOp>(op) || onlyKeepsRounding(op))
    return {resize(
        bits, legalizeTypes(result.getType()).front().getIntOrFloatBitWidth())};
  if (isa<SIToFPOp, UIToFPOp>(op))
    return {getCodec(result).encodeInteger(bits, isa<UIToFPOp>(op))};
  if (isa<ExtFOp, TruncFOp>(op)) {
    Value wide = decode(source);
    if (isNarrowFloat(result.getType()))
      return {getCodec(result).encode(wide)};
    return {result.getType().isF32() ? wide
                                     : make<ExtFOp>(result.getType(), wide)};
  }

  if (isa<math::IsNormalOp>(op)) {
    APFloat smallest = APFloat::getSmallestNormalized(
        cast<FloatType>(source.getType()).getFloatSemantics());
    Value magnitude = make<math::AbsFOp>(decode(source));
    Value isLarge = test(FloatTest::OGE, magnitude, smallest.convertToDouble());
    return {make<AndIOp>(isLarge, make<math::IsFiniteOp>(magnitude))};
  }
  if (isIrregularFloat(source.getType()))
    return computeWide(op);

  int64_t sign = int64_t{1} << (getWidth(bits) - 1);
  if (isa<NegFOp>(op))
    return {with<XOrIOp>(bits, sign)};
  if (isa<math::AbsFOp>(op))
    return {with<AndIOp>(bits, ~sign)};
  if (isa<math::CopySignOp>(op)) {
    Value magnitude = with<AndIOp>(bits, ~sign);
    return {
        make<OrIOp>(magnitude, with<AndIOp>(getOne(op->getOperand(1)), sign))};
  }
  return computeWide(op);
}

/// A product may lie on a tie, which an addend breaks however small it is. This
/// gives one that breaks it the same way, and that an f64 sum does not lose.
Value Legalizer::raiseTinyAddend(Value addend, Value product) {
  Value least = with<arith::MulFOp>(make<math::AbsFOp>(product), 0x1p-30);
  Value isTiny = test(FloatTest::OLT, make<math::AbsFOp>(addend), least);
  isTiny = make<arith::AndIOp>(isTiny, test(FloatTest::ONE, addend, 0.0));
  isTiny = make<arith::AndIOp>(isTiny, make<math::IsFiniteOp>(product));
  return select(isTiny, make<math::CopySignOp>(least, addend), addend);
}

/// An f32 has twice the precision of each narrow float and two bits more, so
/// rounding a sum, product, quotient or root twice is the same as once.
Parts Legalizer::computeWide(Operation *op) {
  SmallVector<Value> operands = llvm::map_to_vector(
      op->getOperands(), [&](Value operand) { return decode(operand); });
  if (isa<math::FmaOp>(op)) {
    for (Value &operand : operands)
      operand = make<arith::ExtFOp>(getF64Type(), operand);
    Value product = make<arith::MulFOp>(operands[0], operands[1]);
    Value sum =
        make<arith::AddFOp>(product, raiseTinyAddend(operands[2], product));
    return {getCodec(op->getResult(0)).encode(sum)};
  }
  SmallVector<Type> types =
      llvm::map_to_vector(op->getResultTypes(), [&](Type type) {
        return isNarrowFloat(type) ? getF32Type() : type;
      });
  Parts results(createLike(op, operands, types)->getResults());

  bool isExact = isa<arith::MinimumFOp, arith::MaximumFOp, math::ClampFOp>(op);
  for (auto [narrow, result] : llvm::zip_equal(op->getResults(), results)) {
    if (isExact) {
      exactValues[narrow] = result;
      result = getCodec(narrow).encodeExact(result);
    } else if (isNarrowFloat(narrow.getType())) {
      result = getCodec(narrow).encode(result);
    }
  }
  return results;
}

namespace {
struct LegalizeScalarsPass
    : pane::impl::LegalizeScalarsBase<LegalizeScalarsPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    OpBuilder builder(module);
    SmallVector<Type> native(
        sched::getTarget(module).getNative().getAsValueRange<TypeAttr>());
    if (nativeF16)
      native.push_back(builder.getF16Type());
    if (nativeBF16)
      native.push_back(builder.getBF16Type());
    if (nativeF8)
      native.append({builder.getType<Float8E4M3FNType>(),
                     builder.getType<Float8E5M2Type>()});
    expandMisfoldedOps(module);
    expandOpsThatMayLackResult(module);
    OwningOpRef<ModuleOp> legal = module.cloneWithoutRegions();
    if (failed(expandComplexOps(module)) ||
        failed(Legalizer(builder, native)
                   .rebuild(module.getBodyRegion(), legal->getBodyRegion())))
      return signalPassFailure();
    module.getBodyRegion().takeBody(legal->getBodyRegion());
    expandRealOps(module);
    keepCasts(module);
  }
};
} // namespace
