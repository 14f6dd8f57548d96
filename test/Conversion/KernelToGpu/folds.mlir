// RUN: pane-opt %s --pane-kernels-to-gpu-pipeline=chip=sm_90 | FileCheck %s -DWARP=32
// RUN: pane-opt %s --pane-kernels-to-gpu-pipeline=chip=gfx942 | FileCheck %s -DWARP=64
// DEFINE: %{run} = mlir-runner --shared-libs=%runtime --entry-point-result=i32 | FileCheck %s --check-prefix=WRONG
// RUN: pane-opt %s --pane-kernels-to-gpu-pipeline=chip=sm_90 --pane-gpu-to-simulator-pipeline=chip=sm_90 | %{run}
// RUN: pane-opt %s --pane-kernels-to-gpu-pipeline=chip=gfx942 --pane-gpu-to-simulator-pipeline=chip=gfx942 | %{run}
// RUN: pane-opt %s --pane-kernels-to-gpu-pipeline=chip=gfx1100 --pane-gpu-to-simulator-pipeline=chip=gfx1100 | %{run}

// Composes x -> a * x + b, which is associative but not commutative.
func.func private @compose(%a: i16, %b: i64, %c: i16, %d: i64) -> (i16, i64) {
  %factor = arith.muli %a, %c : i16
  %narrow = arith.trunci %b : i64 to i16
  %scaled = arith.muli %narrow, %c : i16
  %wide = arith.extui %scaled : i16 to i64
  %sum = arith.addi %wide, %d : i64
  %mask = arith.constant 65535 : i64
  %offset = arith.andi %sum, %mask : i64
  return %factor, %offset : i16, i64
}

!rows = memref<2103xi64>

// Scans and sums three rows of 701 on the device, and counts the results that the host's plain
// loops do not give.
// WRONG: {{^}}0{{$}}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %length = arith.constant 701 : index
  %factor = arith.constant 7 : i16
  %init = arith.constant 5 : i64
  %zero = arith.constant 0 : i32
  %large = arith.constant 0x123456789 : i64
  %scans = memref.alloc() : !rows
  %sums = memref.alloc() : memref<3xi64>

  // CHECK-LABEL: gpu.func @fold_0
  // CHECK: gpu.shuffle up %{{.*}}, %c1_i32, %c[[WARP]]_i32 : i32
  // CHECK: vector.store {{.*}} vector<2xi64>
  // CHECK: gpu.shuffle idx
  kernel.launch (%row < 3) {
    %first = arith.muli %row, %length : index
    kernel.fold %length init %factor, %init : i16, i64 read {
    ^bb0(%i: index):
      %at = arith.addi %first, %i : index
      %element = arith.index_cast %at : index to i64
      kernel.yield %factor, %element : i16, i64
    } combine {
    ^bb0(%a: i16, %b: i64, %c: i16, %d: i64):
      %product = arith.muli %a, %c : i16
      %narrow = arith.trunci %b : i64 to i16
      %scaled = arith.muli %narrow, %c : i16
      %wide = arith.extui %scaled : i16 to i64
      %sum = arith.addi %wide, %d : i64
      %mask = arith.constant 65535 : i64
      %offset = arith.andi %sum, %mask : i64
      kernel.yield %product, %offset : i16, i64
    } write {
    ^bb0(%i: index, %a: i16, %b: i64):
      %at = arith.addi %first, %i : index
      memref.store %b, %scans[%at] : !rows
    }
  }

  // CHECK-LABEL: gpu.func @fold_1
  // CHECK: scf.for
  // CHECK-NOT: gpu.shuffle
  // CHECK: scf.yield
  // CHECK: gpu.shuffle up %{{.*}}, %c16_i32, %c[[WARP]]_i32 : i32
  kernel.launch (%row < 3) {
    %first = arith.muli %row, %length : index
    %total = kernel.fold commutative %length init %init : i64 read {
    ^bb0(%i: index):
      %at = arith.addi %first, %i : index
      %element = memref.load %scans[%at] : !rows
      %scaled = arith.muli %element, %large : i64
      kernel.yield %scaled : i64
    } combine {
    ^bb0(%a: i64, %b: i64):
      %sum = arith.addi %a, %b : i64
      kernel.yield %sum : i64
    }
    memref.store %total, %sums[%row] : memref<3xi64>
  }

  %count = scf.for %row = %c0 to %c3 step %c1 iter_args(%before = %zero) -> i32 {
    %first = arith.muli %row, %length : index
    %end:3 = scf.for %i = %c0 to %length step %c1 iter_args(%b = %init, %sum = %init, %wrong = %before)
        -> (i64, i64, i32) {
      %at = arith.addi %first, %i : index
      %element = arith.index_cast %at : index to i64
      %c, %d = func.call @compose(%factor, %b, %factor, %element) : (i16, i64, i16, i64) -> (i16, i64)
      %scaled = arith.muli %d, %large : i64
      %next = arith.addi %sum, %scaled : i64
      %got = memref.load %scans[%at] : !rows
      %more = func.call @count(%wrong, %got, %d) : (i32, i64, i64) -> i32
      scf.yield %d, %next, %more : i64, i64, i32
    }
    %got = memref.load %sums[%row] : memref<3xi64>
    %more = func.call @count(%end#2, %got, %end#1) : (i32, i64, i64) -> i32
    scf.yield %more : i32
  }
  return %count : i32
}

func.func private @count(%wrong: i32, %got: i64, %right: i64) -> i32 {
  %differs = arith.cmpi ne, %got, %right : i64
  %one = arith.extui %differs : i1 to i32
  %sum = arith.addi %wrong, %one : i32
  return %sum : i32
}
