// A product is rounded before it is added, even where the CPU could fuse the two.

// RUN: pane-runner %s --target=cpu --input=64xf32=1.000244140625 --input=64xf32=-1.00048828125 \
// RUN:   --expected-output=64xf32=0

func.func @main(%x: tensor<64xf32>, %y: tensor<64xf32>) -> tensor<64xf32> {
  %square = stablehlo.multiply %x, %x : tensor<64xf32>
  %sum = stablehlo.add %square, %y : tensor<64xf32>
  return %sum : tensor<64xf32>
}
