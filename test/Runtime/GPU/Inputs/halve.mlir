func.func @main(%x: tensor<64xf32>) -> tensor<64xf16> {
  %y = stablehlo.convert %x : (tensor<64xf32>) -> tensor<64xf16>
  return %y : tensor<64xf16>
}
