// Upstream folds each of these to its first operand, which infinities, zeros of either sign and the
// branch of the logarithm tell apart.
// DEFINE: %{runs} = --run=cpu,guard --run=cuda-sim --run=rocm-sim
// RUN: pane-differ %s --exact --input='3xcomplex<f64>=(inf,1)(-0,-0)(-1,-0)' %{runs}
// RUN: pane-runner %s --entry=logarithm --target=cpu --input='2xcomplex<f64>=(0.5,7)(1,-9)' --compare

!z = tensor<3xcomplex<f64>>

func.func @main(%z: !z) -> (!z, !z, !z, !z, !z) {
  %zero = stablehlo.constant dense<(0.0, 0.0)> : !z
  %one = stablehlo.constant dense<(1.0, 0.0)> : !z
  %difference = stablehlo.subtract %z, %z : !z
  %added_back = stablehlo.add %difference, %z : !z
  %sum = stablehlo.add %z, %z : !z
  %taken_back = stablehlo.subtract %sum, %z : !z
  %plus_zero = stablehlo.add %z, %zero : !z
  %times_one = stablehlo.multiply %z, %one : !z
  %over_one = stablehlo.divide %z, %one : !z
  return %added_back, %taken_back, %plus_zero, %times_one, %over_one : !z, !z, !z, !z, !z
}

func.func @logarithm(%z: tensor<2xcomplex<f64>>) -> tensor<2xcomplex<f64>> {
  %power = stablehlo.exponential %z : tensor<2xcomplex<f64>>
  %principal = stablehlo.log %power : tensor<2xcomplex<f64>>
  return %principal : tensor<2xcomplex<f64>>
}
