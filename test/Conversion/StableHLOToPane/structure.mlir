// The shape of what the conversion builds. test/Import/Ops holds the values.

// RUN: pane-opt %s --convert-stablehlo-to-pane --pane-simplify-scalars | FileCheck %s

// CHECK-LABEL: @reducer_is_scalar_code
// CHECK: %[[INIT:.*]] = arith.constant 0 : i8
// CHECK: pane.reduce_window %arg0 init %[[INIT]] window [1, 3] : tensor<2x3xui8> -> tensor<2x1xui8>
// CHECK-NEXT: ^bb0(%[[A:.*]]: i8, %[[B:.*]]: i8):
// CHECK-NEXT: %[[MAX:.*]] = arith.maxui %[[A]], %[[B]] : i8
// CHECK-NEXT: pane.yield %[[MAX]]
// CHECK: tensor.collapse_shape
func.func @reducer_is_scalar_code(%x: tensor<2x3xui8>) -> tensor<2xui8> {
  %zero = stablehlo.constant dense<0> : tensor<ui8>
  %0 = stablehlo.reduce(%x init: %zero) applies stablehlo.maximum across dimensions = [1] : (tensor<2x3xui8>, tensor<ui8>) -> tensor<2xui8>
  return %0 : tensor<2xui8>
}

// CHECK-LABEL: @broadcast_scalar_is_captured
// CHECK: %[[S:.*]] = tensor.extract %arg1[]
// CHECK: linalg.generic {{.*}} ins(%arg0 : tensor<4xf32>)
// CHECK: arith.mulf %in, %[[S]]
// CHECK-NOT: linalg.generic
func.func @broadcast_scalar_is_captured(%x: tensor<4xf32>, %s: tensor<f32>) -> tensor<4xf32> {
  %0 = stablehlo.broadcast_in_dim %s, dims = [] : (tensor<f32>) -> tensor<4xf32>
  %1 = stablehlo.multiply %x, %0 : tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @roundings_stay
// CHECK: arith.sitofp {{.*}} to f32
// CHECK: arith.truncf {{.*}} to bf16
// CHECK: arith.extf {{.*}} to f32
func.func @roundings_stay(%x: tensor<i32>) -> tensor<f32> {
  %0 = stablehlo.convert %x : (tensor<i32>) -> tensor<f32>
  %1 = stablehlo.convert %0 : (tensor<f32>) -> tensor<bf16>
  %2 = stablehlo.convert %1 : (tensor<bf16>) -> tensor<f32>
  return %2 : tensor<f32>
}

// CHECK-LABEL: @loop_carries_only_what_changes
// CHECK: scf.while ({{[^,]*}}) : (i32) -> i32
func.func @loop_carries_only_what_changes(%n: tensor<i32>, %x: tensor<4xf32>) -> tensor<i32> {
  %0:2 = stablehlo.while(%i = %n, %same = %x) : tensor<i32>, tensor<4xf32>
   cond {
    %more = stablehlo.convert %i : (tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %twice = stablehlo.add %i, %i : tensor<i32>
    stablehlo.return %twice, %same : tensor<i32>, tensor<4xf32>
  }
  return %0#0 : tensor<i32>
}

#rows = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>
#spans = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [1], index_vector_dim = 1>

// Rows may repeat, but columns never meet.
// CHECK-LABEL: @scatter_rows
// CHECK: scf.for {{.*}} to %c5
// CHECK: scf.for {{.*}} to %c3
// CHECK: tensor.insert
// CHECK-COUNT-2: }{{$}}
// CHECK: } {pane.parallel}
func.func @scatter_rows(%x: tensor<9x8xf32>, %at: tensor<3xi32>, %new: tensor<3x5xf32>) -> tensor<9x8xf32> {
  %0 = "stablehlo.scatter"(%x, %at, %new) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) {scatter_dimension_numbers = #rows} : (tensor<9x8xf32>, tensor<3xi32>, tensor<3x5xf32>) -> tensor<9x8xf32>
  return %0 : tensor<9x8xf32>
}

// Windows that slide may overlap anywhere.
// CHECK-LABEL: @scatter_spans
// CHECK: scf.for {{.*}} to %c3
// CHECK: scf.for {{.*}} to %c5
// CHECK-NOT: pane.parallel
func.func @scatter_spans(%x: tensor<9x8xf32>, %at: tensor<3xi32>, %new: tensor<3x5xf32>) -> tensor<9x8xf32> {
  %0 = "stablehlo.scatter"(%x, %at, %new) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) {scatter_dimension_numbers = #spans} : (tensor<9x8xf32>, tensor<3xi32>, tensor<3x5xf32>) -> tensor<9x8xf32>
  return %0 : tensor<9x8xf32>
}

// The program promises that no two updates meet.
// CHECK-LABEL: @scatter_unique
// CHECK-COUNT-2: } {pane.parallel}
func.func @scatter_unique(%x: tensor<9x8xf32>, %at: tensor<3xi32>, %new: tensor<3x5xf32>) -> tensor<9x8xf32> {
  %0 = "stablehlo.scatter"(%x, %at, %new) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    stablehlo.return %b : tensor<f32>
  }) {scatter_dimension_numbers = #rows, unique_indices = true} : (tensor<9x8xf32>, tensor<3xi32>, tensor<3x5xf32>) -> tensor<9x8xf32>
  return %0 : tensor<9x8xf32>
}
