// A tiled, threaded window runs under the stock runner, with the runtime alone.

// RUN: pane-opt %s --pane-cpu-pipeline > %t
// RUN: FileCheck %s --check-prefix=IR < %t
// RUN: mlir-runner %t --shared-libs=%runtime | FileCheck %s
// RUN: expect-exit 2 pane-opt %s --pane-cpu-pipeline=chip=abacus 2>&1 | FileCheck %s --check-prefix=CHIP

// IR: llvm.func @main() -> f32
// IR: llvm.call @paneRunTasks
// CHIP: abacus

// Each of 31 rows of the window at column 100 sums 100 to 130.
// CHECK: 1.105150e+05
func.func @main() -> f32 {
  %x = stablehlo.iota dim = 1 : tensor<512x512xf32>
  %zero = arith.constant 0.0 : f32
  %sums = pane.reduce_window %x init %zero window [31, 31]
      : tensor<512x512xf32> -> tensor<482x482xf32> {
  ^bb0(%a: f32, %b: f32):
    %r = arith.addf %a, %b : f32
    pane.yield %r : f32
  }
  %at = arith.constant 100 : index
  %sum = tensor.extract %sums[%at, %at] : tensor<482x482xf32>
  return %sum : f32
}
