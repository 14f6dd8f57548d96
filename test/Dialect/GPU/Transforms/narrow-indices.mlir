// RUN: pane-opt %s --pane-narrow-gpu-indices --canonicalize | FileCheck %s

gpu.module @kernels {
  // An unsigned start needs 33 bits until it is clamped. A negative dividend needs all 64.
  // CHECK: arith.minsi {{.*}} : index
  // CHECK: scf.for {{.*}} : i32
  // CHECK: arith.muli {{.*}} : i32
  // CHECK: arith.subi {{.*}} : i32
  // CHECK: arith.remui {{.*}} : index
  // CHECK: arith.muli {{.*}} : index
  gpu.func @ranges(%start: i32, %out: memref<?xindex>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c100 = arith.constant 100 : index
    %large = arith.constant 30000000 : index
    %wide = arith.extui %start : i32 to i64
    %index = arith.index_cast %wide : i64 to index
    %clamped = arith.minsi %index, %c100 : index
    scf.for %i = %c0 to %clamped step %c1 {
      %row = arith.muli %i, %c100 : index
      %offset = arith.subi %row, %clamped : index
      %wrapped = arith.remui %offset, %c100 : index
      %far = arith.muli %i, %large : index
      memref.store %wrapped, %out[%far] : memref<?xindex>
    }
    gpu.return
  }

  // The sum fits, but the low halves of its operands overflow.
  // CHECK-LABEL: @flags
  // CHECK: arith.addi %{{[^ ]*}}, %{{[^ ]*}} : i32
  gpu.func @flags(%small: i8, %out: memref<?xindex>) kernel {
    %up = arith.constant 2147483647 : index
    %down = arith.constant -2147483647 : index
    %index = arith.index_castui %small : i8 to index
    %high = arith.addi %index, %up : index
    %low = arith.subi %down, %index : index
    %sum = arith.addi %high, %low overflow<nsw> : index
    memref.store %sum, %out[%index] : memref<?xindex>
    gpu.return
  }
}
