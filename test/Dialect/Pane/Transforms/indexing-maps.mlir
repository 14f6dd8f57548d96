// RUN: pane-opt %s --pane-linalg-pipeline --mlir-print-local-scope | FileCheck %s

// Fusion composes the transpose with the strided slice.
// CHECK-LABEL: @affine
//       CHECK: linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1 * 2 + 1, d0)>,
//  CHECK-SAME: ins(%arg0 :
//   CHECK-NOT: {{tensor.extract|linalg.generic}}
func.func @affine(%x: tensor<9x4xf32>) -> tensor<4x4xf64> {
  %rows = stablehlo.slice %x [1:9:2, 0:4] : (tensor<9x4xf32>) -> tensor<4x4xf32>
  %turned = stablehlo.transpose %rows, dims = [1, 0] : (tensor<4x4xf32>) -> tensor<4x4xf32>
  %y = pane.convert %turned : tensor<4x4xf32> -> tensor<4x4xf64>
  return %y : tensor<4x4xf64>
}

// A start that is known only at run time is no affine map.
// CHECK-LABEL: @clamped
//       CHECK: linalg.generic {{.*}} ins(%arg1 :
//       CHECK:   tensor.extract %arg0
func.func @clamped(%x: tensor<9xf32>, %z: tensor<4xf32>, %i: index) -> tensor<4xf32> {
  %part = pane.dynamic_slice %x[%i] sizes [4] : tensor<9xf32>[index] -> tensor<4xf32>
  %y = arith.addf %part, %z : tensor<4xf32>
  return %y : tensor<4xf32>
}
