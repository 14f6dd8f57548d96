// RUN: pane-opt %s --pane-separate-windows | FileCheck %s
// RUN: pane-opt %s --pane-separate-windows=method=doubling | FileCheck %s --check-prefix=FORCED
// RUN: pane-opt %s --pane-separate-windows --remarks-filter=pane -o /dev/null 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: not pane-opt %s --pane-separate-windows=method=quick 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// UNKNOWN: unknown window method 'quick'; choose direct, doubling, van-herk or general

// CHECK-LABEL: @long_square
//       CHECK: window [31, 31] {{.*}} schedule <[<van_herk [0]>, <doubling [1]>]>
//      FORCED: window [31, 31] {{.*}} schedule <[<doubling [{{.}}]>, <doubling [{{.}}]>]>
//      REMARK: axis 0: van-herk; axis 1: doubling
func.func @long_square(%x: tensor<100x100xi32>, %init: i32) -> tensor<70x70xi32> {
  %y = pane.reduce_window %x init %init window [31, 31]
      : tensor<100x100xi32> -> tensor<70x70xi32> {
  ^bb0(%a: i32, %b: i32):
    %r = arith.maxsi %a, %b : i32
    pane.yield %r : i32
  }
  return %y : tensor<70x70xi32>
}

// CHECK-LABEL: @small_pool
//       CHECK: window [3, 3, 1] strides [2, 2, 1] {{.*}}schedule <[<direct [0, 1]>]>
//   CHECK-NOT: sched.window
//      REMARK: axes 0, 1: direct
func.func @small_pool(%x: tensor<9x9x64xi32>, %init: i32) -> tensor<4x4x64xi32> {
  %y = pane.reduce_window %x init %init window [3, 3, 1] strides [2, 2, 1]
      : tensor<9x9x64xi32> -> tensor<4x4x64xi32> {
  ^bb0(%a: i32, %b: i32):
    %r = arith.addi %a, %b : i32
    pane.yield %r : i32
  }
  return %y : tensor<4x4x64xi32>
}

// CHECK-LABEL: @exclusive_suffix_scan
//       CHECK: window [49] padding {{\[\[}}-1, 49]] {{.*}}schedule <[<scan [0]>]>
//   CHECK-NOT: scf.if
//      REMARK: axis 0: scan
func.func @exclusive_suffix_scan(%x: tensor<50xi32>, %init: i32) -> tensor<50xi32> {
  %y = pane.reduce_window %x init %init window [50] padding [[-1, 50]]
      : tensor<50xi32> -> tensor<50xi32> {
  ^bb0(%a: i32, %b: i32):
    %r = arith.addi %a, %b : i32
    pane.yield %r : i32
  }
  return %y : tensor<50xi32>
}

// A stride picks from a scan of the whole axis, and the last window is empty.
// CHECK-LABEL: @strided_suffix_scan
//       CHECK: window [50] padding {{\[\[}}0, 49]] {{.*}}schedule <[<scan [0]>]>
//       CHECK: scf.if
//      REMARK: axis 0: scan
func.func @strided_suffix_scan(%x: tensor<50xi32>, %init: i32) -> tensor<26xi32> {
  %y = pane.reduce_window %x init %init window [50] strides [2] padding [[0, 50]]
      : tensor<50xi32> -> tensor<26xi32> {
  ^bb0(%a: i32, %b: i32):
    %r = arith.addi %a, %b : i32
    pane.yield %r : i32
  }
  return %y : tensor<26xi32>
}

// CHECK-LABEL: @whole_axis
//       CHECK: window [8192] strides [8192] {{.*}}schedule <[<tree [0]>]>
//       CHECK: window [13] {{.*}}schedule <[<tree [0]>]>
//      REMARK: axis 0: tree
func.func @whole_axis(%x: tensor<100000xi32>, %init: i32) -> tensor<1xi32> {
  %y = pane.reduce_window %x init %init window [100000]
      : tensor<100000xi32> -> tensor<1xi32> {
  ^bb0(%a: i32, %b: i32):
    %r = arith.addi %a, %b : i32
    pane.yield %r : i32
  }
  return %y : tensor<1xi32>
}

// Positions that meet no element are dropped.
// CHECK-LABEL: @mostly_padding
//       CHECK: window [3]
//      REMARK: axis 0: direct
func.func @mostly_padding(%x: tensor<3xi32>, %init: i32) -> tensor<1xi32> {
  %y = pane.reduce_window %x init %init window [2000003] padding [[1000000, 1000000]]
      : tensor<3xi32> -> tensor<1xi32> {
  ^bb0(%a: i32, %b: i32):
    %r = arith.addi %a, %b : i32
    pane.yield %r : i32
  }
  return %y : tensor<1xi32>
}

// CHECK-LABEL: @left_scan
//       CHECK: window [50] padding {{\[\[}}49, 0]] schedule <[<scan [0]>]>
//      REMARK: axis 0: sequential scan
func.func @left_scan(%x: tensor<50xi32>, %init: i32) -> tensor<50xi32> {
  %y = pane.reduce_window %x init %init window [50] padding [[49, 0]]
      : tensor<50xi32> -> tensor<50xi32> {
  ^bb0(%a: i32, %b: i32):
    %r = arith.subi %a, %b : i32
    pane.yield %r : i32
  }
  return %y : tensor<50xi32>
}

// CHECK-LABEL: @left_scan_of_some_lines
//       CHECK: window [50, 1] padding {{.*}} schedule <[<scan [0]>]>
//       CHECK: window [1, 1] strides [1, 3]
//  CHECK-NEXT: ^bb0(%{{.*}}: i32, %[[ELEMENT:.*]]: i32):
//  CHECK-NEXT: sched.yield %[[ELEMENT]]
//      REMARK: axis 0: sequential scan
func.func @left_scan_of_some_lines(%x: tensor<50x7xi32>, %init: i32) -> tensor<50x3xi32> {
  %y = pane.reduce_window %x init %init window [50, 1] strides [1, 3] padding [[49, 0], [0, 0]]
      : tensor<50x7xi32> -> tensor<50x3xi32> {
  ^bb0(%a: i32, %b: i32):
    %r = arith.subi %a, %b : i32
    pane.yield %r : i32
  }
  return %y : tensor<50x3xi32>
}

// CHECK-LABEL: @left_fold
//       CHECK: window [9, 9]
//   CHECK-NOT: schedule
//      REMARK: because the reducer is not known to be associative
func.func @left_fold(%x: tensor<50x50xi32>, %init: i32) -> tensor<42x42xi32> {
  %y = pane.reduce_window %x init %init window [9, 9]
      : tensor<50x50xi32> -> tensor<42x42xi32> {
  ^bb0(%a: i32, %b: i32):
    %r = arith.subi %a, %b : i32
    pane.yield %r : i32
  }
  return %y : tensor<42x42xi32>
}
