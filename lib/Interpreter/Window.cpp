// Interprets pane.reduce_window as a left fold over each window.

#include "Dialect/Pane/Reducer.h"
#include "Machine.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>
#include <numeric>

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::interpreter;

/// A suffix scan longer than this runs from its far end if the reducer allows
/// that order. The left fold of every suffix would take too long.
static constexpr int64_t longestQuadraticScan = 4096;

namespace {
/// The real elements of a window along one axis.
struct Run {
  int64_t first = 0, step = 1, count = 0;
};

/// One input with its init and result.
struct Lane {
  ElementLayout inputLayout, resultLayout;
  /// To the accumulator's type from the input's and the init's, and back.
  ElementConversion widen, start, finish;
  /// Set if this lane accumulates in f32 rather than through the region.
  std::optional<CombinerKind> kindInF32;
  Register *input, *init, *result;
  Element accumulator;
};

class WindowStep {
public:
  WindowStep(Machine &machine, ReduceWindowOp op);
  void operator()();

private:
  void foldLine(MutableArrayRef<int64_t> position);
  void foldBlock(ArrayRef<Run> runs, int64_t offset, size_t axis);
  void combine(int64_t offset);

  Machine &machine;
  ReduceWindowOp op;
  const Routine *reducer;
  SmallVector<WindowAxis> axes;
  SmallVector<int64_t> inputShape, resultShape, inputStrides, resultStrides;
  SmallVector<Lane> lanes;
  /// The outermost axis along which a window has several elements. A window
  /// that starts where its neighbour on this axis does continues its fold.
  size_t scanAxis = 0;
  bool backward = false;
};
} // namespace

static Run findRealElements(const WindowAxis &axis, int64_t inputSize,
                            int64_t window) {
  int64_t begin = window * axis.stride - axis.low;
  int64_t end = begin + axis.getSpan() - 1;
  int64_t first =
      llvm::divideCeilSigned(std::max<int64_t>(begin, 0), axis.baseDilation);
  int64_t last =
      std::min(llvm::divideFloorSigned(end, axis.baseDilation), inputSize - 1);
  int64_t step =
      axis.windowDilation / std::gcd(axis.windowDilation, axis.baseDilation);
  for (int64_t i = first; i <= last && i - first < step; ++i)
    if ((i * axis.baseDilation - begin) % axis.windowDilation == 0)
      return {i, step, (last - i) / step + 1};
  return {};
}

static Element combineInF32(CombinerKind kind, Element left, Element right) {
  APFloat a = left.asFloat(APFloat::IEEEsingle());
  APFloat b = right.asFloat(APFloat::IEEEsingle());
  if (kind != CombinerKind::LogAddExp)
    return Element::of(kind == CombinerKind::Add ? a + b : a * b);
  double distance = std::fabs(a.convertToDouble() - b.convertToDouble());
  if (std::isnan(distance))
    return Element::of(a + b);
  return Element::of(roundDouble(llvm::maximum(a, b).convertToDouble() +
                                     std::log1p(std::exp(-distance)),
                                 a.getSemantics()));
}

WindowStep::WindowStep(Machine &machine, ReduceWindowOp op)
    : machine(machine), op(op),
      reducer(machine.translate(op.getReducer().front())), axes(op.getAxes()),
      inputShape(op.getInputShape()), resultShape(op.getResultShape()) {
  for (auto [input, init, result] :
       llvm::zip_equal(op.getInputs(), op.getInits(), op.getResults())) {
    Type element = getElementTypeOrSelf(input), type = init.getType();
    if (getStorageType(element) == type)
      element = type;
    lanes.push_back({getLayout(input),
                     getLayout(result),
                     {element, type},
                     {type, type},
                     {type, type},
                     std::nullopt,
                     machine.get(input),
                     machine.get(init),
                     machine.get(result),
                     Element()});
  }

  auto combiners = recognizeReducer(op.getReducer());
  bool commutative = combiners.has_value();
  for (const Combiner &combiner : combiners.value_or(SmallVector<Combiner>())) {
    commutative &=
        combiner.commutative && combiner.kind != CombinerKind::Selection;
    Lane &lane = lanes[combiner.positions.front()];
    if (!accumulatesInF32(combiner.kind, lane.start.from))
      continue;
    lane.kindInF32 = combiner.kind;
    lane.start.to = lane.finish.from = Float32Type::get(op.getContext());
  }

  if (axes.empty()) {
    axes.emplace_back();
    inputShape = resultShape = {1};
  }
  while (scanAxis + 1 < axes.size() && axes[scanAxis].size == 1)
    ++scanAxis;
  const WindowAxis &axis = axes[scanAxis];
  backward = commutative && axis.low <= 0 && resultShape[scanAxis] > 1 &&
             axis.size >= inputShape[scanAxis] &&
             inputShape[scanAxis] > longestQuadraticScan;
}

void WindowStep::combine(int64_t offset) {
  bool needsRegion = false;
  for (auto [i, lane] : llvm::enumerate(lanes)) {
    Element next = lane.widen.apply(
        lane.inputLayout.load(lane.input->tensor.get(), offset));
    if (lane.kindInF32) {
      lane.accumulator = combineInF32(*lane.kindInF32, lane.accumulator,
                                      lane.start.apply(next));
      continue;
    }
    reducer->arguments[i]->scalar = lane.accumulator;
    reducer->arguments[lanes.size() + i]->scalar = next;
    needsRegion = true;
  }
  if (!needsRegion || !machine.run(reducer))
    return;
  for (auto [lane, yield] : llvm::zip_equal(lanes, reducer->yields))
    if (!lane.kindInF32)
      lane.accumulator = yield.from->scalar;
}

void WindowStep::foldBlock(ArrayRef<Run> runs, int64_t offset, size_t axis) {
  if (axis == runs.size())
    return combine(offset);
  const Run &run = runs[axis];
  for (int64_t k = 0; k < run.count && !machine.hasFailed(); ++k)
    foldBlock(runs, offset + (run.first + k * run.step) * inputStrides[axis],
              axis + 1);
}

/// Computes the results that differ from `position` only along the scan axis.
void WindowStep::foldLine(MutableArrayRef<int64_t> position) {
  SmallVector<Run> runs;
  for (auto [axis, size, window] : llvm::zip_equal(axes, inputShape, position))
    runs.push_back(findRealElements(axis, size, window));

  int64_t windows = resultShape[scanAxis];
  Run folded;
  for (int64_t i = 0; i < windows; ++i) {
    position[scanAxis] = backward ? windows - 1 - i : i;
    Run run = findRealElements(axes[scanAxis], inputShape[scanAxis],
                               position[scanAxis]);
    if (backward)
      run = {run.first + (run.count - 1) * run.step, -run.step, run.count};
    if (folded.count == 0 || run.first != folded.first ||
        run.count < folded.count) {
      folded.count = 0;
      for (Lane &lane : lanes)
        lane.accumulator = lane.start.apply(lane.init->scalar);
    }
    runs[scanAxis] = {run.first + folded.count * run.step, run.step,
                      run.count - folded.count};
    foldBlock(runs, 0, 0);
    folded = run;
    for (Lane &lane : lanes)
      lane.resultLayout.store(lane.result->tensor.get(),
                              linearize(position, resultStrides),
                              lane.finish.apply(lane.accumulator));
  }
  position[scanAxis] = 0;
}

void WindowStep::operator()() {
  for (auto [lane, result] : llvm::zip_equal(lanes, op.getResults()))
    lane.result->tensor = machine.allocate(result);
  if (machine.hasFailed() || llvm::is_contained(resultShape, 0))
    return;
  inputStrides = computeStrides(inputShape);
  resultStrides = computeStrides(resultShape);
  SmallVector<int64_t> lines = resultShape, position(lines.size(), 0);
  lines[scanAxis] = 1;
  do
    foldLine(position);
  while (!machine.hasFailed() && advance(position, lines));
}

Step interpreter::translateWindow(Machine &machine, ReduceWindowOp op) {
  return WindowStep(machine, op);
}
