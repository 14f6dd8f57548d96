// Translates single HLO instructions to StableHLO ops.

#ifndef PANE_LIB_IMPORT_HLO_INSTRUCTIONS_H
#define PANE_LIB_IMPORT_HLO_INSTRUCTIONS_H

#include "Syntax.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::pane::hlo {

/// Where an instruction is translated.
struct Scope {
  Source &source;
  OpBuilder &builder;
  /// The computations before this one.
  const DenseMap<StringRef, func::FuncOp> &functions;
  const Computation &computation;
  /// The results of the instructions before this one.
  ArrayRef<Value> values;
};

/// Gives null after an error.
Type translateShape(Source &source, const Shape &shape);
Value translateInstruction(const Scope &scope, const Instruction &instruction);

/// How `instruction` is listed if Pane cannot run it.
std::optional<std::string> describeUnsupported(MLIRContext *context,
                                               const Instruction &instruction);

} // namespace mlir::pane::hlo

#endif // PANE_LIB_IMPORT_HLO_INSTRUCTIONS_H
