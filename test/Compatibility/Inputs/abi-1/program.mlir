// The source of cpu.o. It has a constant, a temporary, scratch and threads.
func.func @main(%x: tensor<512x512xi32>) -> tensor<512xi32> {
  %zero = arith.constant 0 : i32
  %first = arith.constant 0 : index
  %corner = arith.constant dense<[[1000, 2000]]> : tensor<1x2xi32>
  %marked = pane.dynamic_update_slice %corner into %x[%first, %first]
      : tensor<1x2xi32> into tensor<512x512xi32>[index, index]
  %largest = pane.reduce_window %marked init %zero window [1, 9] padding [[0, 0], [0, 8]]
      : tensor<512x512xi32> -> tensor<512x512xi32> {
  ^bb0(%so_far: i32, %next: i32):
    %larger = arith.maxsi %so_far, %next : i32
    pane.yield %larger : i32
  }
  %sums = pane.reduce_window %largest init %zero window [1, 512]
      : tensor<512x512xi32> -> tensor<512x1xi32> {
  ^bb0(%so_far: i32, %next: i32):
    %sum = arith.addi %so_far, %next : i32
    pane.yield %sum : i32
  }
  %flat = tensor.collapse_shape %sums [[0, 1]] : tensor<512x1xi32> into tensor<512xi32>
  return %flat : tensor<512xi32>
}
