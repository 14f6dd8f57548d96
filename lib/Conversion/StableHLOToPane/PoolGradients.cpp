// Converts select_and_scatter: a window finds each choice, and sched.scatter
// sends the values there.

#include "Dialect/Pane/PaneOps.h"
#include "Dialect/Pane/Utils/Starts.h"
#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "Dialect/StableHLO/Ops.h"
#include "Patterns.h"
#include "Support/Limits.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::pane::stablehlo {

namespace {

/// The part of the result that is read. JAX pads a pool's input itself, and
/// then slices the padding off the gradient.
struct Crop {
  static std::optional<Crop> find(SelectAndScatterOp op) {
    std::optional<Crop> crop =
        op->hasOneUse() ? read(*op->user_begin()) : std::nullopt;
    if (!crop || llvm::is_contained(crop->sizes, Size(0)) ||
        crop->slice->getBlock() != op->getBlock())
      return std::nullopt;
    crop->axes = getWindowAxes(op);
    for (auto [axis, start, size, whole] : llvm::zip_equal(
             crop->axes, crop->starts, crop->sizes, getSizes(op.getInput()))) {
      axis.low += start;
      if (size.isStatic() && whole.isStatic())
        axis.high += whole.getNumber() - start - size.getNumber();
      Operation *maker =
          size.isStatic() ? nullptr : size.getValue().getDefiningOp();
      if ((axis == WindowAxis() && size != whole) ||
          (maker && maker->getBlock() == op->getBlock() &&
           op->isBeforeInBlock(maker)))
        return std::nullopt;
    }
    return crop;
  }

  Operation *slice;
  Sizes sizes;
  SmallVector<int64_t> starts;
  /// The windows as seen from the part.
  SmallVector<WindowAxis> axes = {};

private:
  static std::optional<Crop> read(Operation *user) {
    if (auto slice = dyn_cast<SliceOp>(user);
        slice && slice.getType().hasStaticShape() &&
        llvm::count(slice.getStrides(), 1) == slice.getType().getRank())
      return Crop{user, slice.getType().getShape(),
                  llvm::to_vector(slice.getStartIndices())};
    auto slice = dyn_cast<tensor::ExtractSliceOp>(user);
    if (!slice || !slice.hasUnitStride() || slice.getDroppedDims().any())
      return std::nullopt;
    auto starts = getConstantIntValues(slice.getMixedOffsets());
    if (!starts || !llvm::all_of(*starts, llvm::isUInt<maxTensorBytesLog2>))
      return std::nullopt;
    return Crop{user, getSizes(slice), *starts};
  }
};

/// Finds the position that each window chooses, as sched.scatter takes it.
class Chooser {
public:
  Chooser(CoreBuilder &b, SelectAndScatterOp op)
      : b(b), op(op), axes(getWindowAxes(op)),
        input(SizedType::of(op.getInput())),
        sizes(llvm::map_to_vector(axes, std::mem_fn(&WindowAxis::size))) {
    unsigned bits = llvm::Log2_64_Ceil(llvm::product_of(sizes));
    type = b.getIntegerType(llvm::bit_ceil(std::max(bits, 8U)));
  }

  Value build() { return yieldsToAnyAfterNaN() ? buildWindow() : buildLoops(); }

private:
  /// Whether the selection is an ordering of floats. A window may then start
  /// from NaN, which its first element replaces.
  bool yieldsToAnyAfterNaN() {
    auto real = dyn_cast<FloatType>(input.element);
    if (!real || !APFloat::semanticsHasNaN(real.getFloatSemantics()) ||
        input.isAlwaysEmpty())
      return false;
    Block &body = op.getSelect().front();
    Value keeps = findUniformElement(b, b.getLoc(), body.back().getOperand(0));
    auto test = keeps ? keeps.getDefiningOp<arith::CmpFOp>() : nullptr;
    using enum arith::CmpFPredicate;
    return test &&
           llvm::is_contained({OGE, OGT, OLE, OLT}, test.getPredicate()) &&
           llvm::any_of(test->getOperands(), [&](Value operand) {
             auto read = operand.getDefiningOp<tensor::ExtractOp>();
             return read && read.getTensor() == body.getArgument(0);
           });
  }

  /// Numbers positions as a window numbers its own. The number of an element,
  /// less that of a window's start, is so its number in the window, even where
  /// both wrap around.
  Value getNumber(Values at, Type integer) {
    for (auto [index, size] : llvm::zip_equal(at, sizes))
      if (size == 1)
        index = Index(b, 0);
    return b.createOrFold<arith::IndexCastOp>(integer,
                                              Value(linearize(b, at, sizes)));
  }

  Values getStart(Values window) {
    for (auto [index, axis] : llvm::zip_equal(window, axes))
      index = Index(b, index) * axis.stride - axis.low;
    return window;
  }

  Value buildWindow() {
    // Numbers as wide as the elements need no packing in a vector.
    Type wide = b.getIntegerType(
        std::max<int64_t>(type.getWidth(), 8 * getElementBytes(input.element)));
    Value numbers = b.generate(
        input.with(wide), [&](ValueRange at) { return getNumber(at, wide); });
    const auto &semantics = cast<FloatType>(input.element).getFloatSemantics();
    Values inits = {b.constant(input.element, APFloat::getNaN(semantics)),
                    b.zero(wide)};
    auto window = pane::ReduceWindowOp::create(
        b, TypeRange{input.element, wide}, ValueRange{op.getInput(), numbers},
        inits, axes);
    buildScalarRegion<YieldOp>(
        b, window.getReducer(), ValueRange(inits).getTypes(),
        [&](ValueRange pair) {
          return buildSelect(
              b, applyRegion(b, op.getSelect(), {pair[0], pair[2]})[0],
              pair.take_front(2), pair.drop_front(2));
        });
    Value chosen = window.getResult(1);
    return b.generate({getSizes(chosen), type}, [&](ValueRange at) {
      Value within = arith::SubIOp::create(b, b.read(chosen, at),
                                           getNumber(getStart(at), wide));
      return wide == type ? within : arith::TruncIOp::create(b, type, within);
    });
  }

  /// Carries whether there is an element yet, that element, and its number.
  Value buildLoops() {
    auto consider = [&](ValueRange window, ValueRange offsets,
                        ValueRange best) {
      Values inside, at = addOffsets(b, getStart(window), offsets);
      for (auto [index, axis, size] : llvm::zip_equal(at, axes, input.sizes))
        if (axis.low > 0 || axis.high > 0)
          inside.push_back(Index(b, index).isWithin(size));
      auto compete = [&] {
        Value next = b.read(op.getInput(), at);
        Value keeps =
            b.both(best[0], applyRegion(b, op.getSelect(), {best[1], next})[0]);
        return buildSelect(b, keeps, best,
                           {buildAll(b, {}), next, getNumber(offsets, type)});
      };
      return buildWhen(b, inside, compete, best);
    };
    return b.generate({getSizes(op.getSource()), type}, [&](ValueRange window) {
      Values none{b.constant(b.getI1Type(), 0),
                  b.zero(getStorageType(input.element)), b.zero(type)};
      return buildLoopNest(b, sizes, none,
                           [&](ValueRange offsets, ValueRange best) {
                             return consider(window, offsets, best);
                           })[2];
    });
  }

  CoreBuilder &b;
  SelectAndScatterOp op;
  SmallVector<WindowAxis> axes;
  SizedType input;
  SmallVector<int64_t> sizes;
  IntegerType type;
};

} // namespace

static Value lowerSelectAndScatter(CoreBuilder &b, SelectAndScatterOp op) {
  SizedType type(getSizes(op.getInput()), op.getType().getElementType());
  SmallVector<WindowAxis> axes = getWindowAxes(op);
  Sizes windows = getSizes(op.getSource());
  b.requireSameSizes(windows, getWindowCounts(op.getInput(), axes),
                     "the source and the windows");
  Value init = b.read(b.convert(op.getInit(), type.element));
  if (llvm::is_contained(windows, Size(0)) || type.isAlwaysEmpty())
    return b.fill(type, init);

  std::optional<Crop> crop = Crop::find(op);
  Value choices = Chooser(b, op).build();
  Type stored = getStorageType(type.element);
  Value source = b.adapt(b.storage(b.convert(op.getSource(), type.element)),
                         getTensorType(choices).clone(stored));
  auto scatter = sched::ScatterOp::create(
      b, source, choices,
      b.fill({crop ? crop->sizes : type.sizes, stored}, init),
      crop ? crop->axes : axes);
  buildScalarRegion<sched::YieldOp>(
      b, scatter.getCombiner(), stored,
      [&](ValueRange pair) { return applyRegion(b, op.getScatter(), pair); });
  if (!crop)
    return b.typed(scatter, type.getType());
  // The slice stays only for the sake of its checks.
  Value part = crop->slice->getResult(0);
  part.replaceAllUsesWith(castToType(b, scatter, part.getType()));
  return b.empty(type);
}

void addPoolGradientPatterns(RewritePatternSet &patterns) {
  addLowering(patterns, lowerSelectAndScatter);
}

} // namespace mlir::pane::stablehlo
