// Long windows along rows, where van Herk's method makes a level.

// RUN: pane-opt %s --pane-schedule-pipeline=chip=x86-64-v3 --convert-schedule-to-kernel | FileCheck %s
// DEFINE: %{run} = pane-runner %s --verify-each --random-inputs --compare
// RUN: %{run} --target=cpu --guard-pages=after --entry=sum
// RUN: %{run} --target=cpu --guard-pages=after --entry=dilated_colours
// RUN: %{run} --target=cpu --guard-pages=after --entry=padded_argmax
// RUN: %{run} --target=cpu --guard-pages=after --entry=whole_pieces
// RUN: %{run} --target=cuda-sim --window-method=van-herk --entry=longer_than_scratch
// RUN: %{run} --target=cpu --entry=one_dilated_row
// RUN: %{run} --target=cuda-sim --entry=padded_argmax

// 235 is 29 pieces of 8, one for each lane, and 3 elements more.
// CHECK-LABEL: @sum
//       CHECK: kernel.stage {{.*}} < 1, %{{.*}} < 8)
//       CHECK:   scf.for {{.*}} to %c28
func.func @sum(%x: tensor<3x1000xi32>, %init: i32) -> tensor<3x1000xi32> {
  %y = pane.reduce_window %x init %init window [1, 235] padding [[0, 0], [200, 34]]
      : tensor<3x1000xi32> -> tensor<3x1000xi32> {
  ^bb0(%a: i32, %b: i32):
    %r = arith.addi %a, %b : i32
    pane.yield %r : i32
  }
  return %y : tensor<3x1000xi32>
}

// No element is left over, so that level is the last.
func.func @whole_pieces(%x: tensor<3x1000xi32>, %init: i32) -> tensor<3x769xi32> {
  %y = pane.reduce_window %x init %init window [1, 232] : tensor<3x1000xi32> -> tensor<3x769xi32> {
  ^bb0(%a: i32, %b: i32):
    %r = arith.addi %a, %b : i32
    pane.yield %r : i32
  }
  return %y : tensor<3x769xi32>
}

// CHECK-LABEL: @dilated_colours
//       CHECK: kernel.stage {{.*}} < 1, %{{.*}} < 8, %{{.*}} < 3)
func.func @dilated_colours(%x: tensor<2x1500x3xi64>, %init: i64) -> tensor<2x298x3xi64> {
  %y = pane.reduce_window %x init %init window [1, 305, 1] strides [1, 3, 1] window_dilations [1, 2, 1]
      : tensor<2x1500x3xi64> -> tensor<2x298x3xi64> {
  ^bb0(%a: i64, %b: i64):
    %r = arith.xori %a, %b : i64
    pane.yield %r : i64
  }
  return %y : tensor<2x298x3xi64>
}

// Its padding repeats the edges, so two tables hold values and positions, and no flags.
// CHECK-LABEL: @padded_argmax
// CHECK-COUNT-4: kernel.scratch
//   CHECK-NOT: kernel.scratch
//       CHECK: kernel.stage {{.*}} < 1, %{{.*}} < 16)
func.func @padded_argmax(%x: tensor<2x4000xi32>, %at: tensor<2x4000xi32>)
    -> (tensor<2x4000xi32>, tensor<2x4000xi32>) {
  %lowest = arith.constant -2147483648 : i32
  %y:2 = pane.reduce_window %x, %at init %lowest, %lowest window [1, 2001] padding [[0, 0], [1000, 1000]]
      : tensor<2x4000xi32>, tensor<2x4000xi32> -> tensor<2x4000xi32>, tensor<2x4000xi32> {
  ^bb0(%a: i32, %i: i32, %b: i32, %j: i32):
    %keep = arith.cmpi sge, %a, %b : i32
    %value = arith.select %keep, %a, %b : i32
    %position = arith.select %keep, %i, %j : i32
    pane.yield %value, %position : i32, i32
  }
  return %y#0, %y#1 : tensor<2x4000xi32>, tensor<2x4000xi32>
}

func.func @longer_than_scratch(%x: tensor<30100xi32>, %init: i32) -> tensor<101xi32> {
  %y = pane.reduce_window %x init %init window [30000] : tensor<30100xi32> -> tensor<101xi32> {
  ^bb0(%a: i32, %b: i32):
    %r = arith.addi %a, %b : i32
    pane.yield %r : i32
  }
  return %y : tensor<101xi32>
}

// One row has no holes, whatever its dilation.
func.func @one_dilated_row(%x: tensor<1x99xi32>, %init: i32) -> tensor<2x80xi32> {
  %y = pane.reduce_window %x init %init window [2, 20] base_dilations [3, 1] padding [[1, 1], [0, 0]]
      : tensor<1x99xi32> -> tensor<2x80xi32> {
  ^bb0(%a: i32, %b: i32):
    %r = arith.addi %a, %b : i32
    pane.yield %r : i32
  }
  return %y : tensor<2x80xi32>
}
