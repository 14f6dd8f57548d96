// RUN: pane-opt %s --pane-gpu-to-runtime=amd | FileCheck %s

module attributes {gpu.container_module} {
  gpu.module @kernels {
    llvm.func @work(%in: !llvm.ptr, %out: !llvm.ptr, %step: i64) attributes {gpu.kernel} {
      llvm.return
    }
  }
  memref.global "private" constant @table : memref<2xf32> = dense<[1.0, 2.0]>

  // CHECK-LABEL: func @main
  // CHECK: llvm.alloca
  // CHECK: %[[KIND:.*]] = llvm.mlir.constant(1 : i32)
  // CHECK: llvm.call @paneDeviceBeginProgram(%[[KIND]],
  // CHECK: %[[STREAM:.*]] = llvm.call @paneDeviceStream()
  // CHECK: %[[TABLE:.*]] = memref.get_global @table
  // CHECK: llvm.call @paneDeviceConstant
  // CHECK: llvm.call @paneDeviceAllocateTemporary
  // CHECK: llvm.intr.stacksave
  // CHECK-NEXT: gpu.launch_func <%[[STREAM]] : !llvm.ptr> {{.*}} args(%{{.*}} : !llvm.ptr, %{{.*}} : !llvm.ptr, %{{.*}} : i64)
  // CHECK-NEXT: llvm.intr.stackrestore
  // CHECK: llvm.call @paneDeviceCopy
  // CHECK: llvm.store %{{.*}}, %[[STAGING:.*]] : i64
  // CHECK: llvm.call @paneDeviceCopy(%[[STAGING]],
  // CHECK-NEXT: llvm.load %[[STAGING]]
  // CHECK-NEXT: memref.load %[[TABLE]]
  // CHECK: llvm.call @paneDeviceFreeTemporary
  func.func @main(%result: memref<2xf32>) -> (f32, f32) {
    %c1 = arith.constant 1 : index
    %table = memref.get_global @table : memref<2xf32>
    %temporary = memref.alloc() : memref<2xf32>
    gpu.launch_func @kernels::@work blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%table : memref<2xf32>, %temporary : memref<2xf32>, %c1 : index)
    memref.copy %temporary, %result : memref<2xf32> to memref<2xf32>
    %computed = memref.load %temporary[%c1] : memref<2xf32>
    %known = memref.load %table[%c1] : memref<2xf32>
    memref.dealloc %temporary : memref<2xf32>
    return %computed, %known : f32, f32
  }

  // CHECK-LABEL: func @pane.prepare
  // CHECK: llvm.call @paneDeviceConstant
  // CHECK: %[[NONE:.*]] = llvm.mlir.constant(0 : i64)
  // CHECK: gpu.launch_func {{.*}} @kernels::@work blocks in (%[[NONE]],

  // CHECK: llvm.call @paneDeviceReleaseConstant
  // CHECK: llvm.mlir.global_dtors
}
