// The pass that leaves only scalars that every back end handles exactly.

include "mlir/Pass/PassBase.td"

def LegalizeScalars : Pass<"pane-legalize-scalars", "::mlir::ModuleOp"> {
  let summary = "Rewrites narrow floats, complex numbers and stored booleans";
  let description = [{
    In the kernel form, a boolean in a buffer becomes a byte, a complex number
    becomes two floats, and a float narrower than `f32` becomes its bits. An op
    on such a float is done in `f32` and rounded. Each conversion becomes
    branch-free code that rounds once, unless an option says that the chip has
    an instruction for it. Then, in kernels and private functions, it is left
    as `bitcast(truncf)` from `f32`, or as `extf(bitcast)` to `f32`.
  }];
  let options = [
    Option<"nativeF16", "native-f16", "bool", "false",
           "The chip converts between f32 and f16">,
    Option<"nativeBF16", "native-bf16", "bool", "false",
           "The chip rounds f32 to bf16, subnormals included">,
    Option<"nativeF8", "native-f8", "bool", "false",
           "The chip converts between f32 and both 8-bit floats">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::math::MathDialect"
  ];
}
