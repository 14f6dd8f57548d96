// RUN: pane-opt %s --pane-linalg-pipeline | FileCheck %s

// CHECK-LABEL: @slice_convert_scale
//       CHECK: linalg.generic
//       CHECK:   tensor.extract %arg0
//       CHECK:   arith.sitofp
//       CHECK:   arith.mulf
//   CHECK-NOT: linalg.generic
func.func @slice_convert_scale(%x: tensor<99xi8>, %i: i32) -> tensor<9xf32> {
  %s = pane.dynamic_slice %x[%i] sizes [9] : tensor<99xi8>[i32] -> tensor<9xi8>
  %c = pane.convert %s : tensor<9xi8> -> tensor<9xf32>
  %y = arith.mulf %c, %c : tensor<9xf32>
  return %y : tensor<9xf32>
}

// Both branches of the diamond share one exponential.
// CHECK-LABEL: @diamond
//       CHECK: linalg.generic
//       CHECK:   math.exp
//   CHECK-NOT: {{math.exp|linalg.generic}}
func.func @diamond(%x: tensor<9xf32>) -> tensor<9xf32> {
  %e = math.exp %x : tensor<9xf32>
  %a = math.sqrt %e : tensor<9xf32>
  %b = math.log %e : tensor<9xf32>
  %y = arith.addf %a, %b : tensor<9xf32>
  return %y : tensor<9xf32>
}

// CHECK-LABEL: @costly_and_read_twice
//       CHECK: linalg.generic
//       CHECK:   math.exp
//       CHECK: linalg.generic
//   CHECK-NOT:   math.exp
func.func @costly_and_read_twice(%x: tensor<9xf32>, %i: i32, %j: i32) -> tensor<8xf32> {
  %e = math.exp %x : tensor<9xf32>
  %a = pane.dynamic_slice %e[%i] sizes [8] : tensor<9xf32>[i32] -> tensor<8xf32>
  %b = pane.dynamic_slice %e[%j] sizes [8] : tensor<9xf32>[i32] -> tensor<8xf32>
  %y = arith.addf %a, %b : tensor<8xf32>
  return %y : tensor<8xf32>
}

// Reading the old cache after the update would need a copy of all of it.
// CHECK-LABEL: @not_past_an_update
//       CHECK: tensor.extract %arg0
//       CHECK: tensor.insert_slice {{.*}} into %arg0
//   CHECK-NOT: tensor.extract %arg0
func.func @not_past_an_update(%x: tensor<999xf32> {tf.aliasing_output = 0 : i32},
                              %u: tensor<9xf32>, %i: i32, %j: i32) -> (tensor<999xf32>, tensor<9xf32>) {
  %old = pane.dynamic_slice %x[%j] sizes [9] : tensor<999xf32>[i32] -> tensor<9xf32>
  %y = pane.dynamic_update_slice %u into %x[%i] : tensor<9xf32> into tensor<999xf32>[i32]
  %z = arith.negf %old : tensor<9xf32>
  return %y, %z : tensor<999xf32>, tensor<9xf32>
}
