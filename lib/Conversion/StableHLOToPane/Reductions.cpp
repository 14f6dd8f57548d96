// Converts reduce, reduce_window and select_and_scatter.

#include "Dialect/Pane/PaneOps.h"
#include "Dialect/StableHLO/Ops.h"
#include "Patterns.h"
#include "mlir/IR/TypeUtilities.h"

namespace mlir::pane::stablehlo {

Values applyRegion(CoreBuilder &b, Region &region, ValueRange scalars) {
  Values tensors;
  for (auto [argument, scalar] : llvm::zip(region.getArguments(), scalars))
    tensors.push_back(b.fill(getTensorType(argument), scalar));
  return llvm::map_to_vector(inlineCopy(b, region.front(), tensors),
                             [&](Value tensor) { return b.read(tensor); });
}

Values buildWindow(CoreBuilder &b, Operation *op, ValueRange tensors,
                   ValueRange initTensors, ArrayRef<WindowAxis> axes,
                   const Sizes &sizes) {
  SmallVector<Type> elements;
  Values inputs, inits, results;
  for (auto [input, init, result] :
       llvm::zip(tensors, initTensors, op->getResults())) {
    Type element = elements.emplace_back(getElementTypeOrSelf(result));
    inits.push_back(b.read(b.convert(init, element)));
    // The window widens by itself, but knows nothing of scales.
    inputs.push_back(isUniformQuantized(element) ? b.convert(input, element)
                                                 : input);
  }
  ArrayRef<int64_t> shape = getShape(inputs.front());
  for (Value &input : llvm::drop_begin(inputs)) {
    b.requireSameSizes(getSizes(inputs.front()), getSizes(input), "its inputs");
    input = b.adapt(input, getTensorType(input).clone(shape));
  }
  if (llvm::is_contained(shape, 0)) {
    for (auto [element, init] : llvm::zip(elements, inits))
      results.push_back(b.fill({sizes, element}, init));
    return results;
  }
  auto window = pane::ReduceWindowOp::create(b, elements, inputs, inits, axes);
  {
    OpBuilder::InsertionGuard guard(b);
    Region &body = op->getRegion(0);
    Block *reducer = b.createBlock(&window.getReducer());
    for (BlockArgument argument : body.getArguments())
      reducer->addArgument(getStorageType(getElementTypeOrSelf(argument)),
                           argument.getLoc());
    YieldOp::create(b, b.getLoc(),
                    applyRegion(b, body, reducer->getArguments()));
  }
  for (auto [folded, element] : llvm::zip(window.getResults(), elements))
    results.push_back(sizes.size() == axes.size()
                          ? folded
                          : b.reshape(folded, {sizes, element}));
  return results;
}

Sizes getWindowCounts(Value input, ArrayRef<WindowAxis> axes) {
  Sizes sizes = getSizes(input);
  for (auto [size, axis] : llvm::zip_equal(sizes, axes))
    size = countWindows(axis, size);
  return sizes;
}

static Values lowerReduceWindow(CoreBuilder &b, ReduceWindowOp op) {
  SmallVector<WindowAxis> axes = getWindowAxes(op);
  return buildWindow(b, op, op.getInputs(), op.getInits(), axes,
                     getWindowCounts(op.getOperand(0), axes));
}

static Values lowerReduce(CoreBuilder &b, ReduceOp op) {
  Sizes input = getSizes(op.getOperand(0)), kept;
  SmallVector<WindowAxis> axes(input.size());
  for (auto [d, axis, size] : llvm::enumerate(axes, input))
    if (!llvm::is_contained(op.getDimensions(), d))
      kept.push_back(size);
    else
      axis = size.isStatic() ? WindowAxis{size.getNumber()}
                             : WindowAxis::getWhole();
  return buildWindow(b, op, op.getInputs(), op.getInits(), axes, kept);
}

/// The row-major number of `offsets` within a window.
static Value numberOffsets(CoreBuilder &b, Type type, ArrayRef<WindowAxis> axes,
                           ValueRange offsets) {
  Index number(b, 0);
  for (auto [axis, offset] : llvm::zip(axes, offsets))
    number = number * axis.size + offset;
  return b.make<arith::IndexCastOp>(type, number);
}

/// For each window, the number of the element that it selects, or -1 if it
/// holds only padding.
static Value chooseInWindows(CoreBuilder &b, SelectAndScatterOp op,
                             ArrayRef<WindowAxis> axes) {
  SizedType input = SizedType::of(op.getInput());
  uint64_t count = 1;
  SmallVector<int64_t> sizes;
  for (const WindowAxis &axis : axes)
    count = llvm::SaturatingMultiply<uint64_t>(count,
                                               sizes.emplace_back(axis.size));
  Type choice = b.getIntegerType(count <= INT32_MAX ? 32 : 64);

  auto consider = [&](ValueRange window, ValueRange offsets, ValueRange best) {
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
      Value keeps = b.both(b.test(CoreBuilder::IntTest::sge, best[0], 0),
                           applyRegion(b, op.getSelect(), {best[1], next})[0]);
      return Values{
          b.select(keeps, best[0], numberOffsets(b, choice, axes, offsets)),
          b.select(keeps, best[1], next)};
    };
    return buildWhen(b, inside, compete, best);
  };
  return b.generate({getSizes(op.getSource()), choice}, [&](ValueRange window) {
    Values none{b.constant(choice, -1), b.zero(getStorageType(input.element))};
    return buildLoopNest(b, sizes, none,
                         [&](ValueRange offsets, ValueRange best) {
                           return consider(window, offsets, best);
                         })[0];
  });
}

/// Each element folds, in row-major order, the windows that chose it. So no
/// two threads write one element, and the result is the same on every run.
static Value lowerSelectAndScatter(CoreBuilder &b, SelectAndScatterOp op) {
  SizedType type(getSizes(op.getInput()), op.getType().getElementType());
  SmallVector<WindowAxis> axes = getWindowAxes(op);
  Sizes windows = getSizes(op.getSource());
  b.requireSameSizes(windows, getWindowCounts(op.getInput(), axes),
                     "the source and the windows");
  Value init = b.read(b.convert(op.getInit(), type.element));
  if (llvm::is_contained(windows, Size(0)) || type.isAlwaysEmpty())
    return b.fill(type, init);
  Value source = b.convert(op.getSource(), type.element);
  Value choices = chooseInWindows(b, op, axes);
  auto overlaps = llvm::map_to_vector(axes, [](const WindowAxis &axis) {
    return llvm::divideCeilSigned(axis.size, axis.stride);
  });

  auto visit = [&](ValueRange position, ValueRange steps, ValueRange sum) {
    Values inside, window, offsets;
    for (auto [d, axis] : llvm::enumerate(axes)) {
      if (axis == WindowAxis()) {
        window.push_back(position[d]);
        offsets.push_back(Index(b, 0));
        continue;
      }
      // A cropped position is negative, and so gets a negative offset.
      Index padded = Index(b, position[d]) + axis.low;
      Index last = axis.low < 0 ? Index(b, b.createOrFold<arith::DivSIOp>(
                                               padded, Index(b, axis.stride)))
                                : padded / axis.stride;
      Index number = last - (overlaps[d] - 1) + steps[d];
      Index offset = padded - number * axis.stride;
      window.push_back(number);
      offsets.push_back(offset);
      inside.append({number.isWithin(windows[d]), offset.isWithin(axis.size)});
    }
    auto receive = [&] {
      Value choice = b.read(choices, window);
      Value chosen = b.test(CoreBuilder::IntTest::eq, choice,
                            numberOffsets(b, choice.getType(), axes, offsets));
      Value next =
          applyRegion(b, op.getScatter(), {sum[0], b.read(source, window)})[0];
      return Values{b.select(chosen, next, sum[0])};
    };
    return buildWhen(b, inside, receive, sum);
  };
  return b.generate(type, [&](ValueRange position) {
    return buildLoopNest(b, overlaps, init,
                         [&](ValueRange steps, ValueRange sum) {
                           return visit(position, steps, sum);
                         })[0];
  });
}

void addReductionPatterns(RewritePatternSet &patterns) {
  addLowering(patterns, lowerReduceWindow);
  addLowering(patterns, lowerReduce);
  addLowering(patterns, lowerSelectAndScatter);
}

} // namespace mlir::pane::stablehlo
