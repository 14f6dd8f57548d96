// The dialects that JAX's exports use, and what their ops share.

#ifndef PANE_DIALECT_STABLEHLO_DIALECTS_H
#define PANE_DIALECT_STABLEHLO_DIALECTS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"

namespace mlir::pane::stablehlo {

bool isComplexOfFloats(Type type);
bool isUniformQuantized(Type type);
/// The float type behind a quantized type; other types stay.
Type getExpressedType(Type type);

/// Marks the ops that compute each element from their operands' elements at
/// the same position. An operand of rank 0 stands for all positions.
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): mlir::Op derives.
template <typename Op> struct Pointwise : OpTrait::TraitBase<Op, Pointwise> {};

/// How a pointwise op's result element follows from its operands' elements.
enum class ElementRule {
  Same,
  Boolean,
  Part, ///< The type of a complex number's parts; other types stay.
  Complex,
  Clamp,
  Select,
  Declared, ///< Whatever the op says.
  Quantized,
  Expressed,
};

LogicalResult inferPointwise(Operation *op, unsigned arity, ElementRule rule,
                             SmallVectorImpl<Type> &types);
LogicalResult verifyShapeRule(Operation *op);

/// Starts the error that says that Pane cannot run `what`.
InFlightDiagnostic emitUnsupported(Location loc, const Twine &what);
ParseResult rejectCustomSyntax(OpAsmParser &parser, OperationState &state);

/// The front end attribute that Python's `pane.associative` gives its barriers.
constexpr StringLiteral associativeMark = "pane_associative";

/// What a `stablehlo.custom_call` does.
enum class CallTarget {
  Unknown,
  Annotation, ///< Returns its operands.
  Check,
  ShapeAssertion,
  // These become other ops when calls are inlined.
  DynamicWindow,
  Function, ///< An elementwise op of CHLO.
  Allocation,
};
CallTarget classifyCallTarget(StringRef name);
/// The op of CHLO that a custom call stands for, without its dialect, or "".
StringRef findFunctionOfCall(StringRef target);

} // namespace mlir::pane::stablehlo

#include "Dialect/StableHLO/check.h.inc"
#include "Dialect/StableHLO/chlo.h.inc"
#include "Dialect/StableHLO/sdy.h.inc"
#include "Dialect/StableHLO/stablehlo.h.inc"

#include "Dialect/StableHLO/Enums.h.inc"
#include "Dialect/StableHLO/Interfaces.h.inc"

#define GET_ATTRDEF_CLASSES
#include "Dialect/StableHLO/Attributes.h.inc"

#endif // PANE_DIALECT_STABLEHLO_DIALECTS_H
