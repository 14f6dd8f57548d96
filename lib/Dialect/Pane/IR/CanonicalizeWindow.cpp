// Rewrites that simplify windows and count each init exactly once.

#include "Analysis/Reducer.h"
#include "Constants.h"
#include "Dialect/Pane/PaneOps.h"
#include "Utils/ExactFolds.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::pane;

/// Whether combining `init` with any element gives that element. +0 is not the
/// identity of a float sum: it turns -0 into +0.
static bool isIdentity(CombinerKind kind, Value init) {
  using enum CombinerKind;
  if (APFloat real(0.0); matchPattern(init, m_ConstantFloat(&real)))
    return (kind == Add && real.isNegZero()) ||
           (kind == Mul && real.isExactlyValue(1.0)) ||
           (kind == MinFloat && real.isPosInfinity()) ||
           (kind == MaxFloat && real.isNegInfinity());
  APInt integer;
  return matchPattern(init, m_ConstantInt(&integer)) &&
         getIntegerIdentity(kind, integer.getBitWidth()) == integer;
}

/// How the reducer's elements are made from those of input `i`.
static ElementConversion getWidening(ReduceWindowOp op, size_t i) {
  Type element = getElementTypeOrSelf(op.getInputs()[i]);
  Type accumulator = op.getInits()[i].getType();
  return {getStorageType(element) == accumulator ? accumulator : element,
          accumulator};
}

/// window(x) -> x, when each window is its own element and init is the
/// identity.
static LogicalResult foldUnitWindow(ReduceWindowOp op,
                                    PatternRewriter &rewriter) {
  auto isUnit = [](WindowAxis axis) {
    axis.windowDilation = 1;
    return axis == WindowAxis();
  };
  if (!llvm::all_of(op.getAxes(), isUnit) ||
      !llvm::equal(op.getInputs().getTypes(), op.getResultTypes()))
    return failure();
  auto combiners = recognizeReducer(op.getReducer());
  if (!combiners || !llvm::all_of(*combiners, [&](const Combiner &combiner) {
        return isIdentity(combiner.kind,
                          op.getInits()[combiner.positions.front()]);
      }))
    return failure();
  rewriter.replaceOp(op, op.getInputs());
  return success();
}

static Attribute makeAttribute(Element element, Type type) {
  if (auto real = dyn_cast<FloatType>(type))
    return FloatAttr::get(type, element.asFloat(real.getFloatSemantics()));
  return IntegerAttr::get(type,
                          element.asInteger(type.getIntOrFloatBitWidth()));
}

/// Runs a reducer on constants through its ops' own folds.
static FailureOr<SmallVector<Attribute>> evaluate(Block &reducer,
                                                  ArrayRef<Attribute> inputs) {
  DenseMap<Value, Attribute> known;
  for (auto [argument, input] : llvm::zip_equal(reducer.getArguments(), inputs))
    known[argument] = input;
  auto lookUp = [&](Value value) {
    Attribute constant = known.lookup(value);
    if (!constant)
      matchPattern(value, m_Constant(&constant));
    return constant;
  };
  for (Operation &op : reducer) {
    SmallVector<Attribute> operands =
        llvm::map_to_vector(op.getOperands(), lookUp);
    if (!llvm::all_of(operands,
                      llvm::IsaAndPresentPred<IntegerAttr, FloatAttr>))
      break;
    if (isa<YieldOp>(op))
      return operands;
    // A fold may rewrite its op, so it gets a copy.
    OwningOpRef<Operation *> copy = op.clone();
    SmallVector<OpFoldResult> results;
    if (!foldsExactly(&op) || op.getNumRegions() != 0 ||
        failed(copy.get()->fold(operands, results)) || results.empty())
      break;
    for (auto [value, result] : llvm::zip_equal(op.getResults(), results))
      known[value] = isa<Value>(result) ? lookUp(cast<Value>(result))
                                        : cast<Attribute>(result);
  }
  return failure();
}

/// The offset in the input of one tap of a window, unless that is padding or a
/// hole.
static std::optional<int64_t> locateTap(ArrayRef<WindowAxis> axes,
                                        ArrayRef<int64_t> shape,
                                        ArrayRef<int64_t> window,
                                        ArrayRef<int64_t> tap) {
  int64_t offset = 0;
  for (auto [axis, size, w, k] : llvm::zip_equal(axes, shape, window, tap)) {
    int64_t position = w * axis.stride + k * axis.windowDilation - axis.low;
    if (position < 0 || position % axis.baseDilation != 0 ||
        position / axis.baseDilation >= size)
      return std::nullopt;
    offset = offset * size + position / axis.baseDilation;
  }
  return offset;
}

static bool isCheapToFold(ReduceWindowOp op) {
  double taps = 1;
  for (auto [windows, size] :
       llvm::zip_equal(op.getResultShape(), op.getWindowDimensions()))
    taps *= static_cast<double>(windows) * static_cast<double>(size);
  return taps > 0 && taps <= maxFoldedElements &&
         llvm::all_of(op.getInputs().getTypes(), isSmall) &&
         llvm::all_of(op.getResultTypes(), isSmall);
}

/// window(constants) -> constants. A sum or product of narrow floats is left
/// alone, since its region does not show that it accumulates in f32.
static LogicalResult foldConstantWindow(ReduceWindowOp op,
                                        PatternRewriter &rewriter) {
  if (!isCheapToFold(op) || !llvm::all_of(op.getInputs(), getConstant))
    return failure();
  SmallVector<Attribute> inits(op.getInits().size());
  for (auto [init, constant] : llvm::zip_equal(op.getInits(), inits))
    if (!init.getType().isIntOrFloat() ||
        !matchPattern(init, m_Constant(&constant)) || !Element::of(constant))
      return failure();
  for (const Combiner &combiner :
       recognizeReducer(op.getReducer()).value_or(SmallVector<Combiner>()))
    if (accumulatesInF32(combiner.kind,
                         op.getInits()[combiner.positions.front()].getType()))
      return failure();

  SmallVector<std::vector<char>> inputs, results;
  for (auto [input, type] :
       llvm::zip_equal(op.getInputs(), op.getResultTypes())) {
    inputs.push_back(readElements(getConstant(input)));
    results.push_back(makeBuffer(cast<ShapedType>(type)));
  }
  SmallVector<WindowAxis> axes = op.getAxes();
  SmallVector<int64_t> window(axes.size(), 0), tap(axes.size(), 0);
  int64_t resultOffset = 0;
  do {
    SmallVector<Attribute> state = inits;
    do {
      auto offset = locateTap(axes, op.getInputShape(), window, tap);
      if (!offset)
        continue;
      for (auto [i, input] : llvm::enumerate(inputs)) {
        ElementConversion widen = getWidening(op, i);
        Element element = ElementLayout(widen.from).load(input.data(), *offset);
        state.push_back(makeAttribute(widen.apply(element), widen.to));
      }
      auto next = evaluate(op.getReducer().front(), state);
      if (failed(next))
        return failure();
      state = std::move(*next);
    } while (advance(tap, op.getWindowDimensions()));
    for (auto [result, init, value] :
         llvm::zip_equal(results, op.getInits(), state))
      ElementLayout(init.getType())
          .store(result.data(), resultOffset, *Element::of(value));
    ++resultOffset;
  } while (advance(window, op.getResultShape()));

  SmallVector<Value> constants;
  for (auto [type, result] : llvm::zip_equal(op.getResultTypes(), results))
    constants.push_back(buildConstant(rewriter, op.getLoc(), type, result));
  rewriter.replaceOp(op, constants);
  return success();
}

void ReduceWindowOp::getCanonicalizationPatterns(RewritePatternSet &patterns,
                                                 MLIRContext *) {
  for (auto rewrite : {foldUnitWindow, foldConstantWindow})
    patterns.add(rewrite);
}
