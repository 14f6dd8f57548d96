// The ops of the chlo dialect.

#include "Dialect/StableHLO/Chlo.h"
#include "Signature.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::pane::stablehlo;

#define GET_OP_CLASSES
#include "Dialect/StableHLO/Chlo.cpp.inc"

void ChloDialect::initialize() {
  allowUnknownOperations();
  addOperations<
#define GET_OP_LIST
#include "Dialect/StableHLO/Chlo.cpp.inc"
      >();
}

ParseResult ChloScanOp::parse(OpAsmParser &parser, OperationState &state) {
  SmallVector<OpAsmParser::UnresolvedOperand> inputs, inits;
  int64_t dimension = 0;
  FunctionType type;
  constexpr auto inParentheses = OpAsmParser::Delimiter::Paren;
  if (parser.parseOperandList(inputs, inParentheses) ||
      parser.parseKeyword("inits") ||
      parser.parseOperandList(inits, inParentheses) ||
      parser.parseKeyword("dimension") || parser.parseEqual() ||
      parser.parseInteger(dimension) ||
      parser.parseOptionalAttrDictWithKeyword(state.attributes) ||
      parser.parseRegion(*state.addRegion()) || parser.parseColonType(type))
    return failure();
  state.addAttribute("dimension",
                     parser.getBuilder().getI64IntegerAttr(dimension));
  state.addTypes(type.getResults());
  inputs.append(inits);
  return parser.resolveOperands(inputs, type.getInputs(), parser.getNameLoc(),
                                state.operands);
}

void ChloScanOp::print(OpAsmPrinter &printer) {
  size_t count = getNumOperands() / 2;
  printer << "(" << getOperands().take_front(count) << ") inits ("
          << getOperands().drop_front(count)
          << ") dimension=" << getDimension();
  printer.printOptionalAttrDictWithKeyword((*this)->getAttrs(), {"dimension"});
  printer << " ";
  printer.printRegion(getBody());
  printer << " : ";
  printer.printFunctionalType(*this);
}

LogicalResult ChloScanOp::inferTypes(SmallVectorImpl<Type> &types) {
  size_t count = getNumOperands() / 2;
  llvm::append_range(types, getOperandTypes());
  auto fits = [&](Type input, Type init) {
    auto whole = cast<RankedTensorType>(input);
    return getDimension() < whole.getShape().size() &&
           whole.getShape() == cast<ShapedType>(types.front()).getShape() &&
           init == RankedTensorType(RankedTensorType::Builder(whole).dropDim(
                       getDimension()));
  };
  ArrayRef<Type> inits = ArrayRef(types).drop_front(count);
  if (count == 0 ||
      !llvm::equal(ArrayRef(types).take_front(count), inits, fits) ||
      !llvm::equal(getBody().getArgumentTypes(),
                   llvm::concat<const Type>(inits, inits)))
    return emitOpError("needs inputs of one shape, and for each an init that "
                       "is like one slice of it");
  return success();
}
