// An op under construction from an HLO instruction.

#include "Draft.h"
#include "Dialect/StableHLO/Ops.h"
#include "Import/Shapes.h"
#include "Support/Error.h"
#include "Support/Formats.h"
#include "Utils/TypeLimits.h"
#include "mlir/AsmParser/AsmParser.h"

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::hlo;

static Type findElementType(MLIRContext *context, StringRef name) {
  const ElementFormat *format =
      ElementFormat::find(&ElementFormat::hloName, name);
  return format ? parseType(format->name, context) : nullptr;
}

static Type buildType(Source &source, const Shape &shape) {
  if (shape.isTuple()) {
    auto members = llvm::map_to_vector(shape.members, [&](const Shape &member) {
      return buildType(source, member);
    });
    return source.failed ? nullptr : TupleType::get(source.context, members);
  }
  if (Type element = findElementType(source.context, shape.element))
    return RankedTensorType::get(shape.sizes, element);
  source.fail(shape.element, "type '" + shape.element +
                                 "' is not supported; docs/importing.md lists "
                                 "what is");
  return nullptr;
}

Type hlo::translateShape(Source &source, const Shape &shape) {
  Type type = buildType(source, shape);
  source.failed =
      source.failed || failed(checkLimits(source.locate(shape.element), type));
  return source.failed ? nullptr : type;
}

Draft::Draft(const Scope &scope, const Instruction &instruction)
    : scope(scope), instruction(instruction), source(scope.source),
      builder(scope.builder), loc(source.locate(instruction.opcode)) {
  for (unsigned position : instruction.operands)
    operands.push_back(scope.values[position]);
  if (instruction.shape)
    type = translateShape(source, *instruction.shape);
}

void Draft::read(StringRef key, function_ref<void(Cursor &)> reader) {
  if (!has(key))
    return fail("'" + instruction.opcode + "' needs the attribute '" + key +
                "'");
  Cursor cursor(source, instruction.attributes.lookup(key));
  reader(cursor);
  cursor.expectEnd();
}

int64_t Draft::readInteger(StringRef key) {
  int64_t number = 0;
  read(key, [&](Cursor &cursor) { number = cursor.integer(); });
  return number;
}

DenseI64ArrayAttr Draft::readList(StringRef key) {
  SmallVector<int64_t> numbers;
  if (has(key))
    read(key, [&](Cursor &cursor) { numbers = cursor.integers(); });
  return builder.getDenseI64ArrayAttr(numbers);
}

func::FuncOp Draft::readCallee(Cursor &cursor) {
  StringRef name = cursor.name();
  func::FuncOp callee = scope.functions.lookup(name);
  if (!callee)
    source.fail(name,
                "no computation before this one is called '" + name + "'");
  return callee;
}

func::FuncOp Draft::readCallee(StringRef key) {
  func::FuncOp callee;
  read(key, [&](Cursor &cursor) { callee = readCallee(cursor); });
  return callee;
}

void Draft::setList(StringRef name, ArrayRef<int64_t> values) {
  set(name, builder.getDenseI64ArrayAttr(values));
}

void Draft::addRegion(func::FuncOp callee, Value captured) {
  if (source.failed)
    return;
  OpBuilder inner(builder.getContext());
  Block *body =
      inner.createBlock(regions.emplace_back(std::make_unique<Region>()).get());
  if (!captured)
    for (Type argument : callee.getArgumentTypes())
      body->addArgument(argument, loc);
  auto call = func::CallOp::create(inner, loc, callee,
                                   captured ? ValueRange(captured)
                                            : ValueRange(body->getArguments()));
  stablehlo::ReturnOp::create(inner, loc, call.getResults());
}

bool Draft::requireOperands(size_t count) {
  if (operands.size() != count)
    fail("'" + instruction.opcode + "' takes " + countOf(count, "operand") +
         ", but has " + Twine(operands.size()));
  return !source.failed;
}

bool Draft::requireShape() {
  if (!isa_and_nonnull<RankedTensorType>(type))
    fail("'" + instruction.opcode + "' must state the shape of its result, " +
         "which is no tuple");
  return !source.failed;
}

Value Draft::finish(StringRef name, size_t resultCount) {
  if (!type && llvm::any_of(ValueRange(operands).getTypes(), isDynamicTensor))
    fail("'" + instruction.opcode + "' must state the shape of its result, " +
         "since an operand has a '?' size");
  if (source.failed)
    return nullptr;
  OperationState state(loc, name, operands, {}, attributes, {}, regions);
  auto tuple = dyn_cast_or_null<TupleType>(type);
  // Without a stated shape, these types stand in until the op infers its own.
  if (!type)
    state.types.assign(resultCount,
                       RankedTensorType::get({}, builder.getI1Type()));
  else if (tuple && resultCount > 1)
    state.addTypes(tuple.getTypes());
  else
    state.addTypes(type);
  Operation *op = builder.create(state);
  if (!type) {
    SmallVector<Type> inferred;
    source.failed = failed(op->getName().verifyInvariants(op)) ||
                    failed(cast<stablehlo::ShapeRule>(op).inferTypes(inferred));
    for (auto [result, actual] : llvm::zip(op->getResults(), inferred))
      result.setType(actual);
  }
  if (op->getNumResults() == 1)
    return op->getResult(0);
  return stablehlo::TupleOp::create(builder, loc,
                                    builder.getTupleType(op->getResultTypes()),
                                    op->getResults());
}
