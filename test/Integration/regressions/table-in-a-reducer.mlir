// The function that trees and scans call for a reducer cannot name a table, which is a buffer.
// RUN: pane-differ %s --exact --input=1000xi32=2 --run=cpu,guard --run=cuda-sim --run=rocm-sim
// RUN: pane-compile %s --chip=sm_90 --emit=asm -o %t

func.func @main(%x: tensor<1000xi32>) -> (tensor<1xi32>, tensor<1000xi32>) {
  %zero = arith.constant 0 : i32
  %sums = arith.constant dense<[[0, 1, 2], [1, 2, 0], [2, 0, 1]]> : tensor<3x3xi32>
  %tree = pane.reduce_window %x init %zero window [1000] associative
      : tensor<1000xi32> -> tensor<1xi32> {
  ^bb0(%a: i32, %b: i32):
    %i = arith.index_cast %a : i32 to index
    %j = arith.index_cast %b : i32 to index
    %sum = tensor.extract %sums[%i, %j] : tensor<3x3xi32>
    pane.yield %sum : i32
  }
  %scan = pane.reduce_window %x init %zero window [1000] padding [[999, 0]] associative
      : tensor<1000xi32> -> tensor<1000xi32> {
  ^bb0(%a: i32, %b: i32):
    %i = arith.index_cast %a : i32 to index
    %j = arith.index_cast %b : i32 to index
    %sum = tensor.extract %sums[%i, %j] : tensor<3x3xi32>
    pane.yield %sum : i32
  }
  return %tree, %scan : tensor<1xi32>, tensor<1000xi32>
}
