// Translates an HLO module to a function for each computation.

#include "Dialect/StableHLO/Dialects.h"
#include "Import/Hlo.h"
#include "Import/Passes.h"
#include "Import/Text.h"
#include "Instructions.h"
#include "Utils/TypeLimits.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::hlo;

/// The parameter instructions by their numbers, which must leave no gap.
static SmallVector<const Instruction *>
findParameters(Source &source, const Computation &computation) {
  auto listed = llvm::make_filter_range(
      computation.instructions,
      [](const Instruction &each) { return each.opcode == "parameter"; });
  SmallVector<const Instruction *> parameters(llvm::range_size(listed));
  for (const Instruction &parameter : listed) {
    Cursor cursor(source, parameter.literal);
    size_t number = cursor.integer();
    cursor.expectEnd();
    if (number >= parameters.size() || parameters[number])
      source.fail(parameter.literal,
                  "the " + Twine(parameters.size()) + " parameters of '" +
                      computation.name +
                      "' must be numbered from 0, once each");
    else if (!parameter.shape)
      source.fail(parameter.opcode, "a parameter must state its shape");
    else
      parameters[number] = &parameter;
  }
  return parameters;
}

static void translateBody(Source &source, const Computation &computation,
                          const DenseMap<StringRef, func::FuncOp> &functions,
                          func::FuncOp function) {
  Block *body = function.addEntryBlock();
  SmallVector<Value> values(computation.instructions.size());
  for (const Instruction *parameter : findParameters(source, computation)) {
    Type type =
        source.failed ? nullptr : translateShape(source, *parameter->shape);
    if (!type)
      return;
    values[parameter - computation.instructions.data()] =
        body->addArgument(type, source.locate(parameter->opcode));
  }
  OpBuilder builder = OpBuilder::atBlockEnd(body);
  Scope scope{source, builder, functions, computation, values};
  for (auto [value, instruction] :
       llvm::zip(values, computation.instructions)) {
    if (!value)
      value = translateInstruction(scope, instruction);
    if (!source.failed && !instruction.shape)
      source.failed = failed(checkLimits(value.getLoc(), value.getType()));
    if (source.failed)
      return;
  }
  Value root = values[computation.root];
  func::ReturnOp::create(builder, root.getLoc(), root);
  function.setFunctionType(
      builder.getFunctionType(body->getArgumentTypes(), root.getType()));
}

static size_t countLeaves(TypeRange types) {
  size_t count = 0;
  for (Type type : types) {
    auto tuple = dyn_cast<TupleType>(type);
    count += tuple ? countLeaves(tuple.getTypes()) : 1;
  }
  return count;
}

/// Reads the path to a tensor within `types[first]`, and gives its position
/// among the leaves of all `types`.
static size_t readLeaf(Cursor &cursor, TypeRange types, int64_t first) {
  StringRef start = cursor.rest();
  SmallVector<int64_t> path = cursor.integers();
  path.insert(path.begin(), first);
  size_t position = 0;
  for (auto [depth, index] : llvm::enumerate(path)) {
    if (index < 0 || index >= std::ssize(types))
      break;
    position += countLeaves(types.take_front(index));
    auto tuple = dyn_cast<TupleType>(types[index]);
    if (!tuple && depth + 1 == path.size())
      return position;
    types = tuple ? tuple.getTypes() : TypeRange();
  }
  cursor.source.fail(start, "this names no tensor of the entry computation");
  return 0;
}

/// Marks the donated arguments of `entry`, whose type was `nested` before its
/// tuples were flattened.
static void markDonors(Source &source, const Attributes &attributes,
                       FunctionType nested, func::FuncOp entry) {
  Builder builder(source.context);
  // `(parameter, {path}, kind)`
  auto donate = [&](Cursor &cursor, StringRef name, Attribute value) {
    cursor.expect("(");
    int64_t parameter = cursor.integer();
    cursor.expect(",");
    size_t argument = readLeaf(cursor, nested.getInputs(), parameter);
    if (cursor.accept(","))
      cursor.name();
    cursor.expect(")");
    if (!source.failed)
      entry.setArgAttr(argument, name, value);
  };
  if (Cursor cursor(source, attributes.lookup("input_output_alias"));
      !cursor.atEnd())
    cursor.list("{", "}", [&] {
      size_t result = readLeaf(cursor, nested.getResults(), 0);
      cursor.expect(":");
      donate(cursor, "tf.aliasing_output", builder.getI32IntegerAttr(result));
    });
  if (Cursor cursor(source, attributes.lookup("buffer_donor")); !cursor.atEnd())
    cursor.list("{", "}", [&] {
      donate(cursor, "jax.buffer_donor", builder.getBoolAttr(true));
    });
}

static LogicalResult checkOpcodes(Source &source, const hlo::Module &syntax) {
  SmallVector<Unsupported> found;
  for (const Computation &computation : syntax.computations)
    for (const Instruction &instruction : computation.instructions)
      if (auto name = describeUnsupported(source.context, instruction))
        found.push_back({*name, source.locate(instruction.opcode)});
  return reportUnsupported(found);
}

bool pane::isHloText(StringRef text) {
  text.consume_front(byteOrderMark);
  return skipSpace(text).starts_with("HloModule");
}

OwningOpRef<ModuleOp> pane::parseHlo(llvm::SourceMgr &sources,
                                     MLIRContext *context) {
  context->loadDialect<func::FuncDialect, stablehlo::StableHLODialect,
                       stablehlo::ChloDialect>();
  Source source{sources, context};
  hlo::Module syntax = parseModule(source);
  if (source.failed || failed(checkOpcodes(source, syntax)))
    return nullptr;

  OwningOpRef<ModuleOp> module =
      ModuleOp::create(source.locate(syntax.name), syntax.name);
  OpBuilder builder = OpBuilder::atBlockEnd(module->getBody());
  DenseMap<StringRef, func::FuncOp> functions;
  for (auto [i, computation] : llvm::enumerate(syntax.computations)) {
    StringRef name = computation.name;
    // No computation has a `$` in its name.
    auto function = func::FuncOp::create(builder, source.locate(name),
                                         i == syntax.entry ? "main"
                                         : name == "main"  ? "main$"
                                                           : name,
                                         builder.getFunctionType({}, {}));
    if (i != syntax.entry)
      function.setPrivate();
    translateBody(source, computation, functions, function);
    if (!functions.try_emplace(name, function).second)
      source.fail(name, "two computations are called '" + name + "'");
    if (source.failed)
      return nullptr;
  }
  if (failed(verify(*module)))
    return nullptr;
  func::FuncOp entry = functions[syntax.computations[syntax.entry].name];
  FunctionType nested = entry.getFunctionType();
  flattenTuples(*module);
  markDonors(source, syntax.attributes, nested, entry);
  return source.failed ? nullptr : std::move(module);
}
