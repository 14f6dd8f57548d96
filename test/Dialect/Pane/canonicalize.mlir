// RUN: pane-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @whole
// CHECK-NEXT: return %arg0, %arg1
func.func @whole(%x: tensor<4xf32>, %u: tensor<4xf32>, %i: i32) -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = pane.dynamic_slice %x[%i] sizes [4] : tensor<4xf32>[i32] -> tensor<4xf32>
  %1 = pane.dynamic_update_slice %u into %x[%i] : tensor<4xf32> into tensor<4xf32>[i32]
  return %0, %1 : tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: @unknown_sizes_may_differ
// CHECK-NEXT: pane.dynamic_update_slice %arg1 into %arg0[%arg2]
func.func @unknown_sizes_may_differ(%x: tensor<?xf32>, %u: tensor<?xf32>, %i: i32) -> tensor<?xf32> {
  %0 = pane.dynamic_update_slice %u into %x[%i] : tensor<?xf32> into tensor<?xf32>[i32]
  return %0 : tensor<?xf32>
}

// The same bits are -56 as i8 and 200 as ui8.
// CHECK-LABEL: @known_starts_are_clamped
// CHECK-DAG: %[[C0:.*]] = arith.constant 0 : index
// CHECK-DAG: %[[C198:.*]] = arith.constant 198 : index
// CHECK: pane.dynamic_slice %arg0[%[[C0]], %[[C198]], %[[C0]]]
func.func @known_starts_are_clamped(%x: tensor<200x200x3xf32>, %i: i32) -> tensor<2x2x3xf32> {
  %signed = arith.constant dense<-56> : tensor<i8>
  %unsigned = tensor.bitcast %signed : tensor<i8> to tensor<ui8>
  %0 = pane.dynamic_slice %x[%signed, %unsigned, %i] sizes [2, 2, 3]
      : tensor<200x200x3xf32>[tensor<i8>, tensor<ui8>, i32] -> tensor<2x2x3xf32>
  return %0 : tensor<2x2x3xf32>
}

// CHECK-LABEL: @constant_slice_and_update
// CHECK-DAG: arith.constant dense<{{\[}}[5, 6]]> : tensor<1x2xi32>
// CHECK-DAG: arith.constant dense<{{\[}}[1, 5, 6], [4, 5, 6]]> : tensor<2x3xi32>
// CHECK-NOT: pane.
func.func @constant_slice_and_update() -> (tensor<1x2xi32>, tensor<2x3xi32>) {
  %x = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %far = arith.constant 9 : i32
  %negative = arith.constant -1 : i32
  %0 = pane.dynamic_slice %x[%far, %far] sizes [1, 2] : tensor<2x3xi32>[i32, i32] -> tensor<1x2xi32>
  %1 = pane.dynamic_update_slice %0 into %x[%negative, %far] : tensor<1x2xi32> into tensor<2x3xi32>[i32, i32]
  return %0, %1 : tensor<1x2xi32>, tensor<2x3xi32>
}

// CHECK-LABEL: @splats_stay_small
// CHECK-DAG: arith.constant dense<true> : tensor<1000000xi1>
// CHECK: pane.dynamic_update_slice
func.func @splats_stay_small(%i: i32) -> (tensor<1000000xi1>, tensor<4000000000xf32>) {
  %x = arith.constant dense<2.0> : tensor<4000000000xf32>
  %u = arith.constant dense<3.0> : tensor<1xf32>
  %one = arith.constant 1 : i32
  %0 = pane.dynamic_slice %x[%i] sizes [1000000] : tensor<4000000000xf32>[i32] -> tensor<1000000xf32>
  %1 = pane.convert %0 : tensor<1000000xf32> -> tensor<1000000xi1>
  %2 = pane.dynamic_update_slice %u into %x[%one] : tensor<1xf32> into tensor<4000000000xf32>[i32]
  return %1, %2 : tensor<1000000xi1>, tensor<4000000000xf32>
}

// A shorter slice at the same start is clamped differently.
// CHECK-LABEL: @slice_of_update
// CHECK: %[[UPDATED:.*]] = pane.dynamic_update_slice
// CHECK: %[[SHORTER:.*]] = pane.dynamic_slice %[[UPDATED]][%arg2]
// CHECK: return %arg1, %[[SHORTER]]
func.func @slice_of_update(%x: tensor<8xf32>, %u: tensor<3xf32>, %i: i32) -> (tensor<3xf32>, tensor<2xf32>) {
  %0 = pane.dynamic_update_slice %u into %x[%i] : tensor<3xf32> into tensor<8xf32>[i32]
  %1 = pane.dynamic_slice %0[%i] sizes [3] : tensor<8xf32>[i32] -> tensor<3xf32>
  %2 = pane.dynamic_slice %0[%i] sizes [2] : tensor<8xf32>[i32] -> tensor<2xf32>
  return %1, %2 : tensor<3xf32>, tensor<2xf32>
}

// CHECK-LABEL: @slice_inside_update
// CHECK-NEXT: %[[C1:.*]] = arith.constant 1 : index
// CHECK-NEXT: pane.dynamic_slice %arg1[%[[C1]]] sizes [2]
func.func @slice_inside_update(%x: tensor<8xf32>, %u: tensor<3xf32>) -> tensor<2xf32> {
  %far = arith.constant 100 : i32
  %0 = pane.dynamic_update_slice %u into %x[%far] : tensor<3xf32> into tensor<8xf32>[i32]
  %1 = pane.dynamic_slice %0[%far] sizes [2] : tensor<8xf32>[i32] -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

// CHECK-LABEL: @slices_do_not_merge
// CHECK-COUNT-2: pane.dynamic_slice
func.func @slices_do_not_merge(%x: tensor<10xf32>, %i: i32, %j: i32) -> tensor<1xf32> {
  %0 = pane.dynamic_slice %x[%i] sizes [4] : tensor<10xf32>[i32] -> tensor<4xf32>
  %1 = pane.dynamic_slice %0[%j] sizes [1] : tensor<4xf32>[i32] -> tensor<1xf32>
  return %1 : tensor<1xf32>
}

// CHECK-LABEL: @idle_and_overwritten_updates
// CHECK-NEXT: %[[ONCE:.*]] = pane.dynamic_update_slice %arg3 into %arg0[%arg4]
// CHECK-NEXT: return %[[ONCE]]
func.func @idle_and_overwritten_updates(%x: tensor<8xf32>, %empty: tensor<0xf32>, %u: tensor<2xf32>,
                                        %v: tensor<2xf32>, %i: i32) -> tensor<8xf32> {
  %0 = pane.dynamic_update_slice %empty into %x[%i] : tensor<0xf32> into tensor<8xf32>[i32]
  %1 = pane.dynamic_slice %0[%i] sizes [3] : tensor<8xf32>[i32] -> tensor<3xf32>
  %2 = pane.dynamic_update_slice %1 into %0[%i] : tensor<3xf32> into tensor<8xf32>[i32]
  %3 = pane.dynamic_update_slice %u into %2[%i] : tensor<2xf32> into tensor<8xf32>[i32]
  %4 = pane.dynamic_update_slice %v into %3[%i] : tensor<2xf32> into tensor<8xf32>[i32]
  return %4 : tensor<8xf32>
}

// CHECK-LABEL: @lossless_chains
// CHECK-NEXT: %[[BYTES:.*]] = pane.convert saturate %arg1 : tensor<4xi16> -> tensor<4xi8>
// CHECK-NEXT: %[[VIEW:.*]] = tensor.bitcast %arg1
// CHECK-NEXT: return %arg0, %[[BYTES]], %[[VIEW]]
func.func @lossless_chains(%x: tensor<4xf16>, %n: tensor<4xi16>) -> (tensor<4xf16>, tensor<4xi8>, tensor<4xui16>) {
  %0 = pane.convert %x : tensor<4xf16> -> tensor<4xf32>
  %1 = pane.convert %0 : tensor<4xf32> -> tensor<4xf16>
  %2 = pane.convert %n : tensor<4xi16> -> tensor<4xf32>
  %3 = pane.convert %2 : tensor<4xf32> -> tensor<4xi8>
  %4 = pane.convert %n : tensor<4xi16> -> tensor<4xui16>
  return %1, %3, %4 : tensor<4xf16>, tensor<4xi8>, tensor<4xui16>
}

// CHECK-LABEL: @roundings_and_clamps_are_kept
// CHECK-COUNT-9: pane.convert
func.func @roundings_and_clamps_are_kept(%x: tensor<4xf32>, %n: tensor<4xi32>, %h: tensor<4xf16>)
    -> (tensor<4xf32>, tensor<4xbf16>, tensor<4xi64>, tensor<4xbf16>, tensor<4xf32>) {
  %0 = pane.convert %x : tensor<4xf32> -> tensor<4xbf16>
  %1 = pane.convert %0 : tensor<4xbf16> -> tensor<4xf32>
  %2 = pane.convert %n : tensor<4xi32> -> tensor<4xf32>
  %3 = pane.convert %2 : tensor<4xf32> -> tensor<4xbf16>
  %4 = pane.convert saturate %n : tensor<4xi32> -> tensor<4xui32>
  %5 = pane.convert %4 : tensor<4xui32> -> tensor<4xi64>
  %6 = pane.convert %h : tensor<4xf16> -> tensor<4xf32>
  %7 = pane.convert truncate %6 : tensor<4xf32> -> tensor<4xbf16>
  %8 = pane.convert saturate %x : tensor<4xf32> -> tensor<4xf32>
  return %1, %3, %5, %7, %8 : tensor<4xf32>, tensor<4xbf16>, tensor<4xi64>, tensor<4xbf16>, tensor<4xf32>
}

// CHECK-LABEL: @constant_convert
// CHECK-DAG: %[[BYTES:.*]] = arith.constant dense<[0, -1, 0]> : tensor<3xi8>
// CHECK-DAG: %[[STORED:.*]] = arith.constant dense<[-2, 127, 0]> : tensor<3xi8>
// CHECK: tensor.bitcast %[[BYTES]] : tensor<3xi8> to tensor<3xui8>
// CHECK: quant.scast %[[STORED]]
!channels = !quant.uniform<i8:f32:0, {0.5:1, 0.25, 1.0}>
func.func @constant_convert() -> (tensor<3xui8>, tensor<3x!channels>) {
  %x = arith.constant dense<[-1.5, 300.0, 0x7FC00000]> : tensor<3xf32>
  %0 = pane.convert %x : tensor<3xf32> -> tensor<3xui8>
  %1 = pane.convert %x : tensor<3xf32> -> tensor<3x!channels>
  return %0, %1 : tensor<3xui8>, tensor<3x!channels>
}

// Adding +0 changes -0.
// CHECK-LABEL: @unit_windows
// CHECK: %[[SUM:.*]] = pane.reduce_window
// CHECK: return %arg0, %[[SUM]]
func.func @unit_windows(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %lowest = arith.constant 0xFF800000 : f32
  %zero = arith.constant 0.0 : f32
  %0 = pane.reduce_window %x init %lowest window [1] : tensor<4xf32> -> tensor<4xf32> {
  ^bb0(%a: f32, %b: f32):
    %r = arith.maximumf %a, %b : f32
    pane.yield %r : f32
  }
  %1 = pane.reduce_window %x init %zero window [1] : tensor<4xf32> -> tensor<4xf32> {
  ^bb0(%a: f32, %b: f32):
    %r = arith.addf %a, %b : f32
    pane.yield %r : f32
  }
  return %0, %1 : tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: @constant_window
// CHECK-NEXT: arith.constant dense<[9, 7, 8, 10]> : tensor<4xi32>
// CHECK-NEXT: return
func.func @constant_window() -> tensor<4xi32> {
  %x = arith.constant dense<[1, 2]> : tensor<2xi8>
  %init = arith.constant 10 : i32
  %0 = pane.reduce_window %x init %init window [2] padding [[1, 2]] : tensor<2xi8> -> tensor<4xi32> {
  ^bb0(%a: i32, %b: i32):
    %r = arith.subi %a, %b : i32
    pane.yield %r : i32
  }
  return %0 : tensor<4xi32>
}
