// Interprets pane.reduce_window as a fold over each window. It is the left
// fold, except where another bracketing is allowed and rounds less.

#include "Accumulator.h"
#include "Machine.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"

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

/// One member of the reducer's tuple: an input with its init and result.
struct Member {
  Layout inputLayout, resultLayout;
  /// To the init's type from the input's, on to the accumulator's, and back.
  Conversion widen, start, finish;
  Format format;
  Register *input, *init, *result;
  /// Null if this member goes through the region.
  std::shared_ptr<Accumulator> accumulator;
};

/// A value for each member.
using Tuple = SmallVector<Scalar, 2>;

class WindowStep {
public:
  WindowStep(Machine &machine, ReduceWindowOp op);
  void operator()();

private:
  void foldLine(MutableArrayRef<int64_t> position);
  void foldBlock(ArrayRef<Run> runs, int64_t offset, size_t axis);
  void restart();
  void combine(int64_t offset);
  void storeResults(int64_t offset);
  /// Replaces `left` by what the region makes of both.
  void reduce(Tuple &left, const Tuple &right);

  Machine &machine;
  ReduceWindowOp op;
  const Routine *reducer = nullptr;
  SmallVector<WindowAxis> axes;
  SmallVector<int64_t> inputShape, resultShape, inputStrides, resultStrides;
  SmallVector<Member, 1> members;
  /// The outermost axis along which a window has several elements. A window
  /// that starts where its neighbour on this axis does continues its fold.
  size_t scanAxis = 0;
  bool backward = false;
  bool isPairwise, isRecognized = false, needsRegion = false;

  Tuple total, next;
  /// A pairwise fold leaves init in `total`. It has a subtotal for each bit
  /// that is set in its count of elements, the longest first.
  SmallVector<Tuple, 0> subtotals;
  uint64_t numInSubtotals = 0;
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

static Member makeMember(Machine &machine, Value input, Value init,
                         Value result, std::optional<CombinerKind> kind) {
  Type element = getElementTypeOrSelf(input), type = init.getType();
  if (getStorageType(element) == type)
    element = type;
  bool isFree = kind && roundsFreely(*kind, type);
  Type working = isFree ? getWorkingType(type) : type;
  return {machine.getLayout(input),
          machine.getLayout(result),
          Conversion({element, type}),
          Conversion({type, working}),
          Conversion({working, type}),
          Format(working),
          machine.get(input),
          machine.get(init),
          machine.get(result),
          isFree ? Accumulator::create(*kind, working, machine.tracksIntervals)
                 : nullptr};
}

/// Shares out a sum's allowance among the levels of a pairwise fold.
static double getAllowancePerLevel(ReduceWindowOp op) {
  int64_t terms = 1;
  for (auto [window, input] :
       llvm::zip_equal(op.getWindowDimensions(), op.getInputShape()))
    terms *= std::min(window, input);
  return 1 + getSumAllowance(terms + 1) / (1 + llvm::Log2_64(terms + 1));
}

WindowStep::WindowStep(Machine &machine, ReduceWindowOp op)
    : machine(machine), op(op), axes(op.getAxes()),
      inputShape(op.getInputShape()), resultShape(op.getResultShape()),
      isPairwise(isFreeByMark(op)) {
  machine.reducerAllowance = isPairwise ? getAllowancePerLevel(op) : 0;
  reducer = machine.translate(op.getReducer().front());
  machine.reducerAllowance = 0;

  auto combiners = recognizeReducer(op.getReducer());
  bool commutative = combiners.has_value();
  SmallVector<std::optional<CombinerKind>> kinds(op.getNumResults());
  for (const Combiner &combiner : combiners.value_or(SmallVector<Combiner>())) {
    commutative &=
        combiner.commutative && combiner.kind != CombinerKind::Selection;
    kinds[combiner.positions.front()] = combiner.kind;
  }
  for (auto [input, init, result, kind] :
       llvm::zip_equal(op.getInputs(), op.getInits(), op.getResults(), kinds)) {
    members.push_back(makeMember(machine, input, init, result, kind));
    needsRegion |= !members.back().accumulator;
  }
  total.resize(members.size());
  next.resize(members.size());
  isRecognized = combiners.has_value();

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

void WindowStep::reduce(Tuple &left, const Tuple &right) {
  for (size_t i = 0; i < members.size(); ++i) {
    reducer->arguments[i]->scalar = left[i];
    reducer->arguments[members.size() + i]->scalar = right[i];
  }
  if (machine.run(reducer))
    for (auto [value, yield] : llvm::zip_equal(left, reducer->yields))
      value = yield.from->scalar;
}

void WindowStep::restart() {
  for (auto [member, value] : llvm::zip_equal(members, total)) {
    if (member.accumulator)
      member.accumulator->start(member.start.apply(member.init->scalar));
    else
      value = member.init->scalar;
  }
  subtotals.clear();
  numInSubtotals = 0;
}

void WindowStep::combine(int64_t offset) {
  for (size_t i = 0; i < members.size(); ++i) {
    Member &member = members[i];
    Scalar element = member.widen.apply(
        member.inputLayout.load(member.input->tensor.get(), offset));
    if (member.accumulator)
      member.accumulator->add(member.start.apply(element));
    else
      next[i] = element;
  }
  if (!isPairwise) {
    if (needsRegion)
      reduce(total, next);
    return;
  }
  subtotals.push_back(next);
  for (int carries = llvm::countr_zero(++numInSubtotals); carries > 0;
       --carries) {
    Tuple last = subtotals.pop_back_val();
    reduce(subtotals.back(), last);
  }
}

void WindowStep::storeResults(int64_t offset) {
  next = total;
  for (const Tuple &subtotal : subtotals)
    reduce(next, subtotal);
  for (auto [member, value] : llvm::zip_equal(members, next))
    member.resultLayout.store(
        member.result->tensor.get(), offset,
        member.accumulator ? member.finish.apply(machine.settle(
                                 member.accumulator->get(), member.format))
                           : value);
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
      restart();
    }
    runs[scanAxis] = {run.first + folded.count * run.step, run.step,
                      run.count - folded.count};
    foldBlock(runs, 0, 0);
    folded = run;
    storeResults(linearize(position, resultStrides));
  }
  position[scanAxis] = 0;
}

void WindowStep::operator()() {
  for (auto [member, result] : llvm::zip_equal(members, op.getResults()))
    member.result->tensor = machine.allocate(result);
  if (machine.hasFailed() || llvm::is_contained(resultShape, 0))
    return;
  machine.doubts.hasCarriedInterval |= !isRecognized;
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
