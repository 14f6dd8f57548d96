// Beside y = ix, the sum x^2 + y^2 has lost half of its digits.

// RUN: pane-runner %s --target=cpu --compare --input='complex<f64>=(-0.7,1.300000001)' \
// RUN:   --input='complex<f64>=(1.3,0.7)' | FileCheck %s
// CHECK: (-1.817767011174{{[0-9]*}},10.90303779775{{[0-9]*}})

!z = tensor<complex<f64>>

func.func @main(%y: !z, %x: !z) -> !z {
  %angle = stablehlo.atan2 %y, %x : !z
  return %angle : !z
}
