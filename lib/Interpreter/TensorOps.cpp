// Interprets constants, views, slices, updates, converts and linalg.generic.

#include "Dialect/Schedule/IR/ScheduleOps.h"
#include "Machine.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cstring>

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::interpreter;

/// A step that allocates `result` and lets `fill` write its elements.
template <typename Fill>
static Step produce(Machine &machine, Value result, Fill fill) {
  return [=, &machine, target = machine.get(result)] {
    target->tensor = machine.allocate(result);
    if (target->tensor)
      fill(target->tensor.get());
  };
}

static Step translateConstant(Machine &machine, Value result, Attribute value) {
  if (auto dense = dyn_cast<DenseElementsAttr>(value))
    return produce(machine, result,
                   [=, layout = machine.getLayout(result)](char *data) {
                     storeConstant(dense, data);
                     layout.import(data, data, dense.getNumElements());
                   });
  std::optional<Element> element = Element::of(value);
  if (!element)
    return {};
  return [=, target = machine.get(result)] { target->scalar = *element; };
}

/// The row-major offset of `position`. Fails the machine if there is none.
static std::optional<int64_t> locate(Machine &machine, Location loc,
                                     ArrayRef<int64_t> shape,
                                     function_ref<int64_t(size_t)> position) {
  int64_t offset = 0;
  for (size_t d = 0; d < shape.size(); ++d) {
    int64_t index = position(d);
    if (index < 0 || index >= shape[d]) {
      machine.fail(loc) << "index " << index << " in dimension " << d
                        << " is outside the tensor's size " << shape[d];
      return std::nullopt;
    }
    offset = offset * shape[d] + index;
  }
  return offset;
}

/// A function that gives the offset of the element that `op` addresses.
template <typename Op>
static auto getLocator(Machine &machine, Op op, Value tensor) {
  return [&machine, loc = op.getLoc(), shape = getShape(tensor),
          indices = machine.get(op.getIndices())] {
    return locate(machine, loc, shape, [&](size_t d) {
      return static_cast<int64_t>(machine.decide(indices[d]->scalar));
    });
  };
}

static Step translate(Machine &machine, tensor::ExtractOp op) {
  return [locator = getLocator(machine, op, op.getTensor()),
          layout = machine.getLayout(op), source = machine.get(op.getTensor()),
          result = machine.get(op.getResult())] {
    if (std::optional<int64_t> offset = locator())
      result->scalar = layout.load(source->tensor.get(), *offset);
  };
}

static Step translate(Machine &machine, tensor::InsertOp op) {
  Value updated = op.getResult();
  return [=, &machine, locator = getLocator(machine, op, updated),
          layout = machine.getLayout(updated),
          element = machine.get(op.getScalar()),
          dest = machine.getSource(op.getDestMutable()),
          result = machine.get(updated)] {
    std::optional<int64_t> offset = locator();
    result->tensor = machine.takeForWriting(dest, updated);
    if (offset && result->tensor)
      layout.store(result->tensor.get(), *offset, element->scalar);
  };
}

static Step translate(Machine &machine, tensor::FromElementsOp op) {
  return produce(machine, op,
                 [layout = machine.getLayout(op),
                  elements = machine.get(op.getElements())](char *data) {
                   for (auto [index, element] : llvm::enumerate(elements))
                     layout.store(data, index, element->scalar);
                 });
}

/// Calls `copy(offset in the whole, offset in the block, length)`, in bytes,
/// for each row of `block` at its clamped starts.
static void copyBlock(Machine &machine, Value whole, Value block,
                      ValueRange starts,
                      function_ref<void(int64_t, int64_t, int64_t)> copy) {
  SmallVector<int64_t> clamped;
  for (auto [start, limit, size] :
       llvm::zip_equal(starts, getShape(whole), getShape(block))) {
    Register *held = machine.get(start);
    Scalar scalar = isa<TensorType>(start.getType())
                        ? machine.getLayout(start).load(held->tensor.get(), 0)
                        : held->scalar;
    clamped.push_back(
        clampStart({machine.decide(scalar)}, start.getType(), limit - size));
  }
  int64_t bytes = machine.getLayout(whole).bytes;
  forEachBlockRow(getShape(whole), getShape(block), clamped,
                  [&](int64_t inWhole, int64_t inBlock, int64_t length) {
                    copy(inWhole * bytes, inBlock * bytes, length * bytes);
                  });
}

static Step translate(Machine &machine, DynamicSliceOp op) {
  Value source = op.getSource(), slice = op.getResult();
  ValueRange starts = op.getStarts();
  return produce(machine, slice, [=, &machine](char *block) {
    const char *whole = machine.get(source)->tensor.get();
    copyBlock(machine, source, slice, starts,
              [&](int64_t inWhole, int64_t inBlock, int64_t length) {
                std::memcpy(block + inBlock, whole + inWhole, length);
              });
  });
}

static Step translate(Machine &machine, DynamicUpdateSliceOp op) {
  Value update = op.getUpdate(), updated = op.getResult();
  return [=, &machine, starts = ValueRange(op.getStarts()),
          dest = machine.getSource(op.getDestMutable())] {
    Buffer whole = machine.takeForWriting(dest, updated);
    if (!whole)
      return;
    const char *block = machine.get(update)->tensor.get();
    copyBlock(machine, updated, update, starts,
              [&](int64_t inWhole, int64_t inBlock, int64_t length) {
                std::memcpy(whole.get() + inWhole, block + inBlock, length);
              });
    machine.get(updated)->tensor = std::move(whole);
  };
}

static Step translate(Machine &machine, ConvertOp op) {
  ElementConversion conversion{op.getSource().getType().getElementType(),
                               op.getType().getElementType(), op.getTruncate(),
                               op.getSaturate()};
  return produce(
      machine, op,
      [convert = Conversion(conversion), shape = getShape(op),
       from = machine.getLayout(op.getSource()), to = machine.getLayout(op),
       source = machine.get(op.getSource())](char *data) {
        for (int64_t i : llvm::seq(ShapedType::getNumElements(shape)))
          to.store(data, i,
                   convert.apply(from.load(source->tensor.get(), i), shape, i));
      });
}

/// The offset in `op`'s result of position `choice` of window `number`.
static std::optional<int64_t> locateChoice(sched::ScatterOp op,
                                           ArrayRef<WindowAxis> axes,
                                           int64_t number, uint64_t choice) {
  int64_t place = 0, pitch = 1;
  for (auto [axis, windows, size] : llvm::reverse(llvm::zip_equal(
           axes, getShape(op.getSource()), getShape(op.getDest())))) {
    int64_t position = number % windows * axis.stride - axis.low +
                       static_cast<int64_t>(choice % axis.size);
    if (position < 0 || position >= size)
      return std::nullopt;
    place += position * pitch;
    pitch *= size;
    number /= windows;
    choice /= axis.size;
  }
  return choice == 0 ? std::optional(place) : std::nullopt;
}

static Step translate(Machine &machine, sched::ScatterOp op) {
  return [&machine, op, axes = op.getAxes(),
          dest = machine.getSource(op.getDestMutable()),
          combiner = machine.translate(op.getCombiner().front()),
          source = machine.get(op.getSource()),
          choices = machine.get(op.getChoices()),
          choiceLayout = machine.getLayout(op.getChoices()),
          layout = machine.getLayout(op),
          count = op.getSource().getType().getNumElements()]() mutable {
    Buffer result = machine.takeForWriting(dest, op.getResult());
    for (int64_t i = 0; i < count && !machine.hasFailed(); ++i) {
      uint64_t choice =
          machine.decide(choiceLayout.load(choices->tensor.get(), i));
      std::optional<int64_t> place = locateChoice(op, axes, i, choice);
      if (!place)
        continue;
      combiner->arguments[0]->scalar = layout.load(result.get(), *place);
      combiner->arguments[1]->scalar = layout.load(source->tensor.get(), i);
      if (machine.run(combiner))
        layout.store(result.get(), *place, combiner->yields[0].from->scalar);
    }
    machine.get(op.getResult())->tensor = result;
  };
}

static int64_t evaluate(AffineExpr expr, ArrayRef<int64_t> position) {
  if (auto dimension = dyn_cast<AffineDimExpr>(expr))
    return position[dimension.getPosition()];
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return constant.getValue();
  auto binary = cast<AffineBinaryOpExpr>(expr);
  int64_t left = evaluate(binary.getLHS(), position);
  int64_t right = evaluate(binary.getRHS(), position);
  if (expr.getKind() == AffineExprKind::Add)
    return left + right;
  if (expr.getKind() == AffineExprKind::Mul)
    return left * right;
  if (right <= 0)
    return -1; // Reported as an index out of range.
  if (expr.getKind() == AffineExprKind::Mod)
    return llvm::mod(left, right);
  return expr.getKind() == AffineExprKind::FloorDiv
             ? llvm::divideFloorSigned(left, right)
             : llvm::divideCeilSigned(left, right);
}

namespace {
/// An operand of linalg.generic. For an output, `held` is the op's result.
struct GenericOperand {
  Register *held;
  bool isTensor;
  Layout layout;
  ArrayRef<int64_t> shape;
  ArrayRef<AffineExpr> indices;
  int64_t offset = 0;
};

class GenericStep {
public:
  GenericStep(Machine &machine, linalg::GenericOp op);
  void operator()();

private:
  bool runIteration(ArrayRef<int64_t> position);

  Machine &machine;
  linalg::GenericOp op;
  const Routine *body;
  SmallVector<GenericOperand> operands;
  SmallVector<std::pair<Register *, size_t>> indexOps;
};
} // namespace

GenericStep::GenericStep(Machine &machine, linalg::GenericOp op)
    : machine(machine), op(op), body(machine.translate(*op.getBody())) {
  for (OpOperand &operand : op->getOpOperands()) {
    Value value =
        op.isDpsInit(&operand) ? op.getTiedOpResult(&operand) : operand.get();
    operands.push_back({machine.get(value), isa<TensorType>(value.getType()),
                        machine.getLayout(value), getShape(value),
                        op.getMatchingIndexingMap(&operand).getResults()});
  }
  op.walk([&](linalg::IndexOp index) {
    if (index->getParentOfType<linalg::LinalgOp>() == op)
      indexOps.emplace_back(machine.get(index.getResult()), index.getDim());
  });
}

bool GenericStep::runIteration(ArrayRef<int64_t> position) {
  for (auto [target, dimension] : indexOps)
    target->scalar = Element{static_cast<uint64_t>(position[dimension])};
  for (size_t i = 0; i < operands.size(); ++i) {
    GenericOperand &operand = operands[i];
    std::optional<int64_t> offset =
        locate(machine, op.getLoc(), operand.shape, [&](size_t d) {
          return evaluate(operand.indices[d], position);
        });
    if (!offset)
      return false;
    operand.offset = *offset;
    body->arguments[i]->scalar =
        operand.isTensor
            ? operand.layout.load(operand.held->tensor.get(), *offset)
            : operand.held->scalar;
  }
  if (!machine.run(body))
    return false;
  const GenericOperand *output = operands.end() - body->yields.size();
  for (const Source &yield : body->yields) {
    output->layout.store(output->held->tensor.get(), output->offset,
                         yield.from->scalar);
    ++output;
  }
  return true;
}

void GenericStep::operator()() {
  for (auto [init, result] : llvm::zip_equal(op.getOutputs(), op.getResults()))
    machine.get(result)->tensor =
        machine.copy(machine.get(init)->tensor, result);
  SmallVector<int64_t> ranges = op.getStaticLoopRanges();
  if (machine.hasFailed() || llvm::is_contained(ranges, 0))
    return;
  machine.doubts.hasCarriedInterval |= op.getNumReductionLoops() > 0;
  SmallVector<int64_t> position(ranges.size(), 0);
  while (runIteration(position) && advance(position, ranges)) {
  }
}

Step interpreter::translateTensorOp(Machine &machine, Operation *op) {
  return TypeSwitch<Operation *, Step>(op)
      .Case<arith::ConstantOp, complex::ConstantOp>([&](auto constant) {
        return translateConstant(machine, constant, constant.getValue());
      })
      .Case<tensor::EmptyOp, ub::PoisonOp>([&](auto undefined) {
        return produce(machine, undefined, [](char *) {});
      })
      .Case<tensor::CollapseShapeOp, tensor::ExpandShapeOp, tensor::BitcastOp,
            tensor::CastOp, quant::StorageCastOp>([&](auto view) {
        return [source = machine.getSource(view->getOpOperand(0)),
                result = machine.get(view.getResult())] {
          *result = source.take();
        };
      })
      .Case<tensor::ExtractOp, tensor::InsertOp, tensor::FromElementsOp,
            DynamicSliceOp, DynamicUpdateSliceOp, ConvertOp, sched::ScatterOp>(
          [&](auto known) { return translate(machine, known); })
      .Case([&](linalg::GenericOp generic) {
        return GenericStep(machine, generic);
      })
      .Case([](linalg::IndexOp) { return [] { /* Its generic sets it. */ }; })
      .Default(Step());
}
