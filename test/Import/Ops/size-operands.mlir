// The ops that take their sizes as operands, with each '?' fixed and kept.

// RUN: %each_target pane-runner %s --verify-each --input=2x3xi32=1,2,3,4,5,6
// RUN: pane-runner %s --verify-each --keep-dynamic --input=2x3xi32=1,2,3,4,5,6

// RUN: expect-exit 2 pane-runner %s --input=1x3xi32=0 2>&1 | FileCheck %s --check-prefix=FIXED
// RUN: expect-exit 2 pane-runner %s --keep-dynamic --input=1x3xi32=0 2>&1 | FileCheck %s --check-prefix=KEPT
// FIXED: error: Expected several rows (= 1)
// KEPT: 'stablehlo.custom_call' on line {{[0-9]+}}: Expected several rows

// RUN: expect-exit 2 pane-runner %s --entry=data --input=2xi32=0 --input=1xi32=2 2>&1 | FileCheck %s --check-prefix=DATA
// RUN: expect-exit 2 pane-runner %s --entry=data --keep-dynamic --input=2xi32=0 --input=1xi32=2 2>&1 | FileCheck %s --check-prefix=DATA

// A scan, and padding that a map can give, each keep a static window.
// RUN: sed '/^func.func @data/,$d' %s | pane-opt --pane-import-pipeline | FileCheck %s --check-prefix=WINDOWS
// WINDOWS: pane.reduce_window {{.*}} window [1, 281474976710656] padding {{\[}}[0, 0], [281474976710655, 0]]
// WINDOWS: pane.reduce_window {{.*}} window [1, 2] : tensor<?x?xi32>

!grid = tensor<?x?xi32>
!int = tensor<i32>
!one = tensor<1xi32>
!two = tensor<2xi32>
!pairs = tensor<2x2xi32>

func.func @main(%x: !grid) {
  %zero = stablehlo.constant dense<0> : !int
  %one = stablehlo.constant dense<1> : !int
  %zeros = stablehlo.constant dense<0> : !two
  %ones = stablehlo.constant dense<1> : !two
  %first = stablehlo.constant dense<0> : !one
  %single = stablehlo.constant dense<1> : !one
  %height = stablehlo.get_dimension_size %x, dim = 0 : (!grid) -> !int
  %width = stablehlo.get_dimension_size %x, dim = 1 : (!grid) -> !int
  %several = stablehlo.compare GT, %height, %one : (!int, !int) -> tensor<i1>
  stablehlo.custom_call @shape_assertion(%several, %height)
      {error_message = "Expected several rows (= {0})"} : (tensor<i1>, !int) -> ()
  %rows = stablehlo.reshape %height : (!int) -> !one
  %columns = stablehlo.reshape %width : (!int) -> !one
  %shape = stablehlo.concatenate %rows, %columns, dim = 0 : (!one, !one) -> !two
  %turned = stablehlo.concatenate %columns, %rows, dim = 0 : (!one, !one) -> !two
  %row = stablehlo.concatenate %single, %columns, dim = 0 : (!one, !one) -> !two

  %tall = stablehlo.dynamic_reshape %x, %turned : (!grid, !two) -> !grid
  %tall_fixed = tensor.cast %tall : !grid to tensor<3x2xi32>
  check.expect_eq_const %tall_fixed, dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>
  %ramp = stablehlo.dynamic_iota %rows, dim = 0 : (!one) -> tensor<?xi32>
  %ramps = stablehlo.dynamic_broadcast_in_dim %ramp, %shape, dims = [0] : (tensor<?xi32>, !two) -> !grid
  %ramps_fixed = tensor.cast %ramps : !grid to tensor<2x3xi32>
  check.expect_eq_const %ramps_fixed, dense<[[0, 0, 0], [1, 1, 1]]> : tensor<2x3xi32>
  %corner = stablehlo.real_dynamic_slice %x, %ones, %shape, %ones : (!grid, !two, !two, !two) -> !grid
  %corner_fixed = tensor.cast %corner : !grid to tensor<1x2xi32>
  check.expect_eq_const %corner_fixed, dense<[[5, 6]]> : tensor<1x2xi32>
  %spread = stablehlo.dynamic_pad %ramp, %height, %columns, %first, %rows
      : (tensor<?xi32>, !int, !one, !one, !one) -> tensor<?xi32>
  %spread_fixed = tensor.cast %spread : tensor<?xi32> to tensor<7xi32>
  check.expect_eq_const %spread_fixed, dense<[2, 2, 2, 0, 2, 2, 1]> : tensor<7xi32>
  %last = "stablehlo.dynamic_gather"(%x, %rows, %row) {dimension_numbers = #stablehlo.gather<
      offset_dims = [0], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 0>}
      : (!grid, !one, !two) -> tensor<?xi32>
  %last_fixed = tensor.cast %last : tensor<?xi32> to tensor<3xi32>
  check.expect_eq_const %last_fixed, dense<[4, 5, 6]> : tensor<3xi32>

  %minus = stablehlo.constant dense<-1> : !one
  %rest = stablehlo.add %columns, %minus : !one
  %edges = stablehlo.concatenate %zeros, %rest, %first, dim = 0 : (!two, !one, !one) -> tensor<4xi32>
  %padding = stablehlo.reshape %edges : (tensor<4xi32>) -> !pairs
  %scan = stablehlo.custom_call @stablehlo.dynamic_reduce_window(%x, %zero, %row, %ones, %ones, %ones, %padding)
      {called_computations = [@add]} : (!grid, !int, !two, !two, !two, !two, !pairs) -> !grid
  %scan_fixed = tensor.cast %scan : !grid to tensor<2x3xi32>
  check.expect_eq_const %scan_fixed, dense<[[1, 3, 6], [4, 9, 15]]> : tensor<2x3xi32>
  %pair = stablehlo.constant dense<[1, 2]> : !two
  %sums = stablehlo.custom_call @stablehlo.dynamic_reduce_window(%x, %zero, %pair, %ones, %ones, %ones, %padding)
      {called_computations = [@add]} : (!grid, !int, !two, !two, !two, !two, !pairs) -> !grid
  %sums_fixed = tensor.cast %sums : !grid to tensor<2x4xi32>
  check.expect_eq_const %sums_fixed, dense<[[0, 1, 3, 5], [0, 4, 9, 11]]> : tensor<2x4xi32>
  // Init counts once, however much padding a window holds.
  %more = stablehlo.custom_call @stablehlo.dynamic_reduce_window(%x, %one, %pair, %ones, %ones, %ones, %padding)
      {called_computations = [@add]} : (!grid, !int, !two, !two, !two, !two, !pairs) -> !grid
  %more_fixed = tensor.cast %more : !grid to tensor<2x4xi32>
  check.expect_eq_const %more_fixed, dense<[[1, 2, 4, 6], [1, 5, 10, 12]]> : tensor<2x4xi32>
  return
}

func.func private @add(%a: !int, %b: !int) -> !int {
  %sum = stablehlo.add %a, %b : !int
  return %sum : !int
}

func.func @data(%x: tensor<?xi32>, %size: !one) -> tensor<?xi32> {
  // DATA: size-operands.mlir:[[@LINE+1]]:8: error: the size of each '?' in 'tensor<?xi32>' must follow from the shapes of the inputs
  %0 = stablehlo.dynamic_iota %size, dim = 0 : (!one) -> tensor<?xi32>
  return %0 : tensor<?xi32>
}
