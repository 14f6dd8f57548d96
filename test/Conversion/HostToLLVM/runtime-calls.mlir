// RUN: pane-opt %s --convert-host-to-llvm --reconcile-unrealized-casts | FileCheck %s

// CHECK: llvm.mlir.global private constant @pane_message{{.*}}("100% \22wrong\22\00")

// CHECK-LABEL: llvm.func @allocates(%arg0: !llvm.ptr
//       CHECK: llvm.call @paneAllocate
//       CHECK: llvm.icmp "eq"
//       CHECK: llvm.cond_br
//       CHECK: llvm.call @paneFree
func.func @allocates(%x: memref<1xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %buffer = memref.alloc() : memref<9xf32>
  %y = memref.load %x[%c0] : memref<1xf32>
  memref.store %y, %buffer[%c0] : memref<9xf32>
  memref.dealloc %buffer : memref<9xf32>
  return %y : f32
}

// CHECK-LABEL: llvm.func @asserts
//       CHECK: llvm.cond_br %arg0
//       CHECK: llvm.call @paneFail
func.func @asserts(%holds: i1) {
  cf.assert %holds, "100% \"wrong\""
  return
}

// log(1 + x) would lose a small x.
// CHECK-LABEL: llvm.func @log1p_is_exact
//       CHECK: llvm.call @paneLog1pF32
func.func @log1p_is_exact(%x: f32) -> f32 {
  %y = math.log1p %x : f32
  return %y : f32
}
