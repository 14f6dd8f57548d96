// A stage streams its stores past the cache, unless another stage reads them.
// RUN: pane-opt %s --pane-vectorize=streaming-bytes=1024 | FileCheck %s

// CHECK-LABEL: @two_stages
//   CHECK-NOT: vector.store {{.*}} %arg1{{.*}}nontemporal = true
//       CHECK: vector.store {{.*}} %arg2{{.*}}nontemporal = true
func.func @two_stages(%x: memref<4096xf32>, %first: memref<4096xf32>, %second: memref<4096xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = arith.constant 4096 : index
  scf.parallel (%tile) = (%c0) to (%c1) step (%c1) {
    scf.parallel (%i) = (%c0) to (%size) step (%c1) {
      %element = memref.load %x[%i] : memref<4096xf32>
      memref.store %element, %first[%i] : memref<4096xf32>
    }
    scf.parallel (%i) = (%c0) to (%size) step (%c1) {
      %element = memref.load %first[%i] : memref<4096xf32>
      memref.store %element, %second[%i] : memref<4096xf32>
    }
  } {pane.tiles}
  return
}
