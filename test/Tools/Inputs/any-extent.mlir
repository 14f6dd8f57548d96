// Adds two matrices, and gives the sums of each three neighbours in a row.
func.func @main(%x: tensor<?x?xi32>, %y: tensor<?x?xi32>, %init: i32)
    -> (tensor<?x?xi32>, i32) {
  %sum = stablehlo.add %x, %y : tensor<?x?xi32>
  %boxes = pane.reduce_window %sum init %init window [1, 3]
      : tensor<?x?xi32> -> tensor<?x?xi32> {
  ^bb0(%a: i32, %b: i32):
    %c = arith.addi %a, %b : i32
    pane.yield %c : i32
  }
  return %boxes, %init : tensor<?x?xi32>, i32
}
