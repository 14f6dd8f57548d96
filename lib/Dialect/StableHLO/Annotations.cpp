// The ops of the sdy and check dialects.

#include "Dialect/StableHLO/Annotations.h"
#include "Dialect/StableHLO/Ops.h"
#include "mlir/IR/Builders.h"

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::stablehlo;

/// Skips one token of a mesh or a sharding.
static bool skipToken(OpAsmParser &parser) {
  using Parse = ParseResult (AsmParser::*)();
  for (Parse parse :
       {&AsmParser::parseOptionalLSquare, &AsmParser::parseOptionalRSquare,
        &AsmParser::parseOptionalLBrace, &AsmParser::parseOptionalRBrace,
        &AsmParser::parseOptionalLParen, &AsmParser::parseOptionalRParen,
        &AsmParser::parseOptionalComma, &AsmParser::parseOptionalColon,
        &AsmParser::parseOptionalEqual, &AsmParser::parseOptionalQuestion})
    if (succeeded((parser.*parse)()))
      return true;
  std::string word;
  StringAttr symbol;
  APInt number;
  return succeeded(parser.parseOptionalKeywordOrString(&word)) ||
         succeeded(parser.parseOptionalSymbolName(symbol)) ||
         parser.parseOptionalInteger(number).has_value();
}

/// Skips `<...>`: on one device, no mesh or sharding changes a result.
static ParseResult parseIgnored(OpAsmParser &parser,
                                NamedAttrList &attributes) {
  if (parser.parseLess())
    return failure();
  for (int depth = 1; depth > 0;) {
    if (succeeded(parser.parseOptionalLess()))
      ++depth;
    else if (succeeded(parser.parseOptionalGreater()))
      --depth;
    else if (!skipToken(parser))
      return parser.parseGreater();
  }
  return parser.parseOptionalAttrDict(attributes);
}

static void printIgnored(OpAsmPrinter &printer, Operation *, DictionaryAttr) {
  printer << "<[]>";
}

#define GET_OP_CLASSES
#include "Dialect/StableHLO/Annotations.cpp.inc"

void SdyDialect::initialize() {
  allowUnknownOperations();
  addOperations<MeshOp, ReshardOp, ShardingConstraintOp, ShardingGroupOp>();
}

void CheckDialect::initialize() {
  allowUnknownOperations();
  addOperations<ExpectAlmostEqConstOp, ExpectAlmostEqOp, ExpectCloseOp,
                ExpectEqConstOp, ExpectEqOp>();
}

bool stablehlo::isCheck(Operation *op) {
  if (auto call = dyn_cast<CustomCallOp>(op))
    return classifyCallTarget(call.getCallTargetName()) == CallTarget::Check;
  return op->isRegistered() && isa<CheckDialect>(op->getDialect());
}

Expectation stablehlo::readCheck(Operation *check) {
  auto call = dyn_cast<CustomCallOp>(check);
  Expectation read{
      .name = call ? call.getCallTargetName() : check->getName().getStringRef(),
      .constant =
          call ? nullptr : check->getAttrOfType<DenseElementsAttr>("value")};
  // StableHLO's interpreter has looser defaults for the custom calls.
  if (read.name == "check.eq") {
    read.tolerance = 1e-4;
  } else if (read.name.contains("almost_eq")) {
    auto given = check->getAttrOfType<FloatAttr>("tolerance");
    read.tolerance = given ? given.getValueAsDouble() : call ? 1e-3 : 1e-4;
  } else if (read.name.ends_with("close")) {
    auto given = check->getAttrOfType<IntegerAttr>("max_ulp_difference");
    read.maxUlps = given ? given.getValue().getLimitedValue() : call ? 3 : 1;
  }
  return read;
}
