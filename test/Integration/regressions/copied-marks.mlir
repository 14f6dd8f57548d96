// Marks that were copied from a dump, and no longer hold, change no result.
// RUN: pane-differ %s --exact --input=8xi32=1,2,3,4,5,6,7,8 --run=cpu,guard --run=cuda-sim --run=rocm-sim

func.func @main(%x: tensor<8xi32>) -> (tensor<6xi32>, tensor<8xi32>, tensor<4xi32>) {
  %five = arith.constant 5 : i32
  %scan = pane.reduce_window %x init %five window [3] {pane.method = "scan"}
      : tensor<8xi32> -> tensor<6xi32> {
  ^bb0(%a: i32, %b: i32):
    %sum = arith.addi %a, %b : i32
    pane.yield %sum : i32
  }
  %tree = pane.reduce_window %x init %five window [1] {pane.method = "tree"}
      : tensor<8xi32> -> tensor<8xi32> {
  ^bb0(%a: i32, %b: i32):
    %sum = arith.addi %a, %b : i32
    pane.yield %sum : i32
  }
  %monoid = pane.reduce_window %x init %five window [5] {pane.idempotent, pane.monoid}
      : tensor<8xi32> -> tensor<4xi32> {
  ^bb0(%a: i32, %b: i32):
    %sum = arith.addi %a, %b : i32
    pane.yield %sum : i32
  }
  return %scan, %tree, %monoid : tensor<6xi32>, tensor<8xi32>, tensor<4xi32>
}
