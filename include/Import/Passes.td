// The steps of the import pipeline that are not conversions.

include "mlir/Pass/PassBase.td"

def CheckSupport : Pass<"pane-check-support", "::mlir::ModuleOp"> {
  let summary = "Lists every op that Pane cannot run, in one error";
}

def InlineCalls : Pass<"pane-inline-calls", "::mlir::ModuleOp"> {
  let summary = "Inlines all calls, and erases the private functions";
}

def FlattenTuples : Pass<"pane-flatten-tuples", "::mlir::ModuleOp"> {
  let summary = "Replaces each tuple by its tensors, in depth-first order";
  let dependentDialects = ["::mlir::pane::stablehlo::StableHLODialect"];
}

def RefineShapes : Pass<"pane-refine-shapes", "::mlir::ModuleOp"> {
  let summary = "Infers each '?' dimension from the static ones";
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def SimplifyScalars : Pass<"pane-simplify-scalars", "::mlir::ModuleOp"> {
  let summary = "Cancels wraps and casts, folds integers, and drops dead code";
  let description = [{
    Float ops are never folded: upstream's rules merge chains of casts, which
    drops roundings, and take transcendental functions from the host.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::complex::ComplexDialect"
  ];
}

def VerifyCoreForm : Pass<"pane-verify-core-form", "::mlir::ModuleOp"> {
  let summary = "Rejects whatever is not in the core form";
}

def PrintSupportedOps : Pass<"pane-print-supported-ops", "::mlir::ModuleOp"> {
  let summary = "Prints the ops that Pane imports, as Markdown tables";
  let dependentDialects = [
    "::mlir::cf::ControlFlowDialect", "::mlir::func::FuncDialect",
    "::mlir::pane::stablehlo::CheckDialect",
    "::mlir::pane::stablehlo::ChloDialect",
    "::mlir::pane::stablehlo::SdyDialect",
    "::mlir::pane::stablehlo::StableHLODialect", "::mlir::quant::QuantDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect"
  ];
}
