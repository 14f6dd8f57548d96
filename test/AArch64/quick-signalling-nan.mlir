// A comparison with a bound is false for a signalling NaN, where Arm's fmaxnm would give NaN.
// RUN: pane-differ %s --exact --input=67xi32=2141192192 --run=cpu,chip=armv8-a,qemu=armv8-a \
// RUN:   --run=cpu,chip=neoverse-v1,qemu=neoverse-v1

func.func @main(%bits: tensor<67xi32>) -> (tensor<67xf32>, tensor<67xui8>) {
  %x = arith.bitcast %bits : tensor<67xi32> to tensor<67xf32>
  %ones = arith.constant dense<1.0> : tensor<67xf32>
  %is_above = arith.cmpf ogt, %x, %ones : tensor<67xf32>
  %high = arith.select %is_above, %x, %ones : tensor<67xi1>, tensor<67xf32>
  %bytes = pane.convert %x : tensor<67xf32> -> tensor<67xui8>
  return %high, %bytes : tensor<67xf32>, tensor<67xui8>
}
