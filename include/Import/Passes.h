// The steps of the import pipeline that are not conversions.

#ifndef PANE_IMPORT_PASSES_H
#define PANE_IMPORT_PASSES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::pane {

#define GEN_PASS_DECL
#include "Import/Passes.h.inc"

/// A part of a program that Pane cannot run.
struct Unsupported {
  /// The name of an op, or `stablehlo.custom_call @target`.
  std::string name;
  Location location;
};

bool isSupportedOp(OperationName name);

/// The name of the op that an HLO opcode becomes, or "" if it is not one op.
std::string findOpForOpcode(MLIRContext *context, StringRef opcode);
SmallVector<std::string> listOpcodes(MLIRContext *context);

/// Emits one error that lists all of `found`. Succeeds if that is empty.
LogicalResult reportUnsupported(ArrayRef<Unsupported> found);

LogicalResult checkSupport(ModuleOp module);
LogicalResult inlineCalls(func::FuncOp function);
void flattenTuples(ModuleOp module);
/// Calls must be inlined, and tuples flattened.
LogicalResult refineShapes(func::FuncOp function);
void simplifyScalars(Operation *root);

} // namespace mlir::pane

#endif // PANE_IMPORT_PASSES_H
