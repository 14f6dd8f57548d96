// --expected-output and --compare, their tolerances, and the report of a failure.

// DEFINE: %{copy} = pane-runner %S/Inputs/copy.mlir --target=cpu --entry=f32
// RUN: %{copy} --input=2x3xf32=1,2,3,4,nan,6 --expected-output=2x3xf32=1,2,3,4,nan,6
// RUN: expect-exit 1 %{copy} --input=2x3xf32=1,2,3,4,5,6 --expected-output=2x3xf32=1,2.5,3,4,5,9 \
// RUN:   2>&1 | FileCheck %s --check-prefix=REPORT
// REPORT: error: result 0 does not match the expected output: 2 of 6 elements differ; the first, at [0, 1], is 2 but should be 2.5; the largest error is 3, at [1, 2]

// Without arithmetic the default is exact, down to the sign of zero.
// RUN: expect-exit 1 %{copy} --input=2x3xf32=1 --expected-output=2x3xf32=1.0000001
// RUN: expect-exit 1 %{copy} --input=2x3xf32=0 --expected-output=2x3xf32=-0
// RUN: %{copy} --input=2x3xf32=100 --expected-output=2x3xf32=101 --rtol=0.01
// RUN: %{copy} --input=2x3xf32=100 --expected-output=2x3xf32=101 --atol=1
// RUN: expect-exit 1 %{copy} --input=2x3xf32=100 --expected-output=2x3xf32=102 --rtol=0.01
// RUN: expect-exit 1 %{copy} --input=2x3xf32=1 --expected-output=2x3xf32=inf --rtol=10
// RUN: expect-exit 1 %{copy} --input=2x3xf32=nan --expected-output=2x3xf32=1 --atol=1e30
// RUN: expect-exit 1 pane-runner %S/Inputs/copy.mlir --entry=i8 --input=2xi8=-128 \
// RUN:   --expected-output=2xi8=127 --atol=1000 2>&1 | FileCheck %s --check-prefix=INTEGER
// INTEGER: is -128 but should be 127; the largest error is 255

// The sum may be a few roundings off. The maximum beside it may not.
// DEFINE: %{run} = pane-runner %s --target=cpu --verify-each
// RUN: %{run} --random-inputs=7 --compare
// RUN: %{run} --input=4096xf32=1 --expected-output=1xf32=4096.001 --expected-output=1xf32=1
// RUN: expect-exit 1 %{run} --input=4096xf32=1 --expected-output=1xf32=4097 --expected-output=1xf32=1
// RUN: expect-exit 1 %{run} --input=4096xf32=1 --expected-output=1xf32=4096 --expected-output=1xf32=1.0000001
// RUN: expect-exit 1 %{run} --input=4096xf32=1 --expected-output=1xf32=4096.001 --expected-output=1xf32=1 --rtol=0

// A seed decides the random inputs.
// RUN: %{copy} --random-inputs=1 > %t.a
// RUN: %{copy} --random-inputs=1 | cmp - %t.a
// RUN: %{copy} --random-inputs=2 | not cmp -s - %t.a

func.func @main(%x: tensor<4096xf32>) -> (tensor<1xf32>, tensor<1xf32>) {
  %zero = arith.constant 0.0 : f32
  %sum = pane.reduce_window %x init %zero window [4096] : tensor<4096xf32> -> tensor<1xf32> {
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    pane.yield %c : f32
  }
  %max = pane.reduce_window %x init %zero window [4096] : tensor<4096xf32> -> tensor<1xf32> {
  ^bb0(%a: f32, %b: f32):
    %c = arith.maximumf %a, %b : f32
    pane.yield %c : f32
  }
  return %sum, %max : tensor<1xf32>, tensor<1xf32>
}
