// The dialects of the core form, for the passes that build it.

include "mlir/Pass/PassBase.td"

class CoreFormPass<string flag> : Pass<flag, "::mlir::ModuleOp"> {
  list<string> coreDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::complex::ComplexDialect", "::mlir::linalg::LinalgDialect",
    "::mlir::math::MathDialect", "::mlir::pane::PaneDialect",
    "::mlir::scf::SCFDialect"
  ];
  let dependentDialects = coreDialects;
}
