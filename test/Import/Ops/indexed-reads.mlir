// Indexing maps that divide, and a scatter whose loops all run in parallel.

// RUN: %each_target pane-runner %s --verify-each --input=4xi32=10,20,30,40 --input=3x1xi32=2,9,0
// RUN: pane-runner %s --entry=many --target=cuda-sim --random-inputs --compare --stats | FileCheck %s

!four = tensor<4xi32>
!six = tensor<6xi32>

func.func @main(%x: !four, %at: tensor<3x1xi32>) {
  %empty = tensor.empty() : !six
  %mixed = linalg.generic
      {indexing_maps = [affine_map<(i) -> (i mod 4)>, affine_map<(i) -> (i floordiv 2)>,
                        affine_map<(i) -> (i ceildiv 2)>, affine_map<(i) -> (i)>],
       iterator_types = ["parallel"]}
      ins(%x, %x, %x : !four, !four, !four) outs(%empty : !six) {
  ^bb0(%a: i32, %b: i32, %c: i32, %out: i32):
    %product = arith.muli %b, %c : i32
    %sum = arith.addi %a, %product : i32
    linalg.yield %sum : i32
  } -> !six
  check.expect_eq_const %mixed, dense<[110, 220, 430, 640, 910, 1220]> : !six

  // The update at 9 is out of range.
  %rows = stablehlo.broadcast_in_dim %x, dims = [0] : (!four) -> tensor<4x2xi32>
  %updates = stablehlo.reshape %mixed : (!six) -> tensor<3x2xi32>
  %scattered = "stablehlo.scatter"(%rows, %at, %updates) <{unique_indices = true,
      scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1],
          inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%old: tensor<i32>, %new: tensor<i32>):
    %sum = stablehlo.add %old, %new : tensor<i32>
    stablehlo.return %sum : tensor<i32>
  }) : (tensor<4x2xi32>, tensor<3x1xi32>, tensor<3x2xi32>) -> tensor<4x2xi32>
  check.expect_eq_const %scattered, dense<[[920, 1230], [20, 20], [140, 250], [40, 40]]> : tensor<4x2xi32>
  return
}

// One kernel copies the operand, and one applies all the updates.
// CHECK: launches: 2{{$}}
func.func @many(%x: tensor<100x8xi32>, %updates: tensor<50x8xi32>) -> tensor<100x8xi32> {
  %at = stablehlo.iota dim = 0 : tensor<50x1xi32>
  %y = "stablehlo.scatter"(%x, %at, %updates) <{unique_indices = true,
      scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1],
          inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%old: tensor<i32>, %new: tensor<i32>):
    %sum = stablehlo.add %old, %new : tensor<i32>
    stablehlo.return %sum : tensor<i32>
  }) : (tensor<100x8xi32>, tensor<50x1xi32>, tensor<50x8xi32>) -> tensor<100x8xi32>
  return %y : tensor<100x8xi32>
}
