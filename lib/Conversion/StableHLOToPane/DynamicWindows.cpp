// Converts dynamic_reduce_window: to a static window where one gives the same
// result, and else to loops.

#include "Dialect/StableHLO/Ops.h"
#include "Patterns.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pane::stablehlo {

namespace {
/// A `WindowAxis` whose numbers may be known only at run time.
struct DynamicAxis {
  Size size, stride, baseDilation, windowDilation, low, high;

  bool hasStaticWindow() const {
    return size.isStatic() && stride.isStatic() && baseDilation.isStatic() &&
           windowDilation.isStatic();
  }
  bool isStatic() const {
    return hasStaticWindow() && low.isStatic() && high.isStatic();
  }
  WindowAxis getStatic() const {
    return {size.getNumber(),         stride.getNumber(),
            baseDilation.getNumber(), windowDilation.getNumber(),
            low.getNumber(),          high.getNumber()};
  }
  /// Whether the right sizes would make it an inclusive scan.
  bool mayScan() const {
    return !size.isStatic() && stride == 1 && baseDilation == 1 &&
           windowDilation == 1 && (low == 0) != (high == 0);
  }
};
} // namespace

static SmallVector<DynamicAxis> readAxes(DynamicReduceWindowOp op) {
  Sizes padding = readSizes(op.getPadding());
  SmallVector<DynamicAxis> axes;
  for (auto [d, size, stride, base, gap] :
       llvm::enumerate(readSizes(op.getSizes()), readSizes(op.getStrides()),
                       readSizes(op.getBaseDilations()),
                       readSizes(op.getWindowDilations())))
    axes.push_back(
        {size, stride, base, gap, padding[2 * d], padding[2 * d + 1]});
  return axes;
}

static Values buildWindow(CoreBuilder &b, DynamicReduceWindowOp op,
                          ValueRange inputs, ArrayRef<WindowAxis> axes) {
  return buildWindow(b, op, inputs, op.getInits(), axes,
                     getWindowCounts(inputs.front(), axes));
}

/// Whether to fold init in once more changes no result.
static bool absorbsInit(CoreBuilder &b, DynamicReduceWindowOp op) {
  if (op.getNumResults() != 1 || getElementTypeOrSelf(op.getOperand(0)) !=
                                     getElementTypeOrSelf(op.getResult(0)))
    return false;
  Block &body = op.getBody().front();
  Value result = findUniformElement(b, b.getLoc(), body.back().getOperand(0));
  Operation *combine = result ? result.getDefiningOp() : nullptr;
  if (!combine)
    return false;
  Values taken = llvm::map_to_vector(combine->getOperands(), [](Value scalar) {
    auto read = scalar.getDefiningOp<tensor::ExtractOp>();
    return read ? skipStorageCasts(read.getTensor()) : Value();
  });
  if (!std::is_permutation(taken.begin(), taken.end(), body.args_begin(),
                           body.args_end(), std::equal_to<Value>()))
    return false;
  Value init = b.read(op.getInits().front());
  if (isa<arith::AddIOp, arith::AddFOp>(combine))
    return matchPattern(init, m_Zero()) || matchPattern(init, m_AnyZeroFloat());
  if (isa<arith::MulIOp, arith::MulFOp>(combine))
    return matchPattern(init, m_One()) || matchPattern(init, m_OneFloat());
  return isa<arith::MaximumFOp, arith::MinimumFOp, arith::MaxSIOp,
             arith::MinSIOp, arith::MaxUIOp, arith::MinUIOp, arith::AndIOp,
             arith::OrIOp>(combine);
}

/// A map pads with init, and fuses into the window.
static Values padAndFold(CoreBuilder &b, DynamicReduceWindowOp op,
                         ArrayRef<DynamicAxis> given) {
  Sizes lows, highs, gaps;
  SmallVector<WindowAxis> axes;
  for (DynamicAxis axis : given) {
    bool pads = !axis.isStatic();
    lows.push_back(pads ? std::exchange(axis.low, 0) : 0);
    highs.push_back(pads ? std::exchange(axis.high, 0) : 0);
    gaps.push_back(pads ? std::exchange(axis.baseDilation, 1) : 1);
    axes.push_back(axis.getStatic());
  }
  Value padded = buildPad(b, op.getOperand(0), b.read(op.getInits().front()),
                          lows, highs, gaps);
  return buildWindow(b, op, padded, axes);
}

static Size countWindows(CoreBuilder &b, const DynamicAxis &axis, Size length,
                         size_t dim) {
  if (axis.isStatic())
    return pane::countWindows(axis.getStatic(), length);
  b.require(Index(b, axis.size).min(axis.stride).isAtLeast(1),
            "the window size and the stride in dimension " + Twine(dim) +
                " must be positive");
  Index padded = Index(b, dilate(b, length, axis.baseDilation, dim)) +
                 axis.low + axis.high;
  Index room = padded - dilate(b, axis.size, axis.windowDilation, dim);
  return Value((room + axis.stride).max(0) / axis.stride);
}

static Values foldInLoops(CoreBuilder &b, DynamicReduceWindowOp op,
                          ArrayRef<DynamicAxis> axes, const Sizes &counts,
                          TypeRange types) {
  Sizes taps, spans = getSizes(op.getOperand(0));
  Values inputs, inits;
  for (auto [input, init, type] :
       llvm::zip(op.getInputs(), op.getInits(), types)) {
    b.requireSameSizes(spans, getSizes(input), "its inputs");
    inputs.push_back(b.convert(input, getElementTypeOrSelf(type)));
    inits.push_back(b.read(b.convert(init, getElementTypeOrSelf(type))));
  }
  for (auto [d, axis, span] : llvm::enumerate(axes, spans)) {
    taps.push_back(axis.size);
    span = dilate(b, span, axis.baseDilation, d);
  }
  return b.generate(counts, types, [&](ValueRange window) {
    return buildLoopNest(b, taps, inits, [&](ValueRange tap, ValueRange soFar) {
      Values inside, at;
      for (auto [d, axis] : llvm::enumerate(axes)) {
        Index position = Index(b, window[d]) * axis.stride - axis.low +
                         Index(b, tap[d]) * axis.windowDilation;
        inside.append({position.isWithin(spans[d]),
                       (position % axis.baseDilation).equals(0)});
        at.push_back(position / axis.baseDilation);
      }
      auto fold = [&] {
        Values pairs = soFar;
        for (Value input : inputs)
          pairs.push_back(b.read(input, at));
        return applyRegion(b, op.getBody(), pairs);
      };
      return buildWhen(b, inside, fold, soFar);
    });
  });
}

static Values lowerDynamicWindow(CoreBuilder &b, DynamicReduceWindowOp op) {
  SmallVector<DynamicAxis> axes = readAxes(op);
  Sizes lengths = getSizes(op.getOperand(0));
  // The axes of a static window, if all `conditions` hold.
  SmallVector<WindowAxis> fixed;
  Values conditions;
  for (auto [axis, length] : llvm::zip(axes, lengths)) {
    if (axis.isStatic())
      fixed.push_back(axis.getStatic());
    if (!axis.mayScan() || length.isStatic())
      continue;
    bool isForward = axis.high == 0;
    fixed.push_back(WindowAxis::getScan(isForward));
    Size rest = Value(Index(b, length) + -1);
    for (auto [x, y] : {std::pair{axis.size, length},
                        {isForward ? axis.low : axis.high, rest}})
      if (x != y)
        conditions.push_back(Index(b, x).equals(y));
  }
  bool mayBeFixed = fixed.size() == axes.size();
  if (mayBeFixed && conditions.empty())
    return buildWindow(b, op, op.getInputs(), fixed);
  if (llvm::all_of(axes, std::mem_fn(&DynamicAxis::hasStaticWindow)) &&
      absorbsInit(b, op))
    return padAndFold(b, op, axes);

  Sizes counts;
  for (auto [d, axis, length] : llvm::enumerate(axes, lengths))
    counts.push_back(countWindows(b, axis, length, d));
  auto types = llvm::map_to_vector(op.getResults(), [&](Value result) -> Type {
    return getTensorType(result).clone(counts.getShape());
  });
  if (!mayBeFixed)
    return foldInLoops(b, op, axes, counts, types);

  // JAX spells a size in its own way, so only the run shows that this scans.
  auto branch = scf::IfOp::create(b, types, buildAll(b, conditions),
                                  /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.thenBlock());
  Values scans = buildWindow(b, op, op.getInputs(), fixed);
  scf::YieldOp::create(b, b.generate(counts, types, [&](ValueRange position) {
    return llvm::map_to_vector(
        scans, [&](Value scan) { return b.read(scan, position); });
  }));
  b.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(b, foldInLoops(b, op, axes, counts, types));
  return branch.getResults();
}

void addDynamicWindowPatterns(RewritePatternSet &patterns) {
  addLowering(patterns, lowerDynamicWindow);
}

} // namespace mlir::pane::stablehlo
