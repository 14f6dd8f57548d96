// RUN: pane-opt %s --pane-sink-scalars | FileCheck %s

// CHECK-LABEL: @start
//   CHECK-NOT: memref.load
//       CHECK: scf.parallel
//  CHECK-NEXT:   memref.load %arg0
//  CHECK-NEXT:   arith.addi
func.func @start(%start: memref<1xi32>, %out: memref<8xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %loaded = memref.load %start[%c0] : memref<1xi32>
  %twice = arith.addi %loaded, %loaded : i32
  scf.parallel (%i) = (%c0) to (%c8) step (%c1) {
    memref.store %twice, %out[%i] : memref<8xi32>
  }
  return
}

// CHECK-LABEL: @overwritten
//       CHECK: memref.load
//       CHECK: scf.parallel
//  CHECK-NEXT:   memref.store
func.func @overwritten(%buffer: memref<8xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %last = memref.load %buffer[%c1] : memref<8xi32>
  scf.parallel (%i) = (%c0) to (%c8) step (%c1) {
    memref.store %last, %buffer[%i] : memref<8xi32>
  }
  return
}
