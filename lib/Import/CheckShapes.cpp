// Computes and checks all run-time sizes at the start of a function.

#include "Dialect/Pane/PaneOps.h"
#include "Dialect/Pane/Utils/CoreBuilder.h"
#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "Import/Passes.h"
#include "Import/Shapes.h"
#include "Support/Limits.h"
#include "Utils/WindowAttributes.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::pane;

/// The rules of `checkLimits`, for the sizes that it cannot see.
static void checkTensor(CoreBuilder &b, Value tensor, const Twine &name) {
  if (!isDynamicTensor(tensor.getType()))
    return;
  auto [sizes, element] = SizedType::of(tensor);
  int64_t most = maxExtent / getElementBytes(element);
  for (int64_t size : sizes.getShape())
    most /= std::max<int64_t>(size, 1);
  Index room(b, most);
  Values fits;
  for (Value size : sizes.getValues()) {
    if (!size.getDefiningOp<tensor::DimOp>())
      b.require(Index(b, size).isAtLeast(0),
                "a size of " + name + " is negative");
    fits.push_back(b.test(CoreBuilder::IntTest::ule, size, room));
    room = room / b.select(Index(b, size).equals(0), Index(b, 1), size);
  }
  b.require(buildAll(b, fits), name + " is larger than the limit of 2^" +
                                   Twine(maxTensorBytesLog2) + " bytes");
  if (auto perAxis = dyn_cast<quant::UniformQuantizedPerAxisType>(element))
    b.requireEqual(
        sizes[perAxis.getQuantizedDimension()], std::ssize(perAxis.getScales()),
        "the quantized axis of " + name + " needs one scale for each element");
}

static void checkFit(CoreBuilder &b, const Sizes &block, Value whole,
                     StringRef name) {
  for (auto [d, size, limit] : llvm::enumerate(block, getSizes(whole)))
    b.requireAtMost(size, limit,
                    "the " + name + " exceeds the operand in dimension " +
                        Twine(d));
}

static void checkWindow(CoreBuilder &b, ReduceWindowOp op) {
  Sizes sizes = getSizes(op.getInputs().front());
  for (Value input : op.getInputs().drop_front())
    b.requireSameSizes(sizes, getSizes(input), "its inputs");
  for (auto [d, size, axis] : llvm::enumerate(sizes, op.getAxes()))
    b.requireDilatable(size, axis.baseDilation, d);
}

static void checkScatter(CoreBuilder &b, sched::ScatterOp op) {
  Sizes windows = getSizes(op.getDest());
  Sizes values = getSizes(op.getSource());
  for (int64_t d : getActiveAxes(op.getAxes()))
    windows[d] = values[d];
  b.requireSameSizes(windows, values, "its values and windows");
  b.requireSameSizes(windows, getSizes(op.getChoices()),
                     "its choices and windows");
}

static void checkExpansion(CoreBuilder &b, tensor::ExpandShapeOp op) {
  Sizes parts = getSizes(op);
  for (auto [d, whole, group] :
       llvm::enumerate(getSizes(op.getSrc()), op.getReassociationIndices()))
    b.requireEqual(
        whole,
        countElements(b, ArrayRef<Size>(parts).slice(group[0], group.size())),
        "the new sizes do not multiply to that of dimension " + Twine(d));
}

static void checkPairs(CoreBuilder &b, ValueRange first, ValueRange second,
                       StringRef what) {
  for (auto [x, y] : llvm::zip_equal(first, second))
    if (isDynamicTensor(x.getType()))
      b.requireSameSizes(getSizes(x), getSizes(y), what);
}

/// --pane-clamp-indices and the conversions have checked the maps.
static void addChecks(Operation *op) {
  if (llvm::none_of(op->getOperandTypes(), isDynamicTensor) &&
      llvm::none_of(op->getResultTypes(), isDynamicTensor))
    return;
  OpBuilder builder(op);
  CoreBuilder b(builder, op);
  b.setInsertionPointAfter(op);
  if (isa<tensor::EmptyOp, tensor::ExpandShapeOp, ConvertOp, ReduceWindowOp>(
          op) ||
      isStorageCast(op))
    for (Value result : op->getResults())
      checkTensor(b, result, "the result");
  StringRef carried = "a tensor that it carries and its next value";
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](tensor::CastOp cast) {
        b.conform(getSizes(cast.getSource()), cast.getType());
      })
      .Case([&](tensor::ExpandShapeOp view) { checkExpansion(b, view); })
      .Case([&](DynamicSliceOp slice) {
        checkFit(b, slice.getSizes(), slice.getSource(), "slice");
      })
      .Case([&](DynamicUpdateSliceOp update) {
        checkFit(b, getSizes(update.getUpdate()), update.getDest(), "update");
      })
      .Case([&](ReduceWindowOp window) { checkWindow(b, window); })
      .Case([&](sched::ScatterOp scatter) { checkScatter(b, scatter); })
      .Case([&](scf::ForOp loop) {
        b.setInsertionPoint(loop.getBody()->getTerminator());
        checkPairs(b, loop.getInitArgs(), loop.getYieldedValues(), carried);
      })
      .Case([&](scf::WhileOp loop) {
        b.setInsertionPoint(loop.getYieldOp());
        checkPairs(b, loop.getInits(), loop.getYieldOp().getResults(), carried);
      })
      .Case([&](scf::IfOp branch) {
        checkPairs(b, branch.thenYield().getResults(),
                   branch.elseYield().getResults(),
                   "the results of its branches");
      });
}

/// Gives the op's results `shape`, and their users casts to what they had.
static void retypeResults(Operation *op, ArrayRef<int64_t> shape) {
  OpBuilder builder(op);
  CoreBuilder b(builder, op);
  b.setInsertionPointAfter(op);
  for (Value result : op->getResults()) {
    RankedTensorType stated = getTensorType(result);
    if (stated.getShape() == shape)
      continue;
    auto uses = llvm::to_vector(llvm::make_pointer_range(result.getUses()));
    result.setType(stated.clone(shape));
    Value view = b.adapt(result, stated);
    for (OpOperand *use : uses)
      use->set(view);
  }
}

static void useInferredTypes(Operation *op) {
  if (auto convert = dyn_cast<ConvertOp>(op))
    retypeResults(op, getShape(convert.getSource()));
  if (auto window = dyn_cast<ReduceWindowOp>(op))
    retypeResults(op, *WindowAttributes::of(window).countWindows(
                          window.getInputShape(), std::nullopt));
}

namespace {
/// Gathers extents and checks at the start of a function, in their order.
class Prologue {
public:
  explicit Prologue(Block &body) : body(body) {}

  /// Fails if `extent` depends on data.
  LogicalResult add(Value extent);
  void append(Operation *op);

private:
  Block &body;
  SetVector<Operation *> ops;
};
} // namespace

void Prologue::append(Operation *op) {
  if (!ops.empty())
    op->moveAfter(ops.back());
  else if (op != &body.front())
    op->moveBefore(&body.front());
  ops.insert(op);
}

LogicalResult Prologue::add(Value extent) {
  auto isMissing = [&](Value value) {
    return !isa<TensorType>(value.getType()) &&
           !ops.contains(value.getDefiningOp());
  };
  for (Values pending{extent}; !pending.empty();) {
    if (!isMissing(pending.back())) {
      pending.pop_back();
      continue;
    }
    Operation *op = pending.back().getDefiningOp();
    auto dim = dyn_cast_if_present<tensor::DimOp>(op);
    if (dim ? !llvm::is_contained(body.getArguments(), dim.getSource())
            : !op || !isa<arith::ArithDialect>(op->getDialect()))
      return failure();
    if (llvm::none_of(op->getOperands(), isMissing))
      append(op);
    else
      llvm::append_range(pending, op->getOperands());
  }
  return success();
}

static LogicalResult hoistSizes(func::FuncOp function) {
  SmallVector<Operation *> makers;
  function.walk([&](Operation *op) {
    if (isa<tensor::EmptyOp, tensor::ExpandShapeOp>(op))
      makers.push_back(op);
  });
  Prologue prologue(function.front());
  for (Operation *op : makers)
    for (Value size : op->getOperands())
      if (failed(prologue.add(size)))
        return emitUnknownSize(op->getResult(0)) << ", and not from their data";
  return success();
}

/// JAX's `lower()` passes each symbolic size as an argument.
static bool takesSymbolicSizes(func::FuncOp function) {
  return llvm::any_of(llvm::seq(function.getNumArguments()), [&](unsigned i) {
    return function.getArgAttr(i, "jax.global_constant") != nullptr;
  });
}

static LogicalResult hoistChecks(func::FuncOp function) {
  SmallVector<cf::AssertOp> checks;
  function.walk([&](cf::AssertOp check) {
    if (check->hasAttr(shapeCheckAttribute) ||
        (check->getParentOp() == function && checksExtents(check)))
      checks.push_back(check);
  });
  Prologue prologue(function.front());
  for (cf::AssertOp check : checks) {
    if (failed(prologue.add(check.getArg())))
      return emitError(check.getLoc())
             << "each size must follow from the shapes of the inputs, and not "
                "from their data"
             << (takesSymbolicSizes(function)
                     ? "; for symbolic shapes, take the text from jax.export, "
                       "and not from lower()"
                     : "");
    prologue.append(check);
    markShapeCheck(check);
  }
  return success();
}

/// Reports a check that must fail, and drops those that cannot.
static LogicalResult settleChecks(func::FuncOp function) {
  // A condition that is checked, with null, or both sides of such an equality.
  DenseSet<std::pair<Value, Value>> known;
  for (auto check :
       llvm::make_early_inc_range(function.getOps<cf::AssertOp>())) {
    if (!check->removeDiscardableAttr(shapeCheckAttribute))
      continue;
    Value condition = check.getArg();
    if (matchPattern(condition, m_Zero()))
      return emitError(check.getLoc(), check.getMsg());
    if (matchPattern(condition, m_One()) ||
        !known.insert({condition, nullptr}).second) {
      check.erase();
      continue;
    }
    auto test = condition.getDefiningOp<arith::CmpIOp>();
    if (!test || test.getPredicate() != arith::CmpIPredicate::eq)
      continue;
    known.insert({test.getLhs(), test.getRhs()});
    if (known.contains({test.getRhs(), test.getLhs()}))
      check.erase();
  }
  return success();
}

static bool needsChecks(func::FuncOp function) {
  return llvm::any_of(function.getArgumentTypes(), isDynamicTensor) ||
         function
             .walk([](Operation *op) {
               return WalkResult(failure(
                   op->hasAttr(shapeCheckAttribute) ||
                   llvm::any_of(op->getResultTypes(), isDynamicTensor)));
             })
             .wasInterrupted();
}

static LogicalResult checkShapes(func::FuncOp function) {
  function.walk(useInferredTypes);
  resolveDims(function);
  // An op must fit its operands even if nothing needs its results.
  function.getBody().walk(addChecks);
  simplifyScalars(function);
  if (failed(hoistSizes(function)))
    return failure();
  OpBuilder builder(function.front().getTerminator());
  CoreBuilder b(builder, function);
  for (BlockArgument argument : function.getArguments())
    checkTensor(b, argument, "input " + Twine(argument.getArgNumber()));
  if (failed(hoistChecks(function)))
    return failure();
  simplifyScalars(function);
  return settleChecks(function);
}

namespace mlir::pane {
#define GEN_PASS_DEF_CHECKSHAPES
#include "Import/Passes.h.inc"

namespace {
struct CheckShapes : impl::CheckShapesBase<CheckShapes> {
  void runOnOperation() override {
    if (failed(requireSupportedTypes(getOperation())))
      return signalPassFailure();
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (!function.isExternal() && needsChecks(function) &&
          failed(checkShapes(function)))
        return signalPassFailure();
  }
};
} // namespace
} // namespace mlir::pane
