// Translates blocks into steps, tracks when tensors die, and calls a function.

#include "Machine.h"
#include "Analysis/Aliasing.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/CheckedArithmetic.h"

#include <cstring>

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::interpreter;

ArrayRef<int64_t> interpreter::getShape(Value value) {
  auto tensor = dyn_cast<RankedTensorType>(value.getType());
  return tensor ? tensor.getShape() : ArrayRef<int64_t>();
}

Layout Machine::getLayout(Value value) const {
  return {getElementTypeOrSelf(value), tracksIntervals};
}

int64_t Machine::getBytes(Value value) const {
  if (llvm::is_contained(getShape(value), 0))
    return 0;
  int64_t bytes = getLayout(value).bytes;
  for (int64_t size : getShape(value))
    bytes = llvm::checkedMul(bytes, size).value_or(INT64_MAX);
  return bytes;
}

static bool isSupported(Type type) {
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    return tensor.hasStaticShape() && isSupported(tensor.getElementType());
  return isElementType(type) || type.isIndex() ||
         (type.isSignlessInteger() && type.getIntOrFloatBitWidth() <= 64);
}

/// Whether nothing reads the value again before it is next defined.
static bool isLastUse(OpOperand &use) {
  Value value = use.get();
  for (Operation *op = use.getOwner();; op = op->getParentOp()) {
    for (OpOperand &other : value.getUses()) {
      Operation *user =
          op->getBlock()->findAncestorOpInBlock(*other.getOwner());
      if (user && &other != &use &&
          (user == use.getOwner() || op->isBeforeInBlock(user)))
        return false;
    }
    if (op->getBlock() == value.getParentBlock())
      return true;
    if (!isa<scf::IfOp>(op->getParentOp()))
      return false;
  }
}

/// The tensors of `block`, by the op after which they are dead.
static DenseMap<Operation *, SmallVector<Value>> findDeaths(Block &block) {
  DenseMap<Operation *, SmallVector<Value>> deaths;
  auto record = [&](ValueRange values, Operation *definition) {
    for (Value value : llvm::make_filter_range(values, isTensor)) {
      Operation *last = definition;
      for (Operation *user : value.getUsers()) {
        user = block.findAncestorOpInBlock(*user);
        if (user && last->isBeforeInBlock(user))
          last = user;
      }
      deaths[last].push_back(value);
    }
  };
  record(block.getArguments(), &block.front());
  for (Operation &op : block)
    record(op.getResults(), &op);
  return deaths;
}

Register *Machine::get(Value value) {
  std::unique_ptr<Register> &entry = registers[value];
  if (!entry)
    entry = std::make_unique<Register>();
  return entry.get();
}

SmallVector<Register *> Machine::get(ValueRange values) {
  return llvm::map_to_vector(values, [&](Value value) { return get(value); });
}

Source Machine::getSource(OpOperand &operand) {
  return {get(operand.get()), isTensor(operand.get()) && isLastUse(operand)};
}

Step Machine::translate(Operation *op) {
  for (Value result : op->getResults())
    if (!isSupported(result.getType())) {
      fail(op->getLoc()) << "the interpreter does not support the type "
                         << result.getType();
      return {};
    }
  if (auto window = dyn_cast<ReduceWindowOp>(op))
    return translateWindow(*this, window);
  for (auto kind : {translateControlFlow, translateTensorOp})
    if (Step step = kind(*this, op))
      return step;
  if (op->getNumResults() > 0 && llvm::none_of(op->getOperands(), isTensor))
    for (auto kind : {translateRealOp, translateComplexOp})
      if (Step step = kind(*this, op))
        return tracksIntervals ? trackIntervals(*this, op, step) : step;
  fail(op->getLoc()) << "the interpreter does not support this '"
                     << op->getName() << "'";
  return {};
}

const Routine *Machine::translate(Block &block) {
  Routine &routine = routines.emplace_back();
  routine.arguments = get(block.getArguments());
  DenseMap<Operation *, SmallVector<Value>> deaths = findDeaths(block);
  for (Operation &op : block.without_terminator()) {
    if (hasFailed())
      break;
    routine.steps.push_back(translate(&op));
    for (Value dead : deaths.lookup(&op))
      routine.steps.emplace_back([held = get(dead)] { held->tensor.reset(); });
  }
  for (OpOperand &operand : block.getTerminator()->getOpOperands())
    routine.yields.push_back(getSource(operand));
  return &routine;
}

Buffer Machine::allocate(Value value) {
  int64_t bytes = getBytes(value);
  void *memory = std::calloc(std::max<int64_t>(bytes, 1), 1);
  if (memory)
    return {static_cast<char *>(memory), std::free};
  fail(value.getLoc()) << "there is no memory for a " << value.getType();
  return nullptr;
}

Buffer Machine::copy(const Buffer &buffer, Value result) {
  Buffer fresh = allocate(result);
  if (fresh)
    std::memcpy(fresh.get(), buffer.get(), getBytes(result));
  return fresh;
}

Buffer Machine::takeForWriting(Source source, Value result) {
  Buffer buffer = source.take().tensor;
  return buffer.use_count() == 1 ? buffer : copy(buffer, result);
}

InFlightDiagnostic Machine::fail(Location loc, InterpreterStatus why) {
  status = why;
  return emitError(loc);
}

Scalar Machine::settle(const Scalar &scalar, const Format &format) {
  if (!trial || scalar.isExact)
    return scalar;
  Scalar chosen;
  for (unsigned part = 0; part < format.numParts; ++part) {
    const Interval &interval = scalar.intervals[part];
    uint64_t steps = format.countSteps(interval.low, interval.high);
    steps = trial->number < 2 ? trial->number * steps
                              : trial->random() % (steps + 1);
    chosen.getPart(part) = format.fromRank(format.toRank(interval.low) + steps);
  }
  return chosen;
}

std::optional<SmallVector<Buffer>>
Machine::call(func::FuncOp function, ArrayRef<const void *> arguments) {
  if (!function.getBody().hasOneBlock() ||
      !llvm::all_of(function.getArgumentTypes(), isSupported)) {
    fail(function.getLoc())
        << "the interpreter needs a function of one block, whose arguments are "
           "scalars or tensors of fixed shape";
    return std::nullopt;
  }
  const Routine *body = translate(function.front());
  for (auto [argument, data] :
       llvm::zip_equal(function.getArguments(), arguments)) {
    Register *target = get(argument);
    const auto *bytes = static_cast<const char *>(data);
    if (!isTensor(argument)) {
      target->scalar = getLayout(argument).plain.load(bytes, 0);
      continue;
    }
    target->tensor = allocate(argument);
    if (target->tensor)
      getLayout(argument).import(
          bytes, target->tensor.get(),
          ShapedType::getNumElements(getShape(argument)));
  }
  if (hasFailed() || !run(body))
    return std::nullopt;

  SmallVector<Buffer> results;
  for (Value result : function.front().getTerminator()->getOperands()) {
    results.push_back(isTensor(result) ? get(result)->tensor
                                       : allocate(result));
    if (hasFailed())
      return std::nullopt;
    if (!isTensor(result))
      getLayout(result).store(results.back().get(), 0, get(result)->scalar);
  }
  return results;
}

InterpreterStatus pane::interpret(func::FuncOp function,
                                  ArrayRef<const void *> arguments,
                                  ArrayRef<void *> results) {
  Machine machine(/*tracksIntervals=*/false);
  if (auto buffers = machine.call(function, arguments))
    for (auto [result, buffer, data] :
         llvm::zip_equal(function.front().getTerminator()->getOperands(),
                         *buffers, results))
      std::copy_n(buffer.get(), machine.getBytes(result),
                  static_cast<char *>(data));
  return machine.status;
}
