// RUN: pane-opt %s --pane-linalg-pipeline --pane-bufferize | FileCheck %s --implicit-check-not='{{tensor\.|linalg\.}}'

// CHECK-LABEL: @result_in_place
//  CHECK-SAME: (%arg0: memref<6xi8>, %arg1: memref<6xi32>)
//   CHECK-NOT: memref.alloc
//       CHECK: kernel.launch repeatable
//       CHECK:   memref.store {{.*}}, %arg1
func.func @result_in_place(%x: tensor<2x3xui8>) -> tensor<2x3xi32> {
  %y = pane.convert %x : tensor<2x3xui8> -> tensor<2x3xi32>
  return %y : tensor<2x3xi32>
}

// CHECK-LABEL: @donated
//  CHECK-SAME: %arg3: memref<999xf32> {kernel.may_alias = 0 : i64}
//   CHECK-NOT: memref.alloc
//       CHECK: memref.copy %arg0, %arg3
//       CHECK: kernel.launch {{.*}}(%{{[a-z0-9]+}} < 9)
//       CHECK:   arith.extf
//       CHECK:   memref.store {{.*}}, %arg3
func.func @donated(%x: tensor<999xf32> {tf.aliasing_output = 0 : i32}, %u: tensor<9xf16>, %i: i32)
    -> tensor<999xf32> {
  %wide = pane.convert %u : tensor<9xf16> -> tensor<9xf32>
  %y = pane.dynamic_update_slice %wide into %x[%i] : tensor<9xf32> into tensor<999xf32>[i32]
  return %y : tensor<999xf32>
}

// An update that overlaps its source goes through a temporary of its own size.
// CHECK-LABEL: @overlapping
//       CHECK: memref.alloc() : memref<9xf32>
func.func @overlapping(%x: tensor<999xf32> {tf.aliasing_output = 0 : i32}, %i: i32, %j: i32)
    -> tensor<999xf32> {
  %u = pane.dynamic_slice %x[%j] sizes [9] : tensor<999xf32>[i32] -> tensor<9xf32>
  %y = pane.dynamic_update_slice %u into %x[%i] : tensor<9xf32> into tensor<999xf32>[i32]
  return %y : tensor<999xf32>
}

// Whole rows are the same or apart, so a row may be read while one is written.
// The argument is copied once, and the loop then works in the result.
// CHECK-LABEL: @rows_in_loop
//   CHECK-NOT: memref.alloc
//       CHECK: kernel.launch {{.*}}(%{{[a-z0-9]+}} < 800)
//       CHECK: scf.for
//   CHECK-NOT:   memref.alloc
//       CHECK:   kernel.launch (%{{.*}} < 1, %{{.*}} < 8)
//       CHECK:     memref.load %arg2
//       CHECK:     memref.store {{.*}}, %arg2
//   CHECK-NOT: kernel.launch
//       CHECK: return
func.func @rows_in_loop(%x: tensor<100x8xf32>, %j: index) -> tensor<100x8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %y = scf.for %i = %c0 to %j step %c1 iter_args(%rows = %x) -> tensor<100x8xf32> {
    %row = pane.dynamic_slice %rows[%j, %c0] sizes [1, 8]
        : tensor<100x8xf32>[index, index] -> tensor<1x8xf32>
    %next = pane.dynamic_update_slice %row into %rows[%i, %c0]
        : tensor<1x8xf32> into tensor<100x8xf32>[index, index]
    scf.yield %next : tensor<100x8xf32>
  }
  return %y : tensor<100x8xf32>
}

// CHECK-LABEL: @update_in_branch
//  CHECK-SAME: {kernel.may_alias = 0 : i64}
//   CHECK-NOT: memref.alloc
//       CHECK: scf.if
//       CHECK:   kernel.launch {{.*}}(%{{[a-z0-9]+}} < 9)
//   CHECK-NOT: kernel.launch
func.func @update_in_branch(%x: tensor<999xf32> {tf.aliasing_output = 0 : i32}, %u: tensor<9xf32>,
                            %i: i32, %wanted: i1) -> tensor<999xf32> {
  %y = scf.if %wanted -> tensor<999xf32> {
    %new = pane.dynamic_update_slice %u into %x[%i] : tensor<9xf32> into tensor<999xf32>[i32]
    scf.yield %new : tensor<999xf32>
  } else {
    scf.yield %x : tensor<999xf32>
  }
  return %y : tensor<999xf32>
}

// The host never stores.
// CHECK-LABEL: @scalar_result
//       CHECK: kernel.launch {{.*}} < 1)
//  CHECK-NEXT:   memref.store %arg0, %arg1
func.func @scalar_result(%x: f32) -> tensor<f32> {
  %y = tensor.from_elements %x : tensor<f32>
  return %y : tensor<f32>
}
