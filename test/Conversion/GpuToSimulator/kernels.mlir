// RUN: pane-opt %s --split-input-file --verify-diagnostics --pane-gpu-to-simulator | FileCheck %s

// CHECK-NOT: gpu.
// CHECK-LABEL: llvm.func internal @kernels.work(%{{.*}}: !llvm.ptr)
// CHECK: llvm.call @paneSimRead
// CHECK: %[[CHECKED:.*]] = llvm.call @paneSimGlobal
// CHECK: llvm.load %[[CHECKED]]
// CHECK: llvm.call @expf
// CHECK: llvm.call @tanhf
// CHECK: llvm.call @paneSimBarrier
// CHECK: llvm.call @paneSimShared
// CHECK-LABEL: llvm.func @main
// CHECK: llvm.call @paneSimLaunch
module attributes {gpu.container_module} {
  gpu.module @kernels {
    llvm.mlir.global internal @scratch() {addr_space = 3 : i32} : !llvm.array<4 x f32>
    llvm.func @__nv_expf(f32) -> f32
    llvm.func @__ocml_tanh_f32(f32) -> f32
    llvm.func @work(%x: !llvm.ptr) attributes {gpu.kernel} {
      %thread = nvvm.read.ptx.sreg.tid.x : i32
      %own = llvm.getelementptr %x[%thread] : (!llvm.ptr, i32) -> !llvm.ptr, f32
      %element = llvm.load %own : !llvm.ptr -> f32
      %power = llvm.call @__nv_expf(%element) : (f32) -> f32
      %bounded = llvm.call @__ocml_tanh_f32(%power) : (f32) -> f32
      nvvm.barrier0
      %scratch = llvm.mlir.addressof @scratch : !llvm.ptr<3>
      llvm.store %bounded, %scratch : f32, !llvm.ptr<3>
      llvm.return
    }
  }
  llvm.func @main(%x: !llvm.ptr, %n: i64) {
    gpu.launch_func @kernels::@work blocks in (%n, %n, %n) threads in (%n, %n, %n) : i64
        args(%x : !llvm.ptr)
    llvm.return
  }
}

// -----

gpu.module @kernels {
  llvm.func @unchecked(%x: !llvm.ptr, %one: i32) attributes {gpu.kernel} {
    // expected-error @below {{'llvm.atomicrmw' op cannot be simulated}}
    %old = llvm.atomicrmw add %x, %one monotonic : !llvm.ptr, i32
    llvm.return
  }
}
