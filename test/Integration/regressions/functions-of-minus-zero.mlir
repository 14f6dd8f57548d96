// The vendors' math libraries keep the sign of a zero.

// RUN: for target in cpu cuda-sim rocm-sim; do \
// RUN:   pane-runner %s --target=$target --input=2xf32=-0,0 --input=2xf64=-0,0 | FileCheck %s || exit; done
// CHECK-COUNT-6: 2xf32=-0 0
// CHECK-COUNT-6: 2xf64=-0 0

!s = tensor<2xf32>
!d = tensor<2xf64>

func.func @main(%s: !s, %d: !d) -> (!s, !s, !s, !s, !s, !s, !d, !d, !d, !d, !d, !d) {
  %s0 = stablehlo.exponential_minus_one %s : !s
  %s1 = stablehlo.log_plus_one %s : !s
  %s2 = stablehlo.sine %s : !s
  %s3 = stablehlo.tan %s : !s
  %s4 = stablehlo.tanh %s : !s
  %s5 = stablehlo.cbrt %s : !s
  %d0 = stablehlo.exponential_minus_one %d : !d
  %d1 = stablehlo.log_plus_one %d : !d
  %d2 = stablehlo.sine %d : !d
  %d3 = stablehlo.tan %d : !d
  %d4 = stablehlo.tanh %d : !d
  %d5 = stablehlo.cbrt %d : !d
  return %s0, %s1, %s2, %s3, %s4, %s5, %d0, %d1, %d2, %d3, %d4, %d5
      : !s, !s, !s, !s, !s, !s, !d, !d, !d, !d, !d, !d
}
