// RUN: pane-opt %s --convert-kernels-to-threads | FileCheck %s --implicit-check-not=scf.parallel

// CHECK-LABEL: @small
//   CHECK-NOT: omp.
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
//       CHECK: omp.parallel
//  CHECK-NEXT:   memref.alloc() {pane.thread_scratch} : memref<64xi8>
//       CHECK:   omp.wsloop nowait
//       CHECK:     omp.loop_nest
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
