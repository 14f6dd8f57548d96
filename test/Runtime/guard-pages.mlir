// A vector that strays one element outside a temporary ends the run, although the
// allocation that the temporary shared goes on beyond it.

// DEFINE: %{run} = mlir-runner %t --shared-libs=%runtime --entry-point-result=void -e
// RUN: pane-opt %s --convert-host-to-llvm --reconcile-unrealized-casts > %t
// RUN: %{run} inside
// RUN: expect-exit 1 %{run} loads_past_the_end 2>&1 | FileCheck %s -DAT=40
// RUN: expect-exit 1 %{run} stores_past_the_end 2>&1 | FileCheck %s -DAT=40
// RUN: expect-exit 1 %{run} loads_before_the_start 2>&1 | FileCheck %s -DAT=-4
// RUN: expect-exit 1 %{run} stores_at_the_unguarded_end 2>&1 | FileCheck %s --check-prefix=LATE

// CHECK: error: an access is out of bounds, at offset [[AT]] of 40 bytes
// LATE: error: an access is out of bounds, at offset 43 of 40 bytes

// DEFINE: %{pool} = pane-runner %source/examples/rolling_max.mlir --input=5xf32=5,1,2,3,4
// RUN: %{pool} --target=cpu --guard-pages=after | FileCheck %s --check-prefix=POOL
// RUN: expect-exit 2 %{pool} --target=cuda-sim --guard-pages=after 2>&1 | FileCheck %s --check-prefix=SIM

// POOL: result 0: 5xf32=5 5 5 5 4
// SIM: --guard-pages needs the target cpu, not cuda-sim

module attributes {kernel.separate_views} {
  func.func private @paneSetGuardPages(i32)

  // Copies four of the ten elements of a temporary. Side 1 is before, and 2 after.
  func.func @copy(%side: i32, %from: index, %to: index) {
    call @paneSetGuardPages(%side) : (i32) -> ()
    %offset = arith.constant 256 : index
    %arena = memref.alloc() : memref<1024xi8>
    %table = memref.view %arena[%offset][] : memref<1024xi8> to memref<10xf32>
    %four = vector.load %table[%from] : memref<10xf32>, vector<4xf32>
    %changed = arith.negf %four : vector<4xf32>
    vector.store %changed, %table[%to] : memref<10xf32>, vector<4xf32>
    memref.dealloc %arena : memref<1024xi8>
    return
  }

  func.func @inside() {
    %before = arith.constant 1 : i32
    %after = arith.constant 2 : i32
    %c0 = arith.constant 0 : index
    %c6 = arith.constant 6 : index
    call @copy(%before, %c0, %c6) : (i32, index, index) -> ()
    call @copy(%after, %c6, %c0) : (i32, index, index) -> ()
    return
  }

  func.func @loads_past_the_end() {
    %after = arith.constant 2 : i32
    %c0 = arith.constant 0 : index
    %c7 = arith.constant 7 : index
    call @copy(%after, %c7, %c0) : (i32, index, index) -> ()
    return
  }

  func.func @stores_past_the_end() {
    %after = arith.constant 2 : i32
    %c0 = arith.constant 0 : index
    %c7 = arith.constant 7 : index
    call @copy(%after, %c0, %c7) : (i32, index, index) -> ()
    return
  }

  func.func @loads_before_the_start() {
    %before = arith.constant 1 : i32
    %c-1 = arith.constant -1 : index
    %c0 = arith.constant 0 : index
    call @copy(%before, %c-1, %c0) : (i32, index, index) -> ()
    return
  }

  func.func @stores_at_the_unguarded_end() {
    %before = arith.constant 1 : i32
    %c0 = arith.constant 0 : index
    %c7 = arith.constant 7 : index
    call @copy(%before, %c0, %c7) : (i32, index, index) -> ()
    return
  }
}
