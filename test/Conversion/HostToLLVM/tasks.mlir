// RUN: pane-opt %s --split-input-file --verify-diagnostics --convert-host-to-llvm \
// RUN:   --reconcile-unrealized-casts | FileCheck %s

func.func private @kernel(index, index, memref<9xf32>, f32)

// CHECK-LABEL: llvm.func @main
//       CHECK: %[[CONTEXT:.*]] = llvm.alloca {{.*}} x !llvm.struct<(ptr, f32)>
//       CHECK: %[[RANGE:.*]] = llvm.mlir.addressof @kernel.range
//       CHECK: llvm.call @paneRunTasks(%[[RANGE]], %[[CONTEXT]], %arg2)
//  CHECK-NEXT: llvm.call @panePoll
// CHECK-LABEL: llvm.func internal @kernel.range(%arg0: !llvm.ptr, %arg1: i64, %arg2: i64)
//       CHECK: llvm.call @kernel(%arg1, %arg2,
func.func @main(%out: memref<9xf32>, %x: f32, %count: index) {
  %c0 = arith.constant 0 : index
  call @kernel(%c0, %count, %out, %x) {kernel.tasks} : (index, index, memref<9xf32>, f32) -> ()
  return
}

// -----

func.func private @kernel()

func.func @no_range() {
  // expected-error @below {{a call marked 'kernel.tasks' must start with the indices 0 and a count}}
  call @kernel() {kernel.tasks} : () -> ()
  return
}
