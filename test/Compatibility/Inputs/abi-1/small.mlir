// The source of small.o. It needs nothing of the runtime but the beginning and the end of a call.
func.func @main(%x: tensor<4xi32>) -> tensor<4xi32> {
  %twice = stablehlo.add %x, %x : tensor<4xi32>
  return %twice : tensor<4xi32>
}
