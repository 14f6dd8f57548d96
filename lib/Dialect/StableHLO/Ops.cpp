// The parts of StableHLO's custom syntax that a format string cannot say.

#include "Dialect/StableHLO/Ops.h"
#include "Signature.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::pane::stablehlo;

using Operand = OpAsmParser::UnresolvedOperand;

/// Operands that each have a comma after them.
static ParseResult parseLeading(OpAsmParser &parser,
                                SmallVectorImpl<Operand> &operands) {
  Operand operand;
  for (OptionalParseResult parsed;
       (parsed = parser.parseOptionalOperand(operand)).has_value();) {
    if (failed(*parsed) || parser.parseComma())
      return failure();
    operands.push_back(operand);
  }
  return success();
}

static void printLeading(OpAsmPrinter &printer, Operation *,
                         ValueRange operands) {
  llvm::interleave(
      operands, printer, [&](Value operand) { printer << operand << ","; },
      " ");
}

static ParseResult parseCompared(OpAsmParser &parser,
                                 SmallVectorImpl<Operand> &operands,
                                 OrderingAttr &ordering) {
  operands.resize(2);
  return failure(parser.parseOperand(operands[0]) || parser.parseComma() ||
                 parser.parseOperand(operands[1]) ||
                 (succeeded(parser.parseOptionalComma()) &&
                  parser.parseCustomAttributeWithFallback(ordering)));
}

static void printCompared(OpAsmPrinter &printer, Operation *,
                          ValueRange operands, OrderingAttr ordering) {
  printer << operands;
  if (ordering)
    printer << ", " << stringifyOrdering(ordering.getValue());
}

static ParseResult parseFloatFormat(OpAsmParser &parser, IntegerAttr &exponent,
                                    IntegerAttr &mantissa) {
  SMLoc loc = parser.getCurrentLocation();
  StringRef format;
  int32_t exponentBits, mantissaBits;
  if (parser.parseKeyword(&format))
    return failure();
  if (!format.consume_front("e") || format.consumeInteger(10, exponentBits) ||
      !format.consume_front("m") || format.getAsInteger(10, mantissaBits))
    return parser.emitError(loc, "expected a format such as e5m10");
  exponent = parser.getBuilder().getI32IntegerAttr(exponentBits);
  mantissa = parser.getBuilder().getI32IntegerAttr(mantissaBits);
  return success();
}

static void printFloatFormat(OpAsmPrinter &printer, Operation *,
                             IntegerAttr exponent, IntegerAttr mantissa) {
  printer << "e" << exponent.getInt() << "m" << mantissa.getInt();
}

static ParseResult parseUnarySignature(OpAsmParser &parser, Type &input,
                                       Type &result) {
  SMLoc loc = parser.getCurrentLocation();
  SmallVector<Type> inputs;
  if (parseSignature(parser, {}, inputs, result))
    return failure();
  if (inputs.size() != 1)
    return parser.emitError(loc, "must have one operand type");
  input = inputs.front();
  return success();
}

static void printUnarySignature(OpAsmPrinter &printer, Operation *op,
                                Type input, Type result) {
  printSignature(printer, op, {}, input, result);
}

/// `[start:limit, start:limit:stride]`
static ParseResult parseRanges(OpAsmParser &parser, DenseI64ArrayAttr &starts,
                               DenseI64ArrayAttr &limits,
                               DenseI64ArrayAttr &strides) {
  SmallVector<int64_t> from, to, by;
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&] {
        by.push_back(1);
        return failure(parser.parseInteger(from.emplace_back()) ||
                       parser.parseColon() ||
                       parser.parseInteger(to.emplace_back()) ||
                       (succeeded(parser.parseOptionalColon()) &&
                        parser.parseInteger(by.back())));
      }))
    return failure();
  starts = parser.getBuilder().getDenseI64ArrayAttr(from);
  limits = parser.getBuilder().getDenseI64ArrayAttr(to);
  strides = parser.getBuilder().getDenseI64ArrayAttr(by);
  return success();
}

static void printRanges(OpAsmPrinter &printer, Operation *,
                        ArrayRef<int64_t> starts, ArrayRef<int64_t> limits,
                        ArrayRef<int64_t> strides) {
  printer << "[";
  llvm::interleaveComma(llvm::zip(starts, limits, strides), printer,
                        [&](auto range) {
                          auto [start, limit, stride] = range;
                          printer << start << ":" << limit;
                          if (stride != 1)
                            printer << ":" << stride;
                        });
  printer << "]";
}

static ParseResult parsePairwise(OpAsmParser &parser,
                                 SmallVectorImpl<Type> &inputs,
                                 SmallVectorImpl<Type> &results) {
  if (parser.parseTypeList(inputs))
    return failure();
  results.assign(inputs);
  return success();
}

static void printPairwise(OpAsmPrinter &printer, Operation *, TypeRange inputs,
                          TypeRange) {
  printer << inputs;
}

static ParseResult parseTupleType(OpAsmParser &parser,
                                  SmallVectorImpl<Type> &inputs, Type &result) {
  TupleType tuple;
  if (parser.parseType(tuple))
    return failure();
  llvm::append_range(inputs, tuple.getTypes());
  result = tuple;
  return success();
}

static void printTupleType(OpAsmPrinter &printer, Operation *, TypeRange,
                           Type result) {
  printer << result;
}

/// A quantized constant has a type of its own, and so the generic form's tail.
ParseResult ConstantOp::parse(OpAsmParser &parser, OperationState &state) {
  if (succeeded(parser.parseOptionalLParen())) {
    if (parser.parseRParen())
      return failure();
    bool angled = succeeded(parser.parseOptionalLess());
    if (angled && (parser.parseOptionalAttrDict(state.attributes) ||
                   parser.parseGreater()))
      return failure();
    return failure(parser.parseOptionalAttrDict(state.attributes) ||
                   parser.parseColon() || parser.parseLParen() ||
                   parser.parseRParen() ||
                   parser.parseArrowTypeList(state.types));
  }
  ElementsAttr value;
  if (parser.parseOptionalAttrDict(state.attributes) ||
      parser.parseAttribute(value, getValueAttrName(state.name),
                            state.attributes))
    return failure();
  state.addTypes(value.getType());
  return success();
}

void ConstantOp::print(OpAsmPrinter &printer) {
  if (getValue().getType() != getType()) {
    printer << "()";
    printer.printOptionalAttrDict((*this)->getAttrs());
    printer << " : () -> " << getType();
    return;
  }
  printer.printOptionalAttrDict((*this)->getAttrs(), {getValueAttrName()});
  printer << " " << getValue();
}

/// The region that `applies NAME` stands for.
static void buildAppliedReducer(OperationState &state, StringRef name,
                                Type element) {
  auto type = RankedTensorType::get({}, element);
  Location loc = state.location;
  OpBuilder builder(state.getContext());
  Block *body =
      builder.createBlock(state.addRegion(), {}, {type, type}, {loc, loc});
  Operation *applied = builder.create(loc, builder.getStringAttr(name),
                                      body->getArguments(), {type});
  ReturnOp::create(builder, loc, applied->getResults());
}

/// `reducer(%acc0: T, %next0: T) (%acc1: U, %next1: U) {...}`
static ParseResult parseReducer(OpAsmParser &parser, OperationState &state) {
  SmallVector<OpAsmParser::Argument> accumulators, elements;
  if (parser.parseKeyword("reducer"))
    return failure();
  while (succeeded(parser.parseOptionalLParen()))
    if (parser.parseArgument(accumulators.emplace_back(), true) ||
        parser.parseComma() ||
        parser.parseArgument(elements.emplace_back(), true) ||
        parser.parseRParen())
      return failure();
  accumulators.append(elements);
  return parser.parseRegion(*state.addRegion(), accumulators);
}

ParseResult ReduceOp::parse(OpAsmParser &parser, OperationState &state) {
  SMLoc loc = parser.getCurrentLocation();
  SmallVector<Operand> operands, inits;
  if (parser.parseCommaSeparatedList([&] {
        return failure(parser.parseLParen() ||
                       parser.parseOperand(operands.emplace_back()) ||
                       parser.parseKeyword("init") || parser.parseColon() ||
                       parser.parseOperand(inits.emplace_back()) ||
                       parser.parseRParen());
      }))
    return failure();
  operands.append(inits);

  StringRef applied;
  DenseI64ArrayAttr dimensions;
  FunctionType type;
  if ((succeeded(parser.parseOptionalKeyword("applies")) &&
       parser.parseKeyword(&applied)) ||
      parser.parseKeyword("across") || parser.parseKeyword("dimensions") ||
      parser.parseEqual() ||
      parser.parseCustomAttributeWithFallback(dimensions) ||
      parser.parseOptionalAttrDict(state.attributes) ||
      parser.parseColonType(type) ||
      parser.resolveOperands(operands, type.getInputs(), loc, state.operands))
    return failure();
  state.addAttribute(getDimensionsAttrName(state.name), dimensions);
  state.addTypes(type.getResults());
  if (applied.empty())
    return parseReducer(parser, state);
  parser.getContext()->getOrLoadDialect(applied.split('.').first);
  buildAppliedReducer(state, applied,
                      getElementTypeOrSelf(type.getInputs().back()));
  return success();
}

void ReduceOp::print(OpAsmPrinter &printer) {
  llvm::interleaveComma(llvm::zip(getInputs(), getInits()), printer,
                        [&](auto pair) {
                          auto [input, init] = pair;
                          printer << "(" << input << " init: " << init << ")";
                        });
  printer << " across dimensions = ";
  printer.printStrippedAttrOrType(getDimensionsAttr());
  printer.printOptionalAttrDict((*this)->getAttrs(), {getDimensionsAttrName()});
  printer << " : ";
  printer.printFunctionalType(*this);
  printer << " reducer";
  ArrayRef<BlockArgument> arguments = getBody().getArguments();
  for (auto [accumulator, element] :
       llvm::zip(arguments, arguments.drop_front(arguments.size() / 2))) {
    printer << "(";
    printer.printRegionArgument(accumulator);
    printer << ", ";
    printer.printRegionArgument(element);
    printer << ") ";
  }
  printer.printRegion(getBody(), /*printEntryBlockArgs=*/false);
}

ParseResult WhileOp::parse(OpAsmParser &parser, OperationState &state) {
  SMLoc loc = parser.getCurrentLocation();
  SmallVector<OpAsmParser::Argument> carried;
  SmallVector<Operand> inits;
  if (parser.parseAssignmentList(carried, inits) ||
      parser.parseOptionalColonTypeList(state.types) ||
      parser.resolveOperands(inits, state.types, loc, state.operands))
    return failure();
  for (auto [argument, type] : llvm::zip(carried, state.types))
    argument.type = type;
  return failure(parser.parseOptionalAttrDictWithKeyword(state.attributes) ||
                 parser.parseKeyword("cond") ||
                 parser.parseRegion(*state.addRegion(), carried) ||
                 parser.parseKeyword("do") ||
                 parser.parseRegion(*state.addRegion(), carried));
}

void WhileOp::print(OpAsmPrinter &printer) {
  printer << "(";
  llvm::interleaveComma(llvm::zip(getCond().getArguments(), getInputs()),
                        printer, [&](auto pair) {
                          auto [argument, init] = pair;
                          printer << argument << " = " << init;
                        });
  printer << ")";
  if (getNumOperands())
    printer << " : " << getOperandTypes();
  printer.printOptionalAttrDictWithKeyword((*this)->getAttrs());
  printer << " cond ";
  printer.printRegion(getCond(), /*printEntryBlockArgs=*/false);
  printer << " do ";
  printer.shadowRegionArgs(getBody(), getCond().getArguments());
  printer.printRegion(getBody(), /*printEntryBlockArgs=*/false);
}

#define GET_OP_CLASSES
#include "Dialect/StableHLO/Ops.cpp.inc"

void StableHLODialect::initialize() {
  // Some custom calls become its ops.
  getContext()->loadDialect<ChloDialect>();
  allowUnknownOperations();
  addAttributeDefinitions();
  addElementwiseOps();
  addOperations<
#define GET_OP_LIST
#include "Dialect/StableHLO/Ops.cpp.inc"
      >();
}
