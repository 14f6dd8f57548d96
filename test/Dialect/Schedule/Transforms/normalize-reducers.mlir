// RUN: pane-opt %s --pane-normalize-reducers --split-input-file | FileCheck %s

// The window starts from the identity, in f32, and the init is added once.
// CHECK-LABEL: @narrow_sum
//   CHECK-DAG: %[[IDENTITY:.*]] = arith.constant -0.000000e+00 : f32
//       CHECK: arith.extf {{.*}} : bf16 to f32
//       CHECK: sched.window {{.*}} init %[[IDENTITY]] window [4] monoid commutative :
//       CHECK: %[[INIT:.*]] = arith.extf %arg1
//       CHECK: %[[SUM:.*]] = arith.addf %[[INIT]]
//       CHECK: arith.truncf %[[SUM]] : f32 to bf16
func.func @narrow_sum(%x: tensor<8xbf16>, %init: bf16) -> tensor<5xbf16> {
  %y = pane.reduce_window %x init %init window [4] : tensor<8xbf16> -> tensor<5xbf16> {
  ^bb0(%a: bf16, %b: bf16):
    %r = arith.addf %b, %a : bf16
    pane.yield %r : bf16
  }
  return %y : tensor<5xbf16>
}

// -----

// CHECK-LABEL: @float_maximum
//       CHECK: %[[LOWEST:.*]] = arith.constant -32768 : i16
//       CHECK: arith.bitcast {{.*}} : f16 to i16
//       CHECK: init %[[LOWEST]] {{.*}} monoid commutative idempotent :
//       CHECK: arith.maxsi
//       CHECK: arith.bitcast {{.*}} : i16 to f16
func.func @float_maximum(%x: tensor<8xf16>, %init: f16) -> tensor<5xf16> {
  %y = pane.reduce_window %x init %init window [4] : tensor<8xf16> -> tensor<5xf16> {
  ^bb0(%a: f16, %b: f16):
    %r = arith.maximumf %a, %b : f16
    pane.yield %r : f16
  }
  return %y : tensor<5xf16>
}

// -----

// A NaN displaces what came before, so the state has a saw-NaN flag. Ties keep
// the first, so the order matters.
// CHECK-LABEL: @argmax
//       CHECK: arith.cmpf uno
//       CHECK: monoid idempotent present [3] :
//  CHECK-SAME: -> tensor<5xf32>, tensor<5xi32>, tensor<5xi32>, tensor<5xi32>
func.func @argmax(%x: tensor<8xf32>, %i: tensor<8xi32>, %v: f32, %p: i32) -> tensor<5xi32> {
  %y:2 = pane.reduce_window %x, %i init %v, %p window [4]
      : tensor<8xf32>, tensor<8xi32> -> tensor<5xf32>, tensor<5xi32> {
  ^bb0(%a: f32, %m: i32, %b: f32, %n: i32):
    %keep = arith.cmpf oge, %a, %b : f32
    %r = arith.select %keep, %a, %b : f32
    %s = arith.select %keep, %m, %n : i32
    pane.yield %r, %s : f32, i32
  }
  return %y#1 : tensor<5xi32>
}

// -----

// Here a NaN is never taken, so it counts as absent.
// CHECK-LABEL: @skips_nan
//       CHECK: arith.cmpf uno
//       CHECK: monoid idempotent : {{.*}} -> tensor<5xf32>, tensor<5xi32>
func.func @skips_nan(%x: tensor<8xf32>, %init: f32) -> tensor<5xf32> {
  %y = pane.reduce_window %x init %init window [4] : tensor<8xf32> -> tensor<5xf32> {
  ^bb0(%a: f32, %b: f32):
    %take = arith.cmpf ogt, %b, %a : f32
    %r = arith.select %take, %b, %a : f32
    pane.yield %r : f32
  }
  return %y : tensor<5xf32>
}

// -----

// CHECK-LABEL: @tuple_of_integers
//       CHECK: monoid commutative :
//       CHECK: arith.minui
//       CHECK: arith.xori
func.func @tuple_of_integers(%x: tensor<8xi8>, %init: i8) -> (tensor<5xi8>, tensor<5xi8>) {
  %y:2 = pane.reduce_window %x, %x init %init, %init window [4]
      : tensor<8xi8>, tensor<8xi8> -> tensor<5xi8>, tensor<5xi8> {
  ^bb0(%a: i8, %c: i8, %b: i8, %d: i8):
    %r = arith.minui %a, %b : i8
    %s = arith.xori %c, %d : i8
    pane.yield %r, %s : i8, i8
  }
  return %y#0, %y#1 : tensor<5xi8>, tensor<5xi8>
}

// -----

// CHECK-LABEL: @promised
//       CHECK: monoid present [1] :
func.func @promised(%x: tensor<8xi32>, %init: i32) -> tensor<5xi32> {
  %y = pane.reduce_window %x init %init window [4] associative : tensor<8xi32> -> tensor<5xi32> {
  ^bb0(%a: i32, %b: i32):
    %sum = arith.addi %a, %b : i32
    %product = arith.muli %a, %b : i32
    %r = arith.addi %sum, %product : i32
    pane.yield %r : i32
  }
  return %y : tensor<5xi32>
}

// -----

// It only selects, but an index that follows the larger value while the value
// follows the smaller index is not associative.
// CHECK-LABEL: @crossed_selection
//   CHECK-NOT: monoid
func.func @crossed_selection(%x: tensor<8xi32>, %init: i32) -> tensor<5xi32> {
  %y:2 = pane.reduce_window %x, %x init %init, %init window [4]
      : tensor<8xi32>, tensor<8xi32> -> tensor<5xi32>, tensor<5xi32> {
  ^bb0(%a: i32, %m: i32, %b: i32, %n: i32):
    %larger = arith.cmpi sgt, %a, %b : i32
    %earlier = arith.cmpi slt, %m, %n : i32
    %r = arith.select %earlier, %a, %b : i32
    %s = arith.select %larger, %m, %n : i32
    pane.yield %r, %s : i32, i32
  }
  return %y#1 : tensor<5xi32>
}
