// RUN: pane-opt %s --convert-pane-to-linalg | FileCheck %s --implicit-check-not=pane.

// A start is widened before it is clamped, by its own signedness.
// CHECK-LABEL: @slice
//       CHECK: %[[SIGNED:.*]] = arith.index_cast %arg1 : i8 to index
//       CHECK: %[[LOW:.*]] = arith.maxsi %[[SIGNED]], %c0
//       CHECK: %[[ROW:.*]] = arith.minsi %[[LOW]], %c298
//       CHECK: %[[UNSIGNED:.*]] = arith.index_castui
//       CHECK: %[[COLUMN:.*]] = arith.minui %[[UNSIGNED]], %c297
//       CHECK: linalg.generic
//       CHECK:   arith.addi {{.*}}, %[[ROW]]
//       CHECK:   arith.addi {{.*}}, %[[COLUMN]]
//       CHECK:   tensor.extract %arg0
func.func @slice(%x: tensor<300x300xf32>, %i: i8, %j: tensor<ui8>) -> tensor<2x3xf32> {
  %y = pane.dynamic_slice %x[%i, %j] sizes [2, 3]
      : tensor<300x300xf32>[i8, tensor<ui8>] -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @donated_update
//       CHECK: tensor.insert_slice {{.*}} into %arg0
func.func @donated_update(%x: tensor<500xf32> {jax.buffer_donor = true}, %u: tensor<9xf32>, %i: i32)
    -> tensor<500xf32> {
  %y = pane.dynamic_update_slice %u into %x[%i] : tensor<9xf32> into tensor<500xf32>[i32]
  return %y : tensor<500xf32>
}

// CHECK-LABEL: @kept_update
//   CHECK-NOT: tensor.insert_slice
//       CHECK: scf.if
//  CHECK-NEXT:   tensor.extract %arg1
//       CHECK: else
//  CHECK-NEXT:   tensor.extract %arg0
func.func @kept_update(%x: tensor<500xf32>, %u: tensor<9xf32>, %i: i32) -> tensor<500xf32> {
  %y = pane.dynamic_update_slice %u into %x[%i] : tensor<9xf32> into tensor<500xf32>[i32]
  return %y : tensor<500xf32>
}

// CHECK-LABEL: @convert
//       CHECK: tensor.bitcast %arg0 : tensor<4xui8> to tensor<4xi8>
//       CHECK: linalg.generic
//       CHECK:   arith.extui {{.*}} : i8 to i32
func.func @convert(%x: tensor<4xui8>) -> tensor<4xi32> {
  %y = pane.convert %x : tensor<4xui8> -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// Rows get clipped bounds; along the lanes each position is tested.
// CHECK-LABEL: @window
//       CHECK: scf.for %{{.*}} = %{{[0-9]+}} to %{{[0-9]+}} {{.*}} iter_args(%{{.*}} = %arg1)
//       CHECK:   scf.for %{{.*}} = %c0 to %c3
//       CHECK:     scf.if
//       CHECK:       arith.subi
func.func @window(%x: tensor<20x20xi32>, %init: i32) -> tensor<20x20xi32> {
  %y = pane.reduce_window %x init %init window [3, 3] padding [[1, 1], [1, 1]]
      : tensor<20x20xi32> -> tensor<20x20xi32> {
  ^bb0(%a: i32, %b: i32):
    %r = arith.subi %a, %b : i32
    pane.yield %r : i32
  }
  return %y : tensor<20x20xi32>
}
