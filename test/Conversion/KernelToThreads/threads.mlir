// RUN: pane-opt %s --convert-kernels-to-threads | FileCheck %s --implicit-check-not=kernel.launch

// CHECK-LABEL: @small
//   CHECK-NOT: call
//       CHECK: scf.for
//       CHECK: return
func.func @small(%out: memref<100xf32>, %x: f32) {
  kernel.launch (%i < 100) {
    memref.store %x, %out[%i] : memref<100xf32>
  }
  return
}

// CHECK-LABEL: @large_with_scratch
//       CHECK: call @pane_kernel_1_batches(%c0{{.*}}, %c611, %arg1, %arg0) {kernel.tasks}
func.func @large_with_scratch(%out: memref<1000000xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  kernel.launch tiled (%i < 1000000) {
    %table = kernel.scratch : memref<1xf32>
    memref.store %x, %table[%c0] : memref<1xf32>
    %y = memref.load %table[%c0] : memref<1xf32>
    memref.store %y, %out[%i] : memref<1000000xf32>
  }
  return
}

// CHECK-LABEL: @large_with_table
//       CHECK: call @pane_kernel_2_batches(%c0{{[_0-9]*}}, %c{{[0-9]+}}, %arg0) {kernel.tasks}
memref.global "private" constant @table : memref<1xf32> = dense<2.0>
func.func @large_with_table(%out: memref<1000000xf32>) {
  %c0 = arith.constant 0 : index
  %table = memref.get_global @table : memref<1xf32>
  kernel.launch (%i < 1000000) {
    %y = memref.load %table[%c0] : memref<1xf32>
    memref.store %y, %out[%i] : memref<1000000xf32>
  }
  return
}

// CHECK-LABEL: func.func private @pane_kernel_1(
//  CHECK-SAME:   %[[BEGIN:.*]]: index, %[[END:.*]]: index, %{{.*}}: f32,
//       CHECK: memref.alloc() {kernel.thread_scratch} : memref<64xi8>
//       CHECK: scf.for %{{.*}} = %[[BEGIN]] to %[[END]]
//       CHECK:   scf.for
//       CHECK:   } {kernel.max_trips = 1639 : i64}
//       CHECK: } {kernel.max_trips = 128 : i64}

// CHECK-LABEL: func.func private @pane_kernel_1_batches
//       CHECK: scf.for
//       CHECK:   call @pane_kernel_1(
//  CHECK-NEXT: } {kernel.max_trips = 5 : i64}

// CHECK-LABEL: func.func private @pane_kernel_2(
//       CHECK: memref.get_global @table
