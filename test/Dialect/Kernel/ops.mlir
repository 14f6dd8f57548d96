// RUN: pane-opt %s | pane-opt | FileCheck %s
// RUN: pane-opt %s --mlir-print-op-generic | pane-opt | FileCheck %s
// RUN: pane-opt %s --canonicalize | FileCheck %s --check-prefix=FOLDED

// CHECK-LABEL: @extents
//       CHECK: kernel.launch repeatable lanes 8 (%{{.*}} < %arg1, %{{.*}} < %arg1 max 100, %{{.*}} < 64) {
//  CHECK-NEXT:   memref.store
//  CHECK-NEXT: }
func.func @extents(%y: memref<?x?x64xindex, strided<[?, ?, 1]>>, %n: index) {
  kernel.launch repeatable lanes 8 (%i < %n, %j < %n max 100, %k < 64) {
    memref.store %k, %y[%i, %j, %k] : memref<?x?x64xindex, strided<[?, ?, 1]>>
  }
  return
}

// CHECK-LABEL: @tiles
//       CHECK: kernel.launch tiled (%{{.*}} < 4) {
//  CHECK-NEXT:   kernel.scratch : memref<16xf32>
//  CHECK-NEXT:   kernel.stage repeatable (%{{.*}} < %c9 max 16) {
//      FOLDED: kernel.stage repeatable (%{{.*}} < 9) {
func.func @tiles(%x: f32) {
  %c9 = arith.constant 9 : index
  %y = memref.alloc() : memref<4xf32>
  kernel.launch tiled (%tile < 4) {
    %table = kernel.scratch : memref<16xf32>
    kernel.stage repeatable (%i < %c9 max 16) {
      memref.store %x, %table[%i] : memref<16xf32>
    }
    %first = memref.load %table[%tile] : memref<16xf32>
    memref.store %first, %y[%tile] : memref<4xf32>
  }
  return
}

// CHECK-LABEL: @scan
//       CHECK: kernel.fold commutative %arg1 init %arg2 : i32 read {
//       CHECK: } combine {
//       CHECK: } write {
func.func @scan(%y: memref<?xi32>, %length: index, %init: i32) {
  kernel.launch (%line < 1) {
    kernel.fold commutative %length init %init : i32 read {
    ^bb0(%i: index):
      kernel.yield %init : i32
    } combine {
    ^bb0(%a: i32, %b: i32):
      %sum = arith.addi %a, %b : i32
      kernel.yield %sum : i32
    } write {
    ^bb0(%i: index, %so_far: i32):
      memref.store %so_far, %y[%i] : memref<?xi32>
    }
  }
  return
}
