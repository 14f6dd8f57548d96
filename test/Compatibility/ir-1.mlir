// IR of format 1, with every clause of every op. Users have stored the like, so this never changes.

// RUN: pane-opt %s | pane-opt -o /dev/null
// DEFINE: %{run} = pane-runner %s --input=2x4xi32=1,2,3,4,5,6,7,-300 --input=i32=9 \
// DEFINE:   --input=ui8=1 --input=2xf32=1.005859375,1e9
// RUN: %{run} --target=interpreter | FileCheck %s
// RUN: %{run} --target=cpu | FileCheck %s
// RUN: %{run} --target=cpu --entry=generic | FileCheck %s

// CHECK: result 0: 1x2xi32=[6 7]
// CHECK: result 1: 2x4xi32=[1 2 3 4][5 6 6 7]
// CHECK: result 2: 2x2xi32=[3 6][11 18]
// CHECK: result 3: 2x2xi32=[2 3][6 7]
// CHECK: result 4: 2x4xi8=[1 2 3 4][5 6 7 -128]
// CHECK: result 5: 2xbf16=1 998244352

func.func @main(%x: tensor<2x4xi32>, %far: i32, %one: tensor<ui8>, %reals: tensor<2xf32>)
    -> (tensor<1x2xi32>, tensor<2x4xi32>, tensor<2x2xi32>, tensor<2x2xi32>, tensor<2x4xi8>,
        tensor<2xbf16>) {
  %zero = arith.constant 0 : i32
  %two = arith.constant 2 : index
  %slice = pane.dynamic_slice %x[%far, %one] sizes [1, 2]
      : tensor<2x4xi32>[i32, tensor<ui8>] -> tensor<1x2xi32>
  %updated = pane.dynamic_update_slice %slice into %x[%far, %two]
      : tensor<1x2xi32> into tensor<2x4xi32>[i32, index]
  %sums, %largest = pane.reduce_window %x, %x init %zero, %zero window [1, 3] strides [1, 2]
      base_dilations [1, 2] window_dilations [1, 2] padding [[0, 0], [2, -2]] associative
      : tensor<2x4xi32>, tensor<2x4xi32> -> tensor<2x2xi32>, tensor<2x2xi32> {
  ^bb0(%sum: i32, %top: i32, %for_sum: i32, %for_top: i32):
    %added = arith.addi %sum, %for_sum : i32
    %larger = arith.maxsi %top, %for_top : i32
    pane.yield %added, %larger : i32, i32
  }
  %bytes = pane.convert saturate %x : tensor<2x4xi32> -> tensor<2x4xi8>
  %halves = pane.convert truncate %reals : tensor<2xf32> -> tensor<2xbf16>
  return %slice, %updated, %sums, %largest, %bytes, %halves : tensor<1x2xi32>, tensor<2x4xi32>,
      tensor<2x2xi32>, tensor<2x2xi32>, tensor<2x4xi8>, tensor<2xbf16>
}

func.func @generic(%x: tensor<2x4xi32>, %far: i32, %one: tensor<ui8>, %reals: tensor<2xf32>)
    -> (tensor<1x2xi32>, tensor<2x4xi32>, tensor<2x2xi32>, tensor<2x2xi32>, tensor<2x4xi8>,
        tensor<2xbf16>) {
  %zero = arith.constant 0 : i32
  %two = arith.constant 2 : index
  %slice = "pane.dynamic_slice"(%x, %far, %one) <{sizes = array<i64: 1, 2>}>
      : (tensor<2x4xi32>, i32, tensor<ui8>) -> tensor<1x2xi32>
  %updated = "pane.dynamic_update_slice"(%x, %slice, %far, %two)
      : (tensor<2x4xi32>, tensor<1x2xi32>, i32, index) -> tensor<2x4xi32>
  %sums, %largest = "pane.reduce_window"(%x, %x, %zero, %zero) <{
      associative, base_dilations = array<i64: 1, 2>,
      padding = dense<[[0, 0], [2, -2]]> : tensor<2x2xi64>, window_dilations = array<i64: 1, 2>,
      window_dimensions = array<i64: 1, 3>, window_strides = array<i64: 1, 2>}> ({
  ^bb0(%sum: i32, %top: i32, %for_sum: i32, %for_top: i32):
    %added = arith.addi %sum, %for_sum : i32
    %larger = arith.maxsi %top, %for_top : i32
    "pane.yield"(%added, %larger) : (i32, i32) -> ()
  }) : (tensor<2x4xi32>, tensor<2x4xi32>, i32, i32) -> (tensor<2x2xi32>, tensor<2x2xi32>)
  %bytes = "pane.convert"(%x) <{saturate}> : (tensor<2x4xi32>) -> tensor<2x4xi8>
  %halves = "pane.convert"(%reals) <{truncate}> : (tensor<2xf32>) -> tensor<2xbf16>
  return %slice, %updated, %sums, %largest, %bytes, %halves : tensor<1x2xi32>, tensor<2x4xi32>,
      tensor<2x2xi32>, tensor<2x2xi32>, tensor<2x4xi8>, tensor<2xbf16>
}
