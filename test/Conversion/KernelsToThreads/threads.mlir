// RUN: pane-opt %s --convert-kernels-to-threads | FileCheck %s --implicit-check-not=scf.parallel

// CHECK-LABEL: @small
//   CHECK-NOT: call
//       CHECK: scf.for
//       CHECK: return
func.func @small(%out: memref<100xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 100 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    memref.store %x, %out[%i] : memref<100xf32>
  }
  return
}

// CHECK-LABEL: @large_with_scratch
//       CHECK: call @pane_kernel_1_batches(%c0{{.*}}, %c611, %arg1, %arg0) {pane.tasks}
func.func @large_with_scratch(%out: memref<1000000xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1000000 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %table = memref.alloca() : memref<1xf32>
    memref.store %x, %table[%c0] : memref<1xf32>
    %y = memref.load %table[%c0] : memref<1xf32>
    memref.store %y, %out[%i] : memref<1000000xf32>
  } {pane.tiles}
  return
}

// CHECK-LABEL: @large_with_table
//       CHECK: call @pane_kernel_2_batches(%c0{{[_0-9]*}}, %c{{[0-9]+}}, %arg0) {pane.tasks}
memref.global "private" constant @table : memref<1xf32> = dense<2.0>
func.func @large_with_table(%out: memref<1000000xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1000000 : index
  %table = memref.get_global @table : memref<1xf32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %y = memref.load %table[%c0] : memref<1xf32>
    memref.store %y, %out[%i] : memref<1000000xf32>
  }
  return
}

// CHECK-LABEL: func.func private @pane_kernel_1(
//  CHECK-SAME:   %[[BEGIN:.*]]: index, %[[END:.*]]: index, %{{.*}}: f32,
//       CHECK: memref.alloc() {pane.thread_scratch} : memref<64xi8>
//       CHECK: scf.for %{{.*}} = %[[BEGIN]] to %[[END]]
//       CHECK:   scf.for
//       CHECK:   } {pane.extents = array<i64: 1639>}
//       CHECK: } {pane.extents = array<i64: 128>}

// CHECK-LABEL: func.func private @pane_kernel_1_batches
//       CHECK: scf.for
//       CHECK:   call @pane_kernel_1(
//  CHECK-NEXT: } {pane.extents = array<i64: 5>}

// CHECK-LABEL: func.func private @pane_kernel_2(
//       CHECK: memref.get_global @table
