// The init absorbs every element, so the scan stores a constant. The CPU took a fold whose stores
// do not use its results for a plain reduction, and left the stores out.
// RUN: pane-differ %s --exact --input=64xi32=7 --run=cpu,guard --run=cuda-sim --run=rocm-sim

func.func @main(%x: tensor<64xi32>) -> (tensor<64xi32>, tensor<64xi32>) {
  %zero = arith.constant 0 : i32
  %highest = arith.constant 2147483647 : i32
  %unused, %maxima = pane.reduce_window %x, %x init %zero, %highest window [64] padding [[63, 0]]
      : tensor<64xi32>, tensor<64xi32> -> tensor<64xi32>, tensor<64xi32> {
  ^bb0(%sum: i32, %largest: i32, %a: i32, %b: i32):
    %next_sum = arith.addi %sum, %a : i32
    %next_largest = arith.maxsi %largest, %b : i32
    pane.yield %next_sum, %next_largest : i32, i32
  }
  %products = pane.reduce_window %x init %zero window [64] padding [[0, 63]]
      : tensor<64xi32> -> tensor<64xi32> {
  ^bb0(%product: i32, %a: i32):
    %next = arith.muli %product, %a : i32
    pane.yield %next : i32
  }
  return %maxima, %products : tensor<64xi32>, tensor<64xi32>
}
