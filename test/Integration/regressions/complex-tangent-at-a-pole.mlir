// The tangents keep their digits beside a pole.

// RUN: pane-runner %s --target=cpu --compare \
// RUN:   --input='4xcomplex<f64>=(1.5707963,1e-9)(1.57,0.006)(1e-9,1.5707963)(0.033,-1.5707963)'

!z = tensor<4xcomplex<f64>>

func.func @main(%z: !z) -> (!z, !z) {
  %tan = stablehlo.tan %z : !z
  %tanh = stablehlo.tanh %z : !z
  return %tan, %tanh : !z, !z
}
