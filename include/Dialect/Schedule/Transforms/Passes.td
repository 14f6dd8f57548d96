// Passes that decide how each window is computed.

include "mlir/Pass/PassBase.td"

def NormalizeReducers : Pass<"pane-normalize-reducers"> {
  let summary = "Turns each associative reducer into a monoid";
  let description = [{
    Each window becomes a `sched.window`. An associative one gets a reducer with
    an identity, which becomes its init. Maps before and after it encode the
    elements, and apply the real init once. Narrow floats widen to `f32`, float
    minima and maxima work on ordered integers, and a reducer without an
    identity carries a flag that says whether it has seen an element.
  }];
  let dependentDialects = ["::mlir::linalg::LinalgDialect",
    "::mlir::scf::SCFDialect", "::mlir::complex::ComplexDialect",
    "::mlir::pane::sched::ScheduleDialect", "::mlir::math::MathDialect"];
}

def SeparateWindows : Pass<"pane-separate-windows"> {
  let summary = "Splits monoid windows into axes and chooses a method for each";
  let description = [{
    It normalizes the reducers, and writes the steps of each schedule. A window
    that gets none takes the general path. An optimisation remark of the category
    `pane` says what each window got.
  }];
  let options = [
    Option<"method", "method", "std::string", "",
           "Use this wherever it applies: direct, doubling, van-herk or general">,
    Option<"forGpu", "gpu", "bool", "false",
           "If the module has no target, give it that of any GPU">
  ];
  let dependentDialects = ["::mlir::linalg::LinalgDialect",
    "::mlir::scf::SCFDialect", "::mlir::complex::ComplexDialect",
    "::mlir::pane::sched::ScheduleDialect", "::mlir::math::MathDialect"];
}

def TileWindows : Pass<"pane-tile-windows"> {
  let summary = "Makes the decisions that each schedule leaves open";
  let description = [{
    The cost model chooses levels, tiles and chunks for the module's target. It
    runs after fusion, since a costly input is worth staging. A direct window that
    needs no scratch becomes a `linalg.generic` with reduction iterators. If no
    tile fits, each step becomes a window of its own, or else plain maps.

    ```text
    schedule <[<doubling [0]>]>
    // becomes
    schedule <[<doubling [0] levels [4, 16]>] tile [512], staged = true>
    ```
  }];
  let dependentDialects = ["::mlir::linalg::LinalgDialect",
    "::mlir::scf::SCFDialect", "::mlir::complex::ComplexDialect",
    "::mlir::pane::sched::ScheduleDialect"];
}
