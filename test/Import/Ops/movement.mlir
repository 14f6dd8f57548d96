// The ops that make and move elements, each with its right values.

// RUN: %each_target pane-runner %s --verify-each --input=2x3xui8=1,2,3,4,5,200 --input=ui64=18446744073709551615 --input=i8=-3

// The custom and the generic form both print what can be read again.
// RUN: pane-opt %s | pane-opt --mlir-print-op-generic | pane-opt > %t.twice
// RUN: pane-opt %s | diff - %t.twice

// So does the core form, which the pipeline leaves as it is.
// RUN: pane-opt %s --pane-import-pipeline > %t.core
// RUN: pane-opt %t.core --pane-import-pipeline | diff - %t.core

!x = tensor<2x3xui8>
func.func @main(%x: !x, %huge: tensor<ui64>, %negative: tensor<i8>) {
  %rows = stablehlo.iota dim = 0 : tensor<2x2xf16>
  check.expect_eq_const %rows, dense<[[0.0, 0.0], [1.0, 1.0]]> : tensor<2x2xf16>
  %complex = stablehlo.iota dim = 0 : tensor<2xcomplex<f32>>
  check.expect_eq_const %complex, dense<[(0.0, 0.0), (1.0, 0.0)]> : tensor<2xcomplex<f32>>
  %size = stablehlo.get_dimension_size %x, dim = 1 : (!x) -> tensor<i32>
  check.expect_eq_const %size, dense<3> : tensor<i32>

  %turned = stablehlo.transpose %x, dims = [1, 0] : (!x) -> tensor<3x2xui8>
  check.expect_eq_const %turned, dense<[[1, 4], [2, 5], [3, 200]]> : tensor<3x2xui8>
  %reshaped = stablehlo.reshape %x : (!x) -> tensor<3x1x2xui8>
  check.expect_eq_const %reshaped, dense<[[[1, 2]], [[3, 4]], [[5, 200]]]> : tensor<3x1x2xui8>
  %cycled = stablehlo.transpose %reshaped, dims = [1, 2, 0] : (tensor<3x1x2xui8>) -> tensor<1x2x3xui8>
  check.expect_eq_const %cycled, dense<[[[1, 3, 5], [2, 4, 200]]]> : tensor<1x2x3xui8>
  %reversed = stablehlo.reverse %x, dims = [1] : !x
  check.expect_eq_const %reversed, dense<[[3, 2, 1], [200, 5, 4]]> : !x

  %corners = stablehlo.slice %x [1:2, 0:3:2] : (!x) -> tensor<1x2xui8>
  check.expect_eq_const %corners, dense<[[4, 200]]> : tensor<1x2xui8>
  %spread = stablehlo.broadcast_in_dim %corners, dims = [1, 0] : (tensor<1x2xui8>) -> !x
  check.expect_eq_const %spread, dense<[[4, 4, 4], [200, 200, 200]]> : !x
  %stacked = stablehlo.broadcast %corners, sizes = [2] : (tensor<1x2xui8>) -> tensor<2x1x2xui8>
  check.expect_eq_const %stacked, dense<[[[4, 200]], [[4, 200]]]> : tensor<2x1x2xui8>

  %nothing = stablehlo.slice %x [0:2, 3:3] : (!x) -> tensor<2x0xui8>
  %joined = stablehlo.concatenate %reversed, %nothing, %x, dim = 1 : (!x, tensor<2x0xui8>, !x) -> tensor<2x6xui8>
  check.expect_eq_const %joined, dense<[[3, 2, 1, 1, 2, 3], [200, 5, 4, 4, 5, 200]]> : tensor<2x6xui8>
  %nine = stablehlo.constant dense<9> : tensor<ui8>
  %padded = stablehlo.pad %x, %nine, low = [-1, 1], high = [0, -1], interior = [0, 1] : (!x, tensor<ui8>) -> tensor<1x5xui8>
  check.expect_eq_const %padded, dense<[[9, 4, 9, 5, 9]]> : tensor<1x5xui8>

  %last = stablehlo.dynamic_slice %x, %huge, %huge, sizes = [1, 2] : (!x, tensor<ui64>, tensor<ui64>) -> tensor<1x2xui8>
  check.expect_eq_const %last, dense<[[5, 200]]> : tensor<1x2xui8>
  %updated = stablehlo.dynamic_update_slice %x, %last, %negative, %negative : (!x, tensor<1x2xui8>, tensor<i8>, tensor<i8>) -> !x
  check.expect_eq_const %updated, dense<[[5, 200, 3], [4, 5, 200]]> : !x

  %words = stablehlo.bitcast_convert %turned : (tensor<3x2xui8>) -> tensor<3xi16>
  check.expect_eq_const %words, dense<[0x0401, 0x0502, 0xC803]> : tensor<3xi16>
  %halves = stablehlo.bitcast_convert %words : (tensor<3xi16>) -> tensor<3xf16>
  %bytes = stablehlo.bitcast_convert %halves : (tensor<3xf16>) -> tensor<3x2xui8>
  check.expect_eq %bytes, %turned : tensor<3x2xui8>
  %bits = stablehlo.bitcast_convert %negative : (tensor<i8>) -> tensor<8xi1>
  check.expect_eq_const %bits, dense<[1, 0, 1, 1, 1, 1, 1, 1]> : tensor<8xi1>

  %resource = stablehlo.constant dense_resource<blob> : tensor<2xi16>
  check.expect_eq_const %resource, dense<[1, 258]> : tensor<2xi16>
  return
}

{-# dialect_resources: {builtin: {blob: "0x0200000001000201"}} #-}
