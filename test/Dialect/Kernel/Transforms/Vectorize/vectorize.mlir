// RUN: pane-opt %s --pane-kernel-pipeline=chip=x86-64-v3 \
// RUN:   --pane-vectorize=streaming-bytes=1000000 | FileCheck %s

// Rows of three colours merge, and the last vector overlaps the one before.
// CHECK-LABEL: @colours
//       CHECK: kernel.launch {{.*}}lanes 32 (%{{.*}} < 20, %{{.*}} < 2)
//       CHECK:   arith.minsi {{.*}}, %c28
//       CHECK:   vector.load {{.*}} vector<32xi8>
//   CHECK-NOT: memref.load
func.func @colours(%x: tensor<30x30x3xi8>, %i: index) -> tensor<20x20x3xf32> {
  %c0 = arith.constant 0 : index
  %s = pane.dynamic_slice %x[%i, %i, %c0] sizes [20, 20, 3]
      : tensor<30x30x3xi8>[index, index, index] -> tensor<20x20x3xi8>
  %y = pane.convert %s : tensor<20x20x3xi8> -> tensor<20x20x3xf32>
  return %y : tensor<20x20x3xf32>
}

// CHECK-LABEL: @strided_colours
//       CHECK: lanes 24
//       CHECK: vector.load {{.*}} vector<8xf32>
//       CHECK: vector.shuffle
//   CHECK-NOT: memref.load
//       CHECK: vector.store {{.*}} vector<16xf32>
//       CHECK: vector.store {{.*}} vector<8xf32>
func.func @strided_colours(%x: tensor<64x3xf32>, %init: f32) -> tensor<32x3xf32> {
  %y = pane.reduce_window %x init %init window [2, 1] strides [2, 1]
      : tensor<64x3xf32> -> tensor<32x3xf32> {
  ^bb0(%a: f32, %b: f32):
    %r = arith.addf %a, %b : f32
    pane.yield %r : f32
  }
  return %y : tensor<32x3xf32>
}

// Two scalar tests decide for all lanes; an edge loads both and selects.
// CHECK-LABEL: @update
//       CHECK: scf.if
//       CHECK:   vector.load %arg1
//       CHECK: scf.if
//       CHECK:   vector.load %arg0
//   CHECK-NOT: scf.for
//       CHECK: arith.select {{.*}} vector<{{[0-9]+}}xf32>
func.func @update(%x: tensor<512xf32>, %u: tensor<99xf32>, %i: index) -> tensor<512xf32> {
  %y = pane.dynamic_update_slice %u into %x[%i] : tensor<99xf32> into tensor<512xf32>[index]
  return %y : tensor<512xf32>
}

// CHECK-LABEL: @pad
//       CHECK: vector.load %arg0
//       CHECK: vector.maskedload %arg0
//   CHECK-NOT: vector.insert
func.func @pad(%x: tensor<9x99xf32>, %value: tensor<f32>) -> tensor<9x104xf32> {
  %y = stablehlo.pad %x, %value, low = [0, 2], high = [0, 3], interior = [0, 0]
      : (tensor<9x99xf32>, tensor<f32>) -> tensor<9x104xf32>
  return %y : tensor<9x104xf32>
}

// CHECK-LABEL: @scan
//       CHECK: vector.shuffle {{.*}} [0, 0, 2, 2, 4, 4, 6, 6]
//       CHECK: vector.shuffle {{.*}} [1, 1, 1, 1, 5, 5, 5, 5]
//       CHECK: vector.shuffle {{.*}} [3, 3, 3, 3, 3, 3, 3, 3]
//       CHECK: vector.store
//   CHECK-NOT: call
func.func @scan(%x: tensor<100xf32>, %init: f32) -> tensor<100xf32> {
  %y = pane.reduce_window %x init %init window [100] padding [[99, 0]]
      : tensor<100xf32> -> tensor<100xf32> {
  ^bb0(%a: f32, %b: f32):
    %r = arith.addf %a, %b : f32
    pane.yield %r : f32
  }
  return %y : tensor<100xf32>
}

// CHECK-LABEL: @columns
//       CHECK: scf.for
//       CHECK:   memref.prefetch %arg0
func.func @columns(%x: tensor<100x512xf32>, %init: f32) -> tensor<71x512xf32> {
  %y = pane.reduce_window %x init %init window [30, 1]
      : tensor<100x512xf32> -> tensor<71x512xf32> {
  ^bb0(%a: f32, %b: f32):
    %r = arith.addf %a, %b : f32
    pane.yield %r : f32
  }
  return %y : tensor<71x512xf32>
}

// CHECK-LABEL: @large_result
//       CHECK: scf.if
//  CHECK-NEXT:   vector.store {{.*}} {alignment = 64 : i64, nontemporal = true}
func.func @large_result(%x: tensor<1048576xi8>) -> tensor<1048576xi32> {
  %y = pane.convert %x : tensor<1048576xi8> -> tensor<1048576xi32>
  return %y : tensor<1048576xi32>
}
