// A stage streams its stores past the cache, unless another stage reads them.
// RUN: pane-opt %s --pane-vectorize=streaming-bytes=1024 | FileCheck %s

// CHECK-LABEL: @two_stages
//   CHECK-NOT: vector.store {{.*}} %arg1{{.*}}nontemporal = true
//       CHECK: vector.store {{.*}} %arg2{{.*}}nontemporal = true
func.func @two_stages(%x: memref<4096xf32>, %first: memref<4096xf32>, %second: memref<4096xf32>) {
  kernel.launch tiled (%tile < 1) {
    kernel.stage (%i < 4096) {
      %element = memref.load %x[%i] : memref<4096xf32>
      memref.store %element, %first[%i] : memref<4096xf32>
    }
    kernel.stage (%i < 4096) {
      %element = memref.load %first[%i] : memref<4096xf32>
      memref.store %element, %second[%i] : memref<4096xf32>
    }
  }
  return
}
