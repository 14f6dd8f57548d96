// The pane dialect and its ops.

#ifndef PANE_DIALECT_PANE_PANEOPS_H
#define PANE_DIALECT_PANE_PANEOPS_H

#include "Utils/Types.h"
#include "Utils/Window.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "Dialect/Pane/IR/PaneDialect.h.inc"

#define GET_OP_CLASSES
#include "Dialect/Pane/IR/PaneOps.h.inc"

namespace mlir::pane::attrs {
/// On an `scf.for` of the core form whose iterations touch different elements.
constexpr StringLiteral parallel = "pane.parallel";
} // namespace mlir::pane::attrs

#endif // PANE_DIALECT_PANE_PANEOPS_H
