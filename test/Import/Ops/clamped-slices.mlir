// The start of an upstream slice is clamped, whatever its stride.

// RUN: %each_target pane-runner %s --verify-each --input=i64=-3 --input=i64=5 \
// RUN:   --input=i64=9223372036854775807 --input=i64=-9223372036854775808

!all = tensor<6xi32>
!two = tensor<2xi32>

func.func @main(%before: index, %past: index, %highest: index, %lowest: index) {
  %x = arith.constant dense<[0, 1, 2, 3, 4, 5]> : !all
  %new = arith.constant dense<[8, 9]> : !two

  %a = tensor.insert_slice %new into %x[%before] [2] [2] : !two into !all
  check.expect_eq_const %a, dense<[8, 1, 9, 3, 4, 5]> : !all
  %b = tensor.insert_slice %new into %x[%past] [2] [2] : !two into !all
  check.expect_eq_const %b, dense<[0, 1, 2, 8, 4, 9]> : !all
  %c = tensor.insert_slice %new into %x[%highest] [2] [3] : !two into !all
  check.expect_eq_const %c, dense<[0, 1, 8, 3, 4, 9]> : !all
  %d = tensor.insert_slice %new into %x[%lowest] [2] [3] : !two into !all
  check.expect_eq_const %d, dense<[8, 1, 2, 9, 4, 5]> : !all
  %e = tensor.insert_slice %new into %x[%past] [2] [1] : !two into !all
  check.expect_eq_const %e, dense<[0, 1, 2, 3, 8, 9]> : !all

  // The dimension without a stride is clamped too, and so is a constant.
  %grid = tensor.expand_shape %x [[0, 1]] output_shape [2, 3] : !all into tensor<2x3xi32>
  %seven = arith.constant 7 : index
  %f = tensor.insert_slice %new into %grid[%past, %seven] [1, 2] [1, 2] : !two into tensor<2x3xi32>
  check.expect_eq_const %f, dense<[[0, 1, 2], [8, 4, 9]]> : tensor<2x3xi32>

  // A slice reads the places that an insert writes.
  %g = tensor.extract_slice %x[%before] [2] [2] : !all to !two
  check.expect_eq_const %g, dense<[0, 2]> : !two
  %h = tensor.extract_slice %x[%past] [2] [2] : !all to !two
  check.expect_eq_const %h, dense<[3, 5]> : !two
  %i = tensor.extract_slice %x[%highest] [2] [3] : !all to !two
  check.expect_eq_const %i, dense<[2, 5]> : !two
  return
}
