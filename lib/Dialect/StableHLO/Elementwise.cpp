// The syntax and the one shape rule of the elementwise ops.

#include "Dialect/StableHLO/Dialects.h"
#include "Signature.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::stablehlo;

ParseResult stablehlo::parseSignature(OpAsmParser &parser, Operands operands,
                                      SmallVectorImpl<Type> &inputs,
                                      Type &result) {
  SMLoc loc = parser.getCurrentLocation();
  if (parser.parseTypeList(inputs))
    return failure();
  if (auto function = dyn_cast<FunctionType>(inputs.front())) {
    if (function.getNumResults() != 1)
      return parser.emitError(loc, "must have one result type");
    inputs.assign(function.getInputs().begin(), function.getInputs().end());
    result = function.getResult(0);
    return success();
  }
  if (succeeded(parser.parseOptionalArrow()))
    return parser.parseType(result);
  result = inputs.back();
  if (inputs.size() < operands.size())
    inputs.resize(operands.size(), result);
  return success();
}

void stablehlo::printSignature(OpAsmPrinter &printer, Operation *op, ValueRange,
                               TypeRange inputs, Type result) {
  if (llvm::count(inputs, result) == std::ssize(inputs))
    printer << result;
  else
    printer.printFunctionalType(op);
}

static Type getPartType(Type type) {
  auto complex = dyn_cast<ComplexType>(type);
  return complex ? complex.getElementType() : type;
}

/// In the short form the one type is the result's.
static ParseResult parseComplexSignature(OpAsmParser &parser, Operands operands,
                                         SmallVectorImpl<Type> &inputs,
                                         Type &result) {
  if (parseSignature(parser, operands, inputs, result))
    return failure();
  if (auto tensor = dyn_cast<RankedTensorType>(result))
    llvm::replace(inputs, result,
                  Type(tensor.clone(getPartType(tensor.getElementType()))));
  return success();
}
static constexpr auto printComplexSignature = printSignature;

#define GET_OP_CLASSES
#include "Dialect/StableHLO/Elementwise.h.inc"
#define GET_OP_CLASSES
#include "Dialect/StableHLO/Elementwise.cpp.inc"

void StableHLODialect::addElementwiseOps() {
  addOperations<
#define GET_OP_LIST
#include "Dialect/StableHLO/Elementwise.cpp.inc"
      >();
}

/// Quantized types are alike whatever their scales.
static bool areAlike(Type a, Type b) {
  return isUniformQuantized(a) == isUniformQuantized(b) &&
         getExpressedType(a) == getExpressedType(b);
}

static Type inferElement(ElementRule rule, Type input, Type declared) {
  switch (rule) {
  case ElementRule::Boolean:
    return IntegerType::get(input.getContext(), 1);
  case ElementRule::Complex:
    return ComplexType::get(input);
  case ElementRule::Declared:
  case ElementRule::Quantized:
    return declared;
  case ElementRule::Expressed:
    return getExpressedType(input);
  case ElementRule::Part:
    input = getPartType(input);
    [[fallthrough]];
  default:
    return areAlike(input, declared) ? declared : input;
  }
}

LogicalResult stablehlo::inferPointwise(Operation *op, unsigned arity,
                                        ElementRule rule,
                                        SmallVectorImpl<Type> &types) {
  if (op->getNumOperands() != arity)
    return op->emitOpError() << "takes " << arity << " operands, but has "
                             << op->getNumOperands();
  bool broadcasts = rule == ElementRule::Select || rule == ElementRule::Clamp;
  auto main = cast<RankedTensorType>(op->getOperand(broadcasts).getType());
  for (auto [i, operand] : llvm::enumerate(op->getOperandTypes())) {
    auto type = cast<RankedTensorType>(operand);
    bool isPredicate = rule == ElementRule::Select && i == 0;
    bool mayBeScalar = isPredicate || rule == ElementRule::Clamp;
    if (isPredicate && !type.getElementType().isInteger(1))
      return op->emitOpError() << "predicate " << type << " is not boolean";
    if ((failed(verifyCompatibleShape(type, main)) &&
         !(mayBeScalar && type.getRank() == 0)) ||
        !(isPredicate ||
          areAlike(type.getElementType(), main.getElementType())))
      return op->emitOpError() << "operand " << i << " is a " << type
                               << ", which does not match " << main;
  }
  Type declared = getElementTypeOrSelf(op->getResult(0));
  if (rule == ElementRule::Quantized && !isUniformQuantized(declared))
    return op->emitOpError() << "result " << declared << " is not quantized";
  types.push_back(
      main.clone(inferElement(rule, main.getElementType(), declared)));
  return success();
}
