// Converts select_and_scatter: a window finds each choice, and sched.scatter
// sends the values there.

#include "Dialect/Pane/PaneOps.h"
#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "Dialect/StableHLO/Ops.h"
#include "Patterns.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::pane::stablehlo {

namespace {

/// The part of the result that is read. JAX pads a pool's input itself, and
/// then slices the padding off the gradient.
struct Crop {
  explicit Crop(SelectAndScatterOp op)
      : sizes(getSizes(op.getInput())), starts(sizes.size()) {
    auto slice =
        op->hasOneUse() ? dyn_cast<SliceOp>(*op->user_begin()) : nullptr;
    isPart = slice && sizes.getValues().empty() &&
             slice.getType().hasStaticShape() &&
             slice.getType().getNumElements() > 0 &&
             llvm::count(slice.getStrides(), 1) == std::ssize(sizes);
    if (isPart) {
      sizes = slice.getType().getShape();
      starts = llvm::to_vector(slice.getStartIndices());
    }
  }

  Sizes sizes;
  SmallVector<int64_t> starts;
  bool isPart;
};

/// Finds where in the crop each window's chosen element is, as sched.scatter
/// takes that.
class Chooser {
public:
  Chooser(CoreBuilder &b, SelectAndScatterOp op, const Crop &crop,
          size_t firstAxis)
      : b(b), op(op), crop(crop), axes(getWindowAxes(op)),
        input(SizedType::of(op.getInput())), firstAxis(firstAxis) {
    Size places =
        countElements(b, ArrayRef<Size>(crop.sizes).drop_front(firstAxis));
    type = b.getIntegerType(llvm::isInt<32>(places.getNumber()) ? 32 : 64);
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

  Value getPlace(ValueRange at) {
    Values within, inside;
    for (auto [index, start, size, whole] :
         llvm::zip_equal(at, crop.starts, crop.sizes, input.sizes)) {
      within.push_back(Index(b, index) - start);
      if (size != whole)
        inside.push_back(Index(b, within.back()).isWithin(size));
    }
    auto getOffset = [&] {
      return Values{b.createOrFold<arith::IndexCastOp>(
          type,
          Value(linearize(b, ArrayRef(within).drop_front(firstAxis),
                          ArrayRef<Size>(crop.sizes).drop_front(firstAxis))))};
    };
    return buildWhen(b, inside, getOffset, b.constant(type, -1))[0];
  }

  Value buildWindow() {
    Value places = b.generate(input.with(type),
                              [&](ValueRange at) { return getPlace(at); });
    const auto &semantics = cast<FloatType>(input.element).getFloatSemantics();
    Values inits = {b.constant(input.element, APFloat::getNaN(semantics)),
                    b.constant(type, -1)};
    auto window = pane::ReduceWindowOp::create(
        b, TypeRange{input.element, type}, ValueRange{op.getInput(), places},
        inits, axes);
    buildScalarRegion<YieldOp>(
        b, window.getReducer(), ValueRange(inits).getTypes(),
        [&](ValueRange pair) {
          return buildSelect(
              b, applyRegion(b, op.getSelect(), {pair[0], pair[2]})[0],
              pair.take_front(2), pair.drop_front(2));
        });
    return window.getResult(1);
  }

  /// Carries whether there is an element yet, that element, and its place.
  Value buildLoops() {
    auto consider = [&](ValueRange window, ValueRange offsets,
                        ValueRange best) {
      Values inside, at;
      for (auto [d, axis] : llvm::enumerate(axes)) {
        Index position =
            Index(b, window[d]) * axis.stride - axis.low + offsets[d];
        at.push_back(position);
        if (axis.low > 0 || axis.high > 0)
          inside.push_back(position.isWithin(input.sizes[d]));
      }
      auto compete = [&] {
        Value next = b.read(op.getInput(), at);
        Value keeps =
            b.both(best[0], applyRegion(b, op.getSelect(), {best[1], next})[0]);
        return buildSelect(b, keeps, best,
                           {buildAll(b, {}), next, getPlace(at)});
      };
      return buildWhen(b, inside, compete, best);
    };
    auto sizes = llvm::map_to_vector(axes, std::mem_fn(&WindowAxis::size));
    return b.generate({getSizes(op.getSource()), type}, [&](ValueRange window) {
      Values none{b.constant(b.getI1Type(), 0),
                  b.zero(getStorageType(input.element)), b.constant(type, -1)};
      return buildLoopNest(b, sizes, none,
                           [&](ValueRange offsets, ValueRange best) {
                             return consider(window, offsets, best);
                           })[2];
    });
  }

  CoreBuilder &b;
  SelectAndScatterOp op;
  const Crop &crop;
  SmallVector<WindowAxis> axes;
  SizedType input;
  size_t firstAxis;
  Type type;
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

  Crop crop(op);
  if (crop.isPart)
    for (auto [axis, start, size, whole] :
         llvm::zip_equal(axes, crop.starts, crop.sizes, type.sizes)) {
      axis.low += start;
      axis.high += whole.getNumber() - start - size.getNumber();
    }
  Value choices = Chooser(b, op, crop, getFirstActiveAxis(axes)).build();
  Type stored = getStorageType(type.element);
  Value source = b.adapt(b.storage(b.convert(op.getSource(), type.element)),
                         getTensorType(choices).clone(stored));
  auto scatter = sched::ScatterOp::create(
      b, source, choices, b.fill({crop.sizes, stored}, init), axes);
  buildScalarRegion<sched::YieldOp>(
      b, scatter.getCombiner(), stored,
      [&](ValueRange pair) { return applyRegion(b, op.getScatter(), pair); });
  // A slice of this update folds to the crop itself.
  Value whole = crop.isPart ? b.update(b.empty(type.with(stored)), scatter,
                                       buildIndices(b, crop.starts))
                            : scatter.getResult();
  return b.typed(whole, type.getType());
}

void addPoolGradientPatterns(RewritePatternSet &patterns) {
  addLowering(patterns, lowerSelectAndScatter);
}

} // namespace mlir::pane::stablehlo
