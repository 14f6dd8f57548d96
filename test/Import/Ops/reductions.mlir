// The ops with a region on rank-0 tensors, each with its right values.

// RUN: %each_target pane-runner %s --verify-each --input=2x3xi8=100,-7,100,3,90,90
// RUN: pane-opt %s | pane-opt --mlir-print-op-generic | pane-opt > %t.twice
// RUN: pane-opt %s | diff - %t.twice
// RUN: pane-opt %s --pane-import-pipeline > %t.core
// RUN: pane-opt %t.core --pane-import-pipeline | diff - %t.core

!x = tensor<2x3xi8>
!byte = tensor<i8>
!word = tensor<i32>
func.func @main(%x: !x) {
  %zero = stablehlo.constant dense<0> : !byte
  %seven = stablehlo.constant dense<7> : !byte
  %first = stablehlo.constant dense<0> : !word

  %wrapped = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1] : (!x, !byte) -> tensor<2xi8>
  check.expect_eq_const %wrapped, dense<[-63, -73]> : tensor<2xi8>
  %widened = stablehlo.reduce(%x init: %seven) across dimensions = [1, 0] : (!x, !byte) -> !word
   reducer(%a: !word, %b: !word) {
    %sum = stablehlo.add %a, %b : !word
    stablehlo.return %sum : !word
  }
  check.expect_eq_const %widened, dense<383> : !word
  %no_axis = stablehlo.reduce(%x init: %seven) applies stablehlo.maximum across dimensions = [] : (!x, !byte) -> !x
  check.expect_eq_const %no_axis, dense<[[100, 7, 100], [7, 90, 90]]> : !x
  %empty = stablehlo.slice %x [0:2, 0:0] : (!x) -> tensor<2x0xi8>
  %inits = stablehlo.reduce(%empty init: %seven) applies stablehlo.multiply across dimensions = [1] : (tensor<2x0xi8>, !byte) -> tensor<2xi8>
  check.expect_eq_const %inits, dense<7> : tensor<2xi8>

  %columns = stablehlo.iota dim = 1 : tensor<2x3xi32>
  %best:2 = stablehlo.reduce(%x init: %zero), (%columns init: %first) across dimensions = [1] : (!x, tensor<2x3xi32>, !byte, !word) -> (tensor<2xi8>, tensor<2xi32>)
   reducer(%a: !byte, %b: !byte) (%i: !word, %j: !word) {
    %keep = stablehlo.compare GE, %a, %b, SIGNED : (!byte, !byte) -> tensor<i1>
    %value = stablehlo.select %keep, %a, %b : tensor<i1>, !byte
    %index = func.call @where(%keep, %i, %j) : (tensor<i1>, !word, !word) -> !word
    stablehlo.return %value, %index : !byte, !word
  }
  check.expect_eq_const %best#1, dense<[0, 1]> : tensor<2xi32>

  // Padding and holes are skipped, and the fold goes from left to right.
  %differences = "stablehlo.reduce_window"(%x, %seven) ({
  ^bb0(%a: !byte, %b: !byte):
    %r = stablehlo.subtract %b, %a : !byte
    stablehlo.return %r : !byte
  }) {window_dimensions = array<i64: 1, 3>, window_strides = array<i64: 2, 2>, base_dilations = array<i64: 1, 2>, padding = dense<[[0, 0], [2, 0]]> : tensor<2x2xi64>} : (!x, !byte) -> tensor<1x3xi8>
  check.expect_eq_const %differences, dense<[[93, -100, 114]]> : tensor<1x3xi8>

  // A loop inside a region, which also uses a value from outside.
  %steps = "stablehlo.map"(%x) ({
  ^bb0(%a: !byte):
    %r:2 = stablehlo.while(%rest = %a, %count = %zero) : !byte, !byte
     cond {
      %more = stablehlo.compare GE, %rest, %seven : (!byte, !byte) -> tensor<i1>
      stablehlo.return %more : tensor<i1>
    } do {
      %one = stablehlo.constant dense<1> : !byte
      %less = stablehlo.subtract %rest, %seven : !byte
      %next = stablehlo.add %count, %one : !byte
      stablehlo.return %less, %next : !byte, !byte
    }
    stablehlo.return %r#1 : !byte
  }) {dimensions = array<i64: 0, 1>} : (!x) -> !x
  check.expect_eq_const %steps, dense<[[14, 0, 14], [0, 12, 12]]> : !x

  // Two tensors at once. Index 1 comes twice, and index 2 is out of range.
  %at = stablehlo.constant dense<[1, 2, 1]> : tensor<3xi32>
  %bytes = stablehlo.constant dense<[1, 2, 3]> : tensor<3xi8>
  %both:2 = "stablehlo.scatter"(%inits, %best#1, %at, %bytes, %at) ({
  ^bb0(%a: !byte, %i: !word, %b: !byte, %j: !word):
    %sum = stablehlo.add %i, %j : !word
    stablehlo.return %b, %sum : !byte, !word
  }) {scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>} : (tensor<2xi8>, tensor<2xi32>, tensor<3xi32>, tensor<3xi8>, tensor<3xi32>) -> (tensor<2xi8>, tensor<2xi32>)
  check.expect_eq_const %both#0, dense<[7, 3]> : tensor<2xi8>
  check.expect_eq_const %both#1, dense<[0, 3]> : tensor<2xi32>

  // The updates are the tensor that they go into, and must be read as they were.
  %own = stablehlo.negate %no_axis : !x
  %order = stablehlo.constant dense<[1, 0]> : tensor<2xi32>
  %swapped = "stablehlo.scatter"(%own, %order, %own) ({
  ^bb0(%a: !byte, %b: !byte):
    stablehlo.return %b : !byte
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>} : (!x, tensor<2xi32>, !x) -> !x
  check.expect_eq_const %swapped, dense<[[-7, -90, -90], [-100, -7, -100]]> : !x
  return
}

func.func private @where(%keep: tensor<i1>, %a: !word, %b: !word) -> !word {
  %r = stablehlo.select %keep, %a, %b : tensor<i1>, !word
  return %r : !word
}
