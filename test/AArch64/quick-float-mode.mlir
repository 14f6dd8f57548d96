// Inputs/call.c flushes subnormals and rounds toward zero. The call must do neither.
// RUN: pane-differ %s --exact --input=100000xf32=1e-39 --input=100000xf16=6e-8 \
// RUN:   --run=cpu,chip=armv8-a,qemu=armv8-a --run=cpu,chip=neoverse-v1,qemu=neoverse-v1,threads=3

func.func @main(%x: tensor<100000xf32>, %y: tensor<100000xf16>)
    -> (tensor<100000xf32>, tensor<100000xbf16>, tensor<100000xf32>) {
  %sum = stablehlo.add %x, %x : tensor<100000xf32>
  %narrow = pane.convert %x : tensor<100000xf32> -> tensor<100000xbf16>
  %wide = pane.convert %y : tensor<100000xf16> -> tensor<100000xf32>
  %three = stablehlo.constant dense<3.0> : tensor<100000xf32>
  %third = stablehlo.divide %wide, %three : tensor<100000xf32>
  return %sum, %narrow, %third : tensor<100000xf32>, tensor<100000xbf16>, tensor<100000xf32>
}
