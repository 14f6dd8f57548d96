// Each op survives printing and parsing, in its custom and its generic form.
// RUN: pane-opt %s | pane-opt | FileCheck %s
// RUN: pane-opt %s --mlir-print-op-generic | pane-opt | FileCheck %s

// CHECK-LABEL: @slice
// CHECK: pane.dynamic_slice %arg0[%arg1, %arg2, %arg3] sizes [1, 0, 4] : tensor<2x?x4xf32>[index, i8, tensor<ui64>] -> tensor<1x0x4xf32>
func.func @slice(%x: tensor<2x?x4xf32>, %i: index, %j: i8, %k: tensor<ui64>) -> tensor<1x0x4xf32> {
  %0 = pane.dynamic_slice %x[%i, %j, %k] sizes [1, 0, 4]
      : tensor<2x?x4xf32>[index, i8, tensor<ui64>] -> tensor<1x0x4xf32>
  return %0 : tensor<1x0x4xf32>
}

// CHECK-LABEL: @update
// CHECK: pane.dynamic_update_slice %arg1 into %arg0[%arg2] : tensor<2xcomplex<f32>> into tensor<8xcomplex<f32>>[i32]
func.func @update(%x: tensor<8xcomplex<f32>>, %u: tensor<2xcomplex<f32>>, %i: i32) -> tensor<8xcomplex<f32>> {
  %0 = pane.dynamic_update_slice %u into %x[%i] : tensor<2xcomplex<f32>> into tensor<8xcomplex<f32>>[i32]
  return %0 : tensor<8xcomplex<f32>>
}

// CHECK-LABEL: @rank_zero
// CHECK: pane.dynamic_slice %arg0[] sizes [] : tensor<i1> -> tensor<i1>
// CHECK: pane.dynamic_update_slice %{{.*}} into %arg0[] : tensor<i1> into tensor<i1>
// CHECK: pane.reduce_window %{{.*}} init %arg1 window [] : tensor<i1> -> tensor<i1>
func.func @rank_zero(%x: tensor<i1>, %init: i1) -> tensor<i1> {
  %0 = pane.dynamic_slice %x[] sizes [] : tensor<i1> -> tensor<i1>
  %1 = pane.dynamic_update_slice %0 into %x[] : tensor<i1> into tensor<i1>
  %2 = pane.reduce_window %1 init %init window [] : tensor<i1> -> tensor<i1> {
  ^bb0(%a: i1, %b: i1):
    pane.yield %b : i1
  }
  return %2 : tensor<i1>
}

// CHECK-LABEL: @every_window_attribute
// CHECK: pane.reduce_window %arg0 init %arg1 window [2, 3] strides [2, 1] base_dilations [1, 2] window_dilations [3, 1] padding {{\[}}[1, 0], [-1, 2]] associative : tensor<9x5xf32> -> tensor<4x8xf32>
func.func @every_window_attribute(%x: tensor<9x5xf32>, %init: f32) -> tensor<4x8xf32> {
  %0 = pane.reduce_window %x init %init window [2, 3] strides [2, 1] base_dilations [1, 2]
      window_dilations [3, 1] padding [[1, 0], [-1, 2]] associative : tensor<9x5xf32> -> tensor<4x8xf32> {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    pane.yield %sum : f32
  }
  return %0 : tensor<4x8xf32>
}

// CHECK-LABEL: @variadic_and_widening
// CHECK: pane.reduce_window %arg0, %arg1 init %arg2, %arg3 window [9] : tensor<8xui8>, tensor<8xbf16> -> tensor<0xui32>, tensor<0xf32>
// CHECK: pane.yield %{{.*}}, %{{.*}} : i32, f32
func.func @variadic_and_widening(%x: tensor<8xui8>, %y: tensor<8xbf16>, %i: i32, %f: f32) -> tensor<0xui32> {
  %0:2 = pane.reduce_window %x, %y init %i, %f window [9]
      : tensor<8xui8>, tensor<8xbf16> -> tensor<0xui32>, tensor<0xf32> {
  ^bb0(%a0: i32, %a1: f32, %b0: i32, %b1: f32):
    pane.yield %a0, %b1 : i32, f32
  }
  return %0#0 : tensor<0xui32>
}

// CHECK-LABEL: @convert
// CHECK: pane.convert %arg0 : tensor<2xf32> -> tensor<2x!quant.uniform<i8:f32:0, {5.000000e-01:1,2.500000e-01}>>
// CHECK: pane.convert saturate %{{.*}} -> tensor<2x!quant.any<u16>>
// CHECK: pane.convert truncate saturate %arg0 : tensor<2xf32> -> tensor<2xf8E5M2>
!channels = !quant.uniform<i8:f32:0, {0.5:1, 0.25}>
func.func @convert(%x: tensor<2xf32>) -> (tensor<2x!quant.any<u16>>, tensor<2xf8E5M2>) {
  %0 = pane.convert %x : tensor<2xf32> -> tensor<2x!channels>
  %1 = pane.convert saturate %0 : tensor<2x!channels> -> tensor<2x!quant.any<u16>>
  %2 = pane.convert saturate truncate %x : tensor<2xf32> -> tensor<2xf8E5M2>
  return %1, %2 : tensor<2x!quant.any<u16>>, tensor<2xf8E5M2>
}
