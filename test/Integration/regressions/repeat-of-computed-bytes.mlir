// LLVM never finished a shuffle of bytes that came straight from arithmetic, for AVX-512.
// REQUIRES: numpy
// RUN: %python %source/test/Integration/random_data.py %t.npy 4x1536xui8 bits 1
// RUN: pane-differ %s --exact --run=cpu,guard --input=@%t.npy
// RUN: timeout 120 pane-compile %s --chip=x86-64-v4 --emit=asm -o - | FileCheck %s
// RUN: timeout 120 pane-compile %s --chip=znver5 --emit=asm -o - | FileCheck %s

// CHECK: {{vpshufb|vpermb|vpunpcklbw}} {{.*}}%zmm
func.func @main(%x: tensor<4x1536xui8>) -> tensor<4x3072xui8> {
  %squares = stablehlo.multiply %x, %x : tensor<4x1536xui8>
  %pairs = stablehlo.broadcast_in_dim %squares, dims = [0, 1]
      : (tensor<4x1536xui8>) -> tensor<4x1536x2xui8>
  %repeated = stablehlo.reshape %pairs : (tensor<4x1536x2xui8>) -> tensor<4x3072xui8>
  return %repeated : tensor<4x3072xui8>
}
