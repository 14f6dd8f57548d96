// ptxas would fuse a mul.rn.f32x2 with an add.rn.f32x2, so Pane emits neither.
// RUN: for chip in sm_100 sm_120; do pane-compile %s --chip=$chip --emit=asm \
// RUN:   | FileCheck %s --implicit-check-not='{{f32x2|fma}}' || exit 1; done
// CHECK: mul.rn.f32
// CHECK: add.rn.f32

func.func @main(%a: tensor<1024xf32>, %b: tensor<1024xf32>) -> tensor<1024xf32> {
  %product = stablehlo.multiply %a, %a : tensor<1024xf32>
  %sum = stablehlo.add %product, %b : tensor<1024xf32>
  return %sum : tensor<1024xf32>
}
