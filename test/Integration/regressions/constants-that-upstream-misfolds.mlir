// Ops on constants give what they give at run time, also where upstream's folds do not.
// DEFINE: %{check} = --expected-output=4xf8E3M4=-7,-6,-6,inf --expected-output=2xf32=2,2 \
// DEFINE:   --expected-output=1xf16=3
// RUN: pane-runner %s --target=interpreter %{check}
// RUN: pane-runner %s --target=cpu %{check}
// RUN: pane-runner %s --target=cuda-sim %{check}
// RUN: pane-runner %s --target=rocm-sim %{check}
// RUN: pane-opt %s --pane-import-pipeline --canonicalize -o %t.core.mlir
// RUN: pane-runner %t.core.mlir %{check}
// RUN: pane-compile %s --emit=kernel | pane-opt --canonicalize -o %t.kernel.mlir
// RUN: pane-runner %t.kernel.mlir %{check}

func.func @main() -> (tensor<4xf8E3M4>, tensor<2xf32>, tensor<1xf16>) {
  %x = arith.constant -6.25 : f8E3M4
  %largest = arith.constant 15.5 : f8E3M4
  %floor = math.floor %x : f8E3M4
  %ceil = math.ceil %x : f8E3M4
  %nearest = math.roundeven %x : f8E3M4
  %beyond = math.ceil %largest : f8E3M4
  %whole = tensor.from_elements %floor, %ceil, %nearest, %beyond : tensor<4xf8E3M4>

  %signalling = arith.constant 0x7F800001 : f32
  %two = arith.constant 2.0 : f32
  %max = arith.maxnumf %signalling, %two : f32
  %min = arith.minnumf %two, %signalling : f32
  %numbers = tensor.from_elements %max, %min : tensor<2xf32>

  %halves = arith.constant dense<0x7C01> : tensor<2xf16>
  %three = arith.constant 3.0 : f16
  %window = pane.reduce_window %halves init %three window [2] : tensor<2xf16> -> tensor<1xf16> {
  ^bb0(%a: f16, %b: f16):
    %larger = arith.maxnumf %a, %b : f16
    pane.yield %larger : f16
  }
  return %whole, %numbers, %window : tensor<4xf8E3M4>, tensor<2xf32>, tensor<1xf16>
}
