// The folds that depend on an integer's range, each beside a case that must stay.

// RUN: pane-opt %s --inline | FileCheck %s

!bytes = tensor<4xi8>

// CHECK-LABEL: @identities
// CHECK: %[[KEPT:.*]] = pane.reduce_window
// CHECK-NEXT: ^bb0
// CHECK-NEXT: arith.maxui
// CHECK: return %arg0, %arg0, %[[KEPT]]
func.func @identities(%x: !bytes) -> (!bytes, !bytes, !bytes) {
  %lowest = arith.constant -128 : i8
  %ones = arith.constant -1 : i8
  %signed = pane.reduce_window %x init %lowest window [1] : !bytes -> !bytes {
  ^bb0(%a: i8, %b: i8):
    %c = arith.maxsi %a, %b : i8
    pane.yield %c : i8
  }
  %masked = pane.reduce_window %x init %ones window [1] : !bytes -> !bytes {
  ^bb0(%a: i8, %b: i8):
    %c = arith.andi %a, %b : i8
    pane.yield %c : i8
  }
  %unsigned = pane.reduce_window %x init %lowest window [1] : !bytes -> !bytes {
  ^bb0(%a: i8, %b: i8):
    %c = arith.maxui %a, %b : i8
    pane.yield %c : i8
  }
  return %signed, %masked, %unsigned : !bytes, !bytes, !bytes
}

func.func private @widen(%x: !bytes) -> tensor<4xi16> {
  %y = pane.convert %x : !bytes -> tensor<4xi16>
  return %y : tensor<4xi16>
}

// CHECK-LABEL: @through_a_wider_type
// CHECK-NEXT: pane.convert %arg0 : tensor<4xi8> -> tensor<4xf32>
// CHECK-NEXT: return
func.func @through_a_wider_type(%x: !bytes) -> tensor<4xf32> {
  %wide = call @widen(%x) : (!bytes) -> tensor<4xi16>
  %y = pane.convert %wide : tensor<4xi16> -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// Negative values change on the way.
// CHECK-LABEL: @through_an_unsigned_type
// CHECK: -> tensor<4xui16>
// CHECK-NEXT: tensor<4xui16> -> tensor<4xf32>
func.func @through_an_unsigned_type(%x: !bytes) -> tensor<4xf32> {
  %wide = pane.convert %x : !bytes -> tensor<4xui16>
  %y = pane.convert %wide : tensor<4xui16> -> tensor<4xf32>
  return %y : tensor<4xf32>
}
