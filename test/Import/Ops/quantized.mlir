// A quantized op is its float op between a dequantize and a quantize.

// RUN: %each_target pane-runner %s --verify-each --input=2x2xf32=-1,0.75,2,100
// RUN: pane-opt %s | pane-opt --mlir-print-op-generic | pane-opt > %t.twice
// RUN: pane-opt %s | diff - %t.twice
// RUN: pane-opt %s --pane-import-pipeline > %t.core
// RUN: pane-opt %t.core --pane-import-pipeline | diff - %t.core

!real = tensor<2x2xf32>
!half = !quant.uniform<u8:f32, 0.5:4>
!halves = tensor<2x2x!half>
!wholes = tensor<2x2x!quant.uniform<i8:f32, 1.0:-100>>
!by_row = tensor<2x2x!quant.uniform<i8:f32:0, {0.25, 10.0}>>
!by_column = tensor<2x2x!quant.uniform<i8:f32:1, {0.25, 10.0}>>

func.func @main(%x: !real) {
  %q = stablehlo.uniform_quantize %x : (!real) -> !halves
  %stored = stablehlo.bitcast_convert %q : (!halves) -> tensor<2x2xui8>
  check.expect_eq_const %stored, dense<[[2, 6], [8, 204]]> : tensor<2x2xui8>

  %c = "stablehlo.constant"() <{value = dense<[[-100, -99], [-90, 100]]> : tensor<2x2xi8>}> : () -> !wholes
  %sum = stablehlo.add %q, %c : (!halves, !wholes) -> !wholes
  %saturated = stablehlo.uniform_dequantize %sum : (!wholes) -> !real
  check.expect_eq_const %saturated, dense<[[-1.0, 2.0], [12.0, 227.0]]> : !real
  %larger = stablehlo.compare GT, %q, %c : (!halves, !wholes) -> tensor<2x2xi1>
  check.expect_eq_const %larger, dense<false> : tensor<2x2xi1>

  %lowest = stablehlo.constant() {value = dense<0> : tensor<ui8>} : () -> tensor<!half>
  %peaks = stablehlo.reduce(%q init: %lowest) applies stablehlo.maximum across dimensions = [0] : (!halves, tensor<!half>) -> tensor<2x!half>
  %real_peaks = stablehlo.uniform_dequantize %peaks : (tensor<2x!half>) -> tensor<2xf32>
  check.expect_eq_const %real_peaks, dense<[2.0, 100.0]> : tensor<2xf32>

  %rows = stablehlo.uniform_quantize %q : (!halves) -> !by_row
  %columns = stablehlo.transpose %rows, dims = [1, 0] : (!by_row) -> !by_column
  %negated = stablehlo.negate %columns : !by_column
  %back = stablehlo.uniform_dequantize %negated : (!by_column) -> !real
  check.expect_eq_const %back, dense<[[1.0, 0.0], [-1.0, -100.0]]> : !real
  return
}
