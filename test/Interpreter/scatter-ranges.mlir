// The run that finds ranges reads all bits of a choice, so it sends the value where the plain run does.
// DEFINE: %{run} = pane-runner %s --target=interpreter --input=1xf32=0 --input=1xi64=257
// RUN: %{run} --expected-output=2xf32=0,1.0000002
// RUN: not %{run} --expected-output=2xf32=0,1.1 2>&1 | FileCheck %s

// CHECK: rounding allows the first 0.99999905 to 1.000001
func.func @main(%x: tensor<1xf32>, %at: tensor<1xi64>) -> tensor<2xf32> {
  %g = math.exp %x : tensor<1xf32>
  %zeros = arith.constant dense<0.0> : tensor<2xf32>
  %dx = sched.scatter %g at %at into %zeros window [258] padding [[256, 0]]
      : tensor<1xf32>, tensor<1xi64> into tensor<2xf32> {
  ^bb0(%so_far: f32, %next: f32):
    %sum = arith.addf %so_far, %next : f32
    sched.yield %sum : f32
  }
  return %dx : tensor<2xf32>
}
