// RUN: pane-opt %s --convert-host-to-llvm --reconcile-unrealized-casts | FileCheck %s

// CHECK-LABEL: llvm.func @short_loops
//   CHECK-NOT: panePoll
func.func @short_loops(%out: memref<1xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c99 = arith.constant 99 : index
  scf.for %i = %c0 to %c99 step %c1 {
    %end = arith.minsi %i, %n : index
    scf.for %j = %c0 to %end step %c1 {
      memref.store %j, %out[%c0] : memref<1xindex>
    }
  }
  scf.for %i = %c0 to %n step %c1 {
    memref.store %i, %out[%c0] : memref<1xindex>
  } {kernel.max_trips = 99 : i64}
  return
}

// Only the outer loop counts down. Leaving it frees the temporary.
// CHECK-LABEL: llvm.func @long_loop
//       CHECK: llvm.call @paneAllocate
//       CHECK: llvm.sub
//       CHECK: llvm.call @panePoll
//       CHECK: llvm.cond_br {{.*}}, ^[[EXIT:bb[0-9]+]], ^
//   CHECK-NOT: panePoll
//       CHECK: ^[[EXIT]]:
//       CHECK: llvm.call @paneFree
//  CHECK-NEXT: llvm.return
func.func @long_loop(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %buffer = memref.alloc() : memref<9xindex>
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %c9 step %c1 {
      memref.store %i, %buffer[%j] : memref<9xindex>
    }
  }
  memref.dealloc %buffer : memref<9xindex>
  return
}

// CHECK-LABEL: llvm.func @calls_long_loop
//       CHECK: llvm.call @long_loop
//  CHECK-NEXT: llvm.call @panePoll
//       CHECK: llvm.call @short_loops
//  CHECK-NEXT: llvm.return
func.func @calls_long_loop(%out: memref<1xindex>, %n: index) {
  call @long_loop(%n) : (index) -> ()
  call @short_loops(%out, %n) : (memref<1xindex>, index) -> ()
  return
}

llvm.func @paneDeviceAllocateTemporary(i64) -> !llvm.ptr
llvm.func @paneDeviceFreeTemporary(!llvm.ptr)

// CHECK-LABEL: llvm.func @device_memory
//       CHECK: llvm.call @panePoll
//       CHECK: llvm.cond_br {{.*}}, ^[[EXIT:bb[0-9]+]], ^
//       CHECK: ^[[EXIT]]:
//  CHECK-NEXT: llvm.inttoptr
//  CHECK-NEXT: llvm.call @paneDeviceFreeTemporary
func.func @device_memory(%bytes: i64, %more: i1) {
  %memory = llvm.call @paneDeviceAllocateTemporary(%bytes) : (i64) -> !llvm.ptr
  %address = llvm.ptrtoint %memory : !llvm.ptr to i64
  scf.while : () -> () {
    scf.condition(%more)
  } do {
    scf.yield
  }
  %pointer = llvm.inttoptr %address : i64 to !llvm.ptr
  llvm.call @paneDeviceFreeTemporary(%pointer) : (!llvm.ptr) -> ()
  return
}
