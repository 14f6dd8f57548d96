// RUN: pane-opt %s --pane-sink-scalars | FileCheck %s

// CHECK-LABEL: @start
//   CHECK-NOT: memref.load
//       CHECK: kernel.launch
//  CHECK-NEXT:   memref.load %arg0
//  CHECK-NEXT:   arith.addi
func.func @start(%start: memref<1xi32>, %out: memref<8xi32>) {
  %c0 = arith.constant 0 : index
  %loaded = memref.load %start[%c0] : memref<1xi32>
  %twice = arith.addi %loaded, %loaded : i32
  kernel.launch (%i < 8) {
    memref.store %twice, %out[%i] : memref<8xi32>
  }
  return
}

// CHECK-LABEL: @overwritten
//   CHECK-NOT: memref.load
//       CHECK: %[[SLOT:.*]] = memref.alloc
//  CHECK-NEXT: kernel.launch
//  CHECK-NEXT:   %[[LAST:.*]] = memref.load %arg0
//       CHECK:   memref.store %[[LAST]], %[[SLOT]]
//       CHECK: kernel.launch
//       CHECK:   memref.load %[[SLOT]]
func.func @overwritten(%buffer: memref<8xi32>) {
  %c1 = arith.constant 1 : index
  %last = memref.load %buffer[%c1] : memref<8xi32>
  kernel.launch (%i < 8) {
    memref.store %last, %buffer[%i] : memref<8xi32>
  }
  return
}

// The counter stays on the host, which loads the sum once.
// CHECK-LABEL: @carried
//       CHECK: %[[SLOT:.*]] = memref.alloc
//       CHECK: scf.for {{.*}} iter_args(%{{[a-z0-9]*}} = %{{[a-z0-9_]*}}) -> (index)
//   CHECK-NOT:   memref.load
//       CHECK:   kernel.launch
//  CHECK-NEXT:     memref.load %[[SLOT]]
//       CHECK:   kernel.launch
//       CHECK:     %[[NEXT:.*]] = arith.addf
//  CHECK-NEXT:     memref.store %[[NEXT]], %[[SLOT]]
//   CHECK-NOT:   kernel.launch
//       CHECK:   scf.yield
//       CHECK: %[[SUM:.*]] = memref.load %[[SLOT]]
//  CHECK-NEXT: return %[[SUM]]
func.func @carried(%buffer: memref<8xf32>, %steps: index) -> (f32, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %end:2 = scf.for %step = %c0 to %steps step %c1 iter_args(%sum = %zero, %count = %c0) -> (f32, index) {
    kernel.launch (%i < 8) {
      memref.store %sum, %buffer[%i] : memref<8xf32>
    }
    %element = memref.load %buffer[%c1] : memref<8xf32>
    %next = arith.addf %sum, %element : f32
    %more = arith.addi %count, %step : index
    scf.yield %next, %more : f32, index
  }
  return %end#0, %end#1 : f32, index
}

// CHECK-LABEL: @steers
//   CHECK-NOT: memref.alloc
//       CHECK: scf.while
//       CHECK:   kernel.launch
//       CHECK:   memref.load
func.func @steers(%buffer: memref<8xi32>) {
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  scf.while (%value = %one) : (i32) -> i32 {
    %goes_on = arith.cmpi eq, %value, %one : i32
    scf.condition(%goes_on) %value : i32
  } do {
  ^bb0(%value: i32):
    kernel.launch (%i < 8) {
      memref.store %one, %buffer[%i] : memref<8xi32>
    }
    %next = memref.load %buffer[%c1] : memref<8xi32>
    scf.yield %next : i32
  }
  return
}
