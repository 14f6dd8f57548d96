// The short ways in which StableHLO and CHLO write an op's types.

#ifndef PANE_LIB_DIALECT_STABLEHLO_SIGNATURE_H
#define PANE_LIB_DIALECT_STABLEHLO_SIGNATURE_H

#include "mlir/IR/OpImplementation.h"

namespace mlir::pane::stablehlo {

using Operands = ArrayRef<OpAsmParser::UnresolvedOperand>;

/// Reads `(A, B) -> R`, `A, B -> R`, or a list whose last type is that of the
/// remaining operands and of the result.
ParseResult parseSignature(OpAsmParser &parser, Operands operands,
                           SmallVectorImpl<Type> &inputs, Type &result);
void printSignature(OpAsmPrinter &printer, Operation *op, ValueRange operands,
                    TypeRange inputs, Type result);

} // namespace mlir::pane::stablehlo

#endif // PANE_LIB_DIALECT_STABLEHLO_SIGNATURE_H
