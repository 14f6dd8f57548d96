// Kernels that differ only in their operands share a function. Another constant makes another.
// RUN: pane-opt %s --convert-kernels-to-threads | FileCheck %s --check-prefix=CPU
// RUN: pane-opt %s --pane-kernels-to-gpu | FileCheck %s --check-prefix=GPU

// CPU: call @[[FIRST:.*]]({{.*}}, %arg0, %arg1) {kernel.tasks}
// CPU: call @[[FIRST]]({{.*}}, %arg1, %arg2) {kernel.tasks}
// CPU-NOT: call @[[FIRST]]
// CPU: call @pane_kernel_2
// GPU: gpu.launch_func @kernels::@map_0 {{.*}} args(%arg0 {{.*}}, %arg1
// GPU: gpu.launch_func @kernels::@map_0 {{.*}} args(%arg1 {{.*}}, %arg2
// GPU: gpu.launch_func @kernels::@map_2
// GPU-COUNT-2: gpu.func
// GPU-NOT: gpu.func
!row = memref<1000000xi32>
func.func @main(%x: !row, %y: !row, %z: !row) {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  kernel.launch (%i < 1000000) {
    %element = memref.load %x[%i] : !row
    %sum = arith.addi %element, %one : i32
    memref.store %sum, %y[%i] : !row
  }
  kernel.launch (%i < 1000000) {
    %element = memref.load %y[%i] : !row
    %sum = arith.addi %element, %one : i32
    memref.store %sum, %z[%i] : !row
  }
  kernel.launch (%i < 1000000) {
    %element = memref.load %z[%i] : !row
    %sum = arith.addi %element, %two : i32
    memref.store %sum, %y[%i] : !row
  }
  return
}
