// A kernel that reads a constant.
func.func @main(%x: tensor<4xi32>) -> tensor<4xi32> {
  %table = arith.constant dense<[2, 3, 5, 7]> : tensor<4xi32>
  %y = arith.muli %x, %table : tensor<4xi32>
  return %y : tensor<4xi32>
}
