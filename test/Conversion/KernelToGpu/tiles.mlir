// RUN: pane-opt %s --pane-kernels-to-gpu-pipeline | FileCheck %s

// With `noalias`, LLVM could move accesses of the written buffer across a barrier.
// CHECK: gpu.func @tiles_0(%{{[a-z0-9]+}}: memref<16388xf32> {llvm.dereferenceable = 65552 : i64, llvm.noalias}, %{{[a-z0-9]+}}: memref<16384xf32>)
// CHECK-SAME: workgroup(%[[SHARED:.*]] : memref<2052xf32, #gpu.address_space<workgroup>> {llvm.align = 16 : i64})
// CHECK-SAME: known_block_size = array<i32: 256, 1, 1>, known_grid_size = array<i32: 8, 1, 1>
// CHECK: scf.for
// CHECK: vector.store {{.*}}, %[[SHARED]]
// CHECK: gpu.barrier
// Both taps come from two aligned loads.
// CHECK: scf.for
// CHECK-COUNT-2: vector.load %[[SHARED]]{{.*}} vector<4xf32>
// CHECK-NOT: vector.load
// CHECK: vector.store
// CHECK-NOT: gpu.barrier
// CHECK: gpu.return
func.func @pairs(%x: memref<16388xf32>, %y: memref<16384xf32>) {
  %c1 = arith.constant 1 : index
  %width = arith.constant 2048 : index
  kernel.launch tiled (%tile < 8) {
    %scratch = kernel.scratch : memref<2049xf32>
    %origin = arith.muli %tile, %width : index
    kernel.stage (%i < 2049) {
      %at = arith.addi %origin, %i : index
      %element = memref.load %x[%at] : memref<16388xf32>
      memref.store %element, %scratch[%i] : memref<2049xf32>
    }
    kernel.stage (%i < 2048) {
      %next = arith.addi %i, %c1 : index
      %left = memref.load %scratch[%i] : memref<2049xf32>
      %right = memref.load %scratch[%next] : memref<2049xf32>
      %sum = arith.addf %left, %right : f32
      %at = arith.addi %origin, %i : index
      memref.store %sum, %y[%at] : memref<16384xf32>
    }
  }
  return
}

// One thread does a scalar store, and the block waits in each step of a loop.
// CHECK-LABEL: gpu.func @tiles_1
// CHECK: scf.for
// CHECK: arith.cmpi eq
// CHECK-NEXT: scf.if
// CHECK-NEXT: memref.store
// CHECK: gpu.barrier
// CHECK: memref.load
// CHECK-NEXT: gpu.barrier
// CHECK: arith.negf
// CHECK: vector.store
// CHECK: gpu.barrier
func.func @steps(%value: f32, %y: memref<256xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  kernel.launch tiled (%tile < 1) {
    %scratch = kernel.scratch : memref<1xf32>
    scf.for %step = %c0 to %c3 step %c1 {
      memref.store %value, %scratch[%c0] : memref<1xf32>
      %shared = memref.load %scratch[%c0] : memref<1xf32>
      %turned = arith.negf %shared : f32
      kernel.stage (%i < 256) {
        memref.store %turned, %y[%i] : memref<256xf32>
      }
    }
  }
  return
}
