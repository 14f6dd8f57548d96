// The windows that one kernel computes, and where their results go.

#ifndef PANE_LIB_CONVERSION_SCHEDULETOKERNEL_CHAIN_H
#define PANE_LIB_CONVERSION_SCHEDULETOKERNEL_CHAIN_H

#include "Dialect/Schedule/Transforms/Ladder.h"
#include "Dialect/Schedule/Transforms/Methods.h"
#include "Utils/Builders.h"
#include "Utils/FreshNames.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace mlir::pane {

struct Machine {
  bool isGpu;
  int64_t scratchBytes;
};

/// The elements at some indices, one for each part of the reducer's state.
using Reader = std::function<Values(ValueRange)>;
using Writer = std::function<void(ValueRange at, ValueRange state)>;

inline Values with(Values at, size_t d, Value index) {
  at[d] = index;
  return at;
}

/// Windows with one reducer and different axes, each reading the one before.
class Chain {
public:
  struct Step {
    ReduceWindowOp op;
    Method method;
    SmallVector<size_t> axes;
    /// The rungs that the doubling method climbs in a tile.
    SmallVector<Rung> ladder;
  };

  Chain(ArrayRef<ReduceWindowOp> windows, Machine machine);

  Padding getPadding(size_t d) const {
    return pane::getPadding(axes[d], inputShape[d], resultShape[d]);
  }
  /// Whether the padding of axis `d` may read as the nearest element.
  bool canRepeatEdge(size_t d) const;
  /// Whether part `i` of the state is a flag that is always set.
  bool isConstant(size_t i) const { return llvm::is_contained(presence, i); }

  /// Without its flags the identity is not one, so padding repeats the edge.
  bool hasConstants() const { return !presence.empty(); }
  Values withConstants(ImplicitLocOpBuilder &b, ValueRange state) const;

  /// The position at which the window of `step` for the result `at` starts.
  Values getStart(ImplicitLocOpBuilder &b, const Step &step, Values at) const;
  /// Reads the input, where all indices are in bounds.
  Values read(ImplicitLocOpBuilder &b, ValueRange at) const;
  /// The same, but the first step's padding reads as the identity. A branch
  /// loads nothing for it, and works where the lanes of a vector differ.
  Values readPadded(ImplicitLocOpBuilder &b, ValueRange at,
                    bool branches) const;
  Values combine(ImplicitLocOpBuilder &b, ValueRange left,
                 ValueRange right) const;
  /// The fold of a direct step's window at `at`, from its first position on.
  Values foldDirect(ImplicitLocOpBuilder &b, const Step &step,
                    const Reader &source, ValueRange at) const;
  /// The fold of `rung` along `d`, from the rung before it and the elements.
  Values foldRung(ImplicitLocOpBuilder &b, const Rung &rung, size_t d,
                  const Reader &previous, const Reader &elements,
                  ValueRange at) const;

  SmallVector<Step> steps;
  /// The geometry of all steps together.
  SmallVector<WindowAxis> axes;
  ArrayRef<int64_t> inputShape, resultShape;
  Values inputs, identity;
  bool isIdempotent;

private:
  ArrayRef<int64_t> presence;
};

/// The buffers that a kernel writes. If one map reads the window's results, and
/// only at its own position, they hold that map's results.
class Output {
public:
  /// Moves `b` to where the kernel belongs, and allocates there.
  Output(ImplicitLocOpBuilder &b, ReduceWindowOp window);
  void store(ValueRange at, ValueRange state);
  /// Replaces the old tensors, once the kernel is built.
  void finish();

private:
  ImplicitLocOpBuilder &b;
  ReduceWindowOp window;
  linalg::GenericOp epilogue;
  Values tensors, buffers;
};

/// The fold kernels: `chain` is one scan or one tree. Its reducer may become a
/// function with one of `names`.
void buildScan(ImplicitLocOpBuilder &b, const Chain &chain, Machine machine,
               Output &output, FreshNames &names);
void buildTree(ImplicitLocOpBuilder &b, const Chain &chain, Output &output,
               FreshNames &names);

/// Whether a tile copies its input to a table before the first step.
bool stagesInput(const Chain &chain, Machine machine);
/// The step that walks down the columns of a tile, if the other steps can take
/// one row at a time. That keeps their tables in a CPU's first-level cache.
std::optional<size_t> findColumnStep(const Chain &chain, Machine machine);
/// The results in the cheapest tile, unless none fits the machine.
std::optional<SmallVector<int64_t>> chooseTile(const Chain &chain,
                                               Machine machine);
void buildTiles(ImplicitLocOpBuilder &b, const Chain &chain, Machine machine,
                ArrayRef<int64_t> tile, Output &output);

} // namespace mlir::pane

#endif // PANE_LIB_CONVERSION_SCHEDULETOKERNEL_CHAIN_H
