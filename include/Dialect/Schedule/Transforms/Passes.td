// Passes that rewrite windows into cheaper windows.

include "mlir/Pass/PassBase.td"

def NormalizeReducers : Pass<"pane-normalize-reducers"> {
  let summary = "Turns each associative reducer into a monoid";
  let description = [{
    Gives each associative window a reducer with an identity, which becomes its
    init, and marks it `pane.monoid`. Maps before and after it encode the
    elements, and apply the real init once. Narrow floats widen to `f32`, float
    minima and maxima work on ordered integers, and a reducer without an
    identity carries a flag that says whether it has seen an element.
  }];
  let dependentDialects = ["::mlir::linalg::LinalgDialect",
    "::mlir::math::MathDialect", "::mlir::complex::ComplexDialect"];
}

def SeparateWindows : Pass<"pane-separate-windows"> {
  let summary = "Splits monoid windows into axes and chooses a method for each";
  let description = [{
    Each resulting window has a `pane.method`: `direct`, `doubling`, `van-herk`,
    `tree` or `scan`. A window without one takes the general path. An
    optimisation remark of the category `pane` says what each window got.
  }];
  let options = [
    Option<"method", "method", "std::string", "",
           "Use this wherever it applies: direct, doubling, van-herk or general">,
    Option<"forGpu", "gpu", "bool", "false", "Use the cost model of a GPU">
  ];
  let dependentDialects = ["::mlir::linalg::LinalgDialect",
    "::mlir::scf::SCFDialect"];
}
