// Attributes, and the handling of whatever these dialects do not define.

#include "Dialect/StableHLO/Dialects.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::pane;
using namespace mlir::pane::stablehlo;

#include "Dialect/StableHLO/check.cpp.inc"
#include "Dialect/StableHLO/chlo.cpp.inc"
#include "Dialect/StableHLO/sdy.cpp.inc"
#include "Dialect/StableHLO/stablehlo.cpp.inc"

#include "Dialect/StableHLO/Enums.cpp.inc"
#include "Dialect/StableHLO/Interfaces.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "Dialect/StableHLO/Attributes.cpp.inc"

bool stablehlo::isComplexOfFloats(Type type) {
  auto complex = dyn_cast<ComplexType>(type);
  return complex && isa<FloatType>(complex.getElementType());
}

bool stablehlo::isUniformQuantized(Type type) {
  return isa<quant::UniformQuantizedType, quant::UniformQuantizedPerAxisType>(
      type);
}

Type stablehlo::getExpressedType(Type type) {
  return isUniformQuantized(type)
             ? cast<quant::QuantizedType>(type).getExpressedType()
             : type;
}

InFlightDiagnostic stablehlo::emitUnsupported(Location loc, const Twine &what) {
  return emitError(loc) << what
                        << " is not supported; docs/importing.md lists what is";
}

ParseResult stablehlo::rejectCustomSyntax(OpAsmParser &,
                                          OperationState &state) {
  return emitUnsupported(state.location, "'" + state.name.getStringRef() + "'");
}

StringRef stablehlo::findFunctionOfCall(StringRef target) {
  // JAX calls a library of its own for each platform.
  if (target.consume_back("_ffi") &&
      llvm::is_contained({"cpu", "cu", "hip"}, target.split('_').first) &&
      llvm::is_contained({"lgamma", "digamma"}, target.split('_').second))
    return target.split('_').second;
  // An export names in this way what StableHLO had no op for.
  bool isKnown = target.consume_front("mhlo.") &&
                 llvm::is_contained({"acos", "acosh", "asin", "asinh", "atanh",
                                     "cosh", "erf", "sinh", "tan"},
                                    target);
  return isKnown ? target : "";
}

CallTarget stablehlo::classifyCallTarget(StringRef name) {
  if (!findFunctionOfCall(name).empty())
    return CallTarget::Function;
  return llvm::StringSwitch<CallTarget>(name)
      .Cases({"Sharding", "LayoutConstraint", "annotate_device_placement",
              "xla.sdy.FuncResultSharding"},
             CallTarget::Annotation)
      .Cases({"check.eq", "check.expect_eq", "check.expect_almost_eq",
              "check.expect_close"},
             CallTarget::Check)
      .Case("AllocateBuffer", CallTarget::Allocation)
      .Case("shape_assertion", CallTarget::ShapeAssertion)
      .Case("stablehlo.dynamic_reduce_window", CallTarget::DynamicWindow)
      .Default(CallTarget::Unknown);
}

void StableHLODialect::addAttributeDefinitions() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "Dialect/StableHLO/Attributes.cpp.inc"
      >();
}

/// Keeps an attribute that Pane has no use for as text.
static Attribute parseOpaque(const Dialect &dialect, DialectAsmParser &parser) {
  Builder &builder = parser.getBuilder();
  return OpaqueAttr::get(builder.getStringAttr(dialect.getNamespace()),
                         parser.getFullSymbolSpec(), builder.getNoneType());
}

Attribute StableHLODialect::parseAttribute(DialectAsmParser &parser,
                                           Type type) const {
  StringRef mnemonic;
  Attribute attribute;
  if (generatedAttributeParser(parser, &mnemonic, type, attribute).has_value())
    return attribute;
  return parseOpaque(*this, parser);
}

void StableHLODialect::printAttribute(Attribute attribute,
                                      DialectAsmPrinter &printer) const {
  (void)generatedAttributePrinter(attribute, printer);
}

// MLIR itself prints opaque attributes, which are all that these three have.
#define PANE_OPAQUE_ATTRIBUTES(Class)                                          \
  Attribute Class::parseAttribute(DialectAsmParser &parser, Type) const {      \
    return parseOpaque(*this, parser);                                         \
  }                                                                            \
  void Class::printAttribute(Attribute, DialectAsmPrinter &) const {}
PANE_OPAQUE_ATTRIBUTES(ChloDialect)
PANE_OPAQUE_ATTRIBUTES(SdyDialect)
PANE_OPAQUE_ATTRIBUTES(CheckDialect)
