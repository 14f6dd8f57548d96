// The steps of the import pipeline that are not conversions.

include "mlir/Pass/PassBase.td"

def CheckSupport : Pass<"pane-check-support", "::mlir::ModuleOp"> {
  let summary = "Lists every op that Pane cannot run, in one error";
  let description = [{
    It also rejects nested modules and regions of several blocks, and turns
    constants that are stored as resources into dense ones.
    It drops `fastmath`, `overflow` and `exact` flags before anything is folded.
  }];
}

def InlineCalls : Pass<"pane-inline-calls", "::mlir::ModuleOp"> {
  let summary = "Inlines all calls, and erases the private functions";
  let description = [{
    A `stablehlo.composite` counts as a call of its decomposition. Unlike
    upstream's inliner, this one folds nothing, and so keeps every rounding. It
    rejects recursion, and results that would be too large or too deep.
  }];
}

def FlattenTuples : Pass<"pane-flatten-tuples", "::mlir::ModuleOp"> {
  let summary = "Replaces each tuple by its tensors, in depth-first order";
  let description = [{
    This changes signatures too: each tensor of a tuple becomes an argument or a
    result of its own. Calls must be inlined.
  }];
  let dependentDialects = ["::mlir::pane::stablehlo::StableHLODialect"];
}

def RefineShapes : Pass<"pane-refine-shapes", "::mlir::ModuleOp"> {
  let summary = "Infers each '?' dimension from the static ones";
  let description = [{
    Shapes flow forwards from a function's arguments, through branches and loops.
    A function whose arguments have a `?` keeps all of its own. Calls must be
    inlined and tuples flattened.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::math::MathDialect", "::mlir::scf::SCFDialect",
    "::mlir::tensor::TensorDialect"
  ];
}

def ClampIndices : Pass<"pane-clamp-indices", "::mlir::ModuleOp"> {
  let summary = "Keeps tensor.extract and tensor.insert in bounds";
  let description = [{
    Clamps each index that is not provably in bounds to the nearest element. An
    empty tensor reads as zero, and is not written. A linalg op whose indexing
    map may leave its operand is refused. Where that depends on a `?`, a shape
    check refuses the empty tensor or the short operand.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::complex::ComplexDialect",
    "::mlir::linalg::LinalgDialect", "::mlir::quant::QuantDialect",
    "::mlir::tensor::TensorDialect"
  ];
}

def CheckShapes : Pass<"pane-check-shapes", "::mlir::ModuleOp"> {
  let summary = "Computes and checks all run-time sizes at a function's start";
  let description = [{
    Each `?` becomes arithmetic on `tensor.dim` of the arguments, and each rule
    about it one `cf.assert`. A size that depends on data is refused, and so is a
    rule that no sizes can meet. Ops must be those of the core form.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
    "::mlir::complex::ComplexDialect", "::mlir::tensor::TensorDialect"
  ];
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
  let description = [{
    It ends the import, so that the interpreter and the lowerings meet only the
    [core form](architecture.md#the-core-form). It changes nothing.
  }];
}

def PrintSupportedOps : Pass<"pane-print-supported-ops", "::mlir::ModuleOp"> {
  let summary = "Prints the ops that Pane imports, as Markdown tables";
  let description = [{
    These are the tables of [Importing](importing.md#supported-ops). They come
    from the registered ops and their constraints, and not from the input.
  }];
  let dependentDialects = [
    "::mlir::cf::ControlFlowDialect", "::mlir::func::FuncDialect",
    "::mlir::pane::stablehlo::CheckDialect",
    "::mlir::pane::stablehlo::ChloDialect",
    "::mlir::pane::stablehlo::SdyDialect",
    "::mlir::pane::stablehlo::StableHLODialect", "::mlir::quant::QuantDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect"
  ];
}
