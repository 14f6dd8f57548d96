// What JAX writes for a GPU: chlo.scan, AllocateBuffer and stablehlo.fma.

// RUN: %each_target pane-runner %s --verify-each --input=2x3xf32=1,2,3,4,5,6
// RUN: pane-opt %s | pane-opt --mlir-print-op-generic | pane-opt > %t.twice
// RUN: pane-opt %s | diff - %t.twice

!x = tensor<2x3xf32>
!row = tensor<3xf32>
!column = tensor<2xf32>
func.func @main(%x: !x) {
  %tens = stablehlo.constant dense<10.0> : !column
  %sums:2 = chlo.scan(%x) inits (%tens) dimension=1 attributes {is_associative = true} {
  ^bb0(%input: !column, %carry: !column):
    %sum = stablehlo.add %input, %carry : !column
    stablehlo.return %sum, %sum : !column, !column
  } : (!x, !column) -> (!x, !column)
  check.expect_eq_const %sums#0, dense<[[11.0, 13.0, 16.0], [14.0, 19.0, 25.0]]> : !x
  check.expect_eq_const %sums#1, dense<[16.0, 25.0]> : !column

  // The carry comes second, and this body shows the order.
  %ones = stablehlo.constant dense<1.0> : !row
  %gaps:2 = chlo.scan(%x) inits (%ones) dimension=0 attributes {is_reverse = true} {
  ^bb0(%input: !row, %carry: !row):
    %gap = stablehlo.subtract %input, %carry : !row
    stablehlo.return %gap, %gap : !row, !row
  } : (!x, !row) -> (!x, !row)
  check.expect_eq_const %gaps#0, dense<[[-2.0, -2.0, -2.0], [3.0, 4.0, 5.0]]> : !x
  check.expect_eq_const %gaps#1, dense<-2.0> : !row

  %blank = stablehlo.custom_call @AllocateBuffer() : () -> !x
  check.expect_eq_const %blank, dense<0.0> : !x

  // Two roundings would give 0.
  %near = stablehlo.constant dense<0x3F800800> : !x
  %one = stablehlo.divide %x, %x : !x
  %factor = stablehlo.multiply %near, %one : !x
  %rounded = stablehlo.constant dense<0xBF801000> : !x
  %fused = stablehlo.fma %factor, %factor, %rounded : !x
  check.expect_eq_const %fused, dense<0x33800000> : !x
  return
}
