// One case for each constraint of docs/semantics.md, under its label.
// RUN: pane-opt %s --split-input-file --verify-diagnostics

// (S1)
func.func @f(%x: tensor<8xf32>, %i: i32) {
  // expected-error @below {{has 2 starts, but the operand has rank 1}}
  %0 = pane.dynamic_slice %x[%i, %i] sizes [2] : tensor<8xf32>[i32, i32] -> tensor<2xf32>
  return
}

// -----

// (S1)
func.func @f(%x: tensor<8xf32>, %i: tensor<1xi32>) {
  // expected-error @below {{must be variadic of an index, an integer or a rank-0 integer tensor}}
  %0 = pane.dynamic_slice %x[%i] sizes [2] : tensor<8xf32>[tensor<1xi32>] -> tensor<2xf32>
  return
}

// -----

// (S2)
func.func @f(%x: tensor<8xf32>, %i: i32) {
  // expected-error @below {{slice has rank 2, but the operand has rank 1}}
  %0 = pane.dynamic_slice %x[%i] sizes [2, 2] : tensor<8xf32>[i32] -> tensor<2x2xf32>
  return
}

// -----

// (S2)
func.func @f(%x: tensor<8xf32>, %i: i32, %u: tensor<f32>) {
  // expected-error @below {{update has rank 0, but the operand has rank 1}}
  %0 = pane.dynamic_update_slice %u into %x[%i] : tensor<f32> into tensor<8xf32>[i32]
  return
}

// -----

// (S3)
func.func @f(%x: tensor<8xf32>, %i: i32) {
  // expected-error @below {{slice size 9 in dimension 0 exceeds the operand's size 8}}
  %0 = pane.dynamic_slice %x[%i] sizes [9] : tensor<8xf32>[i32] -> tensor<9xf32>
  return
}

// -----

// (S3)
func.func @f(%x: tensor<8xf32>, %i: i32) {
  // expected-error @below {{slice size -1 in dimension 0 is negative}}
  // expected-error @below {{failed to infer returned types}}
  %0 = pane.dynamic_slice %x[%i] sizes [-1] : tensor<8xf32>[i32] -> tensor<1xf32>
  return
}

// -----

// (S3)
func.func @f(%x: tensor<8xf32>, %i: i32, %u: tensor<9xf32>) {
  // expected-error @below {{update size 9 in dimension 0 exceeds the operand's size 8}}
  %0 = pane.dynamic_update_slice %u into %x[%i] : tensor<9xf32> into tensor<8xf32>[i32]
  return
}

// -----

// (S4)
!q = !quant.uniform<i8:f32:0, {0.5, 0.25}>
func.func @f(%x: tensor<2x!q>, %i: i32) {
  // expected-error @below {{slice size 1 in dimension 0 must cover all of that quantized axis}}
  %0 = pane.dynamic_slice %x[%i] sizes [1] : tensor<2x!q>[i32] -> tensor<1x!q>
  return
}

// -----

// (S5)
func.func @f(%x: tensor<8xf32>, %i: i32, %u: tensor<2xf16>) {
  // expected-error @below {{update has elements of type 'f16', but the operand has 'f32'}}
  %0 = pane.dynamic_update_slice %u into %x[%i] : tensor<2xf16> into tensor<8xf32>[i32]
  return
}

// -----

// (S5)
func.func @f(%x: tensor<8xf32>, %i: i32) {
  // expected-error @below {{incompatible with return type(s) of operation 'tensor<2xf16>'}}
  // expected-error @below {{failed to infer returned types}}
  %0 = pane.dynamic_slice %x[%i] sizes [2] : tensor<8xf32>[i32] -> tensor<2xf16>
  return
}

// -----

// (C1)
!q = !quant.uniform<i8:f32:1, {0.5, 0.25}>
func.func @f(%x: tensor<2xf32>) {
  // expected-error @below {{quantized axis 1 is not below the rank 1}}
  %0 = pane.convert %x : tensor<2xf32> -> tensor<2x!q>
  return
}

// -----

// (C2)
!q = !quant.uniform<i8:f32:0, {0.5, 0.25}>
func.func @f(%x: tensor<3xf32>) {
  // expected-error @below {{has 2 scales for the 3 elements of axis 0}}
  %0 = pane.convert %x : tensor<3xf32> -> tensor<3x!q>
  return
}

// -----

// (C3)
func.func @f(%x: tensor<3xf32>) {
  // expected-error @below {{requires the same shape for all operands and results}}
  %0 = pane.convert %x : tensor<3xf32> -> tensor<4xf16>
  return
}

// -----

// (T1)
func.func @f(%x: tensor<3xf32>) {
  // expected-error @below {{boolean, 2- to 64-bit integer, float, complex or quantized}}
  %0 = pane.convert %x : tensor<3xf32> -> tensor<3xi3>
  return
}

// -----

// (W1)
func.func @f(%x: tensor<8xf32>, %z: f32) {
  // expected-error @below {{a window needs at least one input}}
  // expected-error @below {{failed to infer returned types}}
  %0 = "pane.reduce_window"() <{window_dimensions = array<i64: 2>}> ({
  ^bb0(%a: f32, %b: f32):
    pane.yield %a : f32
  }) : () -> tensor<7xf32>
  return
}

// -----

// (W1)
func.func @f(%x: tensor<8xf32>, %z: f32) {
  // expected-error @below {{needs one init for each input, but has 3 operands}}
  %0 = "pane.reduce_window"(%x, %z, %z) <{window_dimensions = array<i64: 2>}> ({
  ^bb0(%a: f32, %b: f32):
    pane.yield %a : f32
  }) : (tensor<8xf32>, f32, f32) -> tensor<7xf32>
  return
}

// -----

// (W2)
func.func @f(%x: tensor<8xf32>, %z: f32, %y: tensor<9xf32>) {
  // expected-error @below {{input 1 is a 'tensor<9xf32>', which differs in shape from 'tensor<8xf32>'}}
  %0:2 = pane.reduce_window %x, %y init %z, %z window [2] : tensor<8xf32>, tensor<9xf32> -> tensor<7xf32>, tensor<7xf32> {
  ^bb0(%a: f32, %b: f32, %c: f32, %d: f32):
    pane.yield %a, %b : f32, f32
  }
  return
}

// -----

// (W3)
func.func @f(%x: tensor<8xf32>, %z: f32) {
  // expected-error @below {{got 2 strides, but the input has rank 1}}
  // expected-error @below {{failed to infer returned types}}
  %0 = pane.reduce_window %x init %z window [2] strides [1, 1] : tensor<8xf32> -> tensor<7xf32> {
  ^bb0(%a: f32, %b: f32):
    pane.yield %a : f32
  }
  return
}

// -----

// (W4)
func.func @f(%x: tensor<8xf32>, %z: f32) {
  // expected-error @below {{window size 0 in dimension 0 is not positive}}
  // expected-error @below {{failed to infer returned types}}
  %0 = pane.reduce_window %x init %z window [0] : tensor<8xf32> -> tensor<7xf32> {
  ^bb0(%a: f32, %b: f32):
    pane.yield %a : f32
  }
  return
}

// -----

// (W4)
func.func @f(%x: tensor<8xf32>, %z: f32) {
  // expected-error @below {{base dilation -2 in dimension 0 is not positive}}
  // expected-error @below {{failed to infer returned types}}
  %0 = pane.reduce_window %x init %z window [2] base_dilations [-2] : tensor<8xf32> -> tensor<7xf32> {
  ^bb0(%a: f32, %b: f32):
    pane.yield %a : f32
  }
  return
}

// -----

// (W5)
func.func @f(%x: tensor<8xf32>, %z: f32) {
  // expected-error @below {{but the input needs 1 pairs}}
  // expected-error @below {{failed to infer returned types}}
  %0 = pane.reduce_window %x init %z window [2] padding [[0, 0], [0, 0]] : tensor<8xf32> -> tensor<7xf32> {
  ^bb0(%a: f32, %b: f32):
    pane.yield %a : f32
  }
  return
}

// -----

// (W6)
func.func @f(%x: tensor<8xf32>, %z: f32) {
  // expected-error @below {{is longer than the limit of 2^60}}
  // expected-error @below {{failed to infer returned types}}
  %0 = pane.reduce_window %x init %z window [2] padding [[9223372036854775807, 1]] : tensor<8xf32> -> tensor<7xf32> {
  ^bb0(%a: f32, %b: f32):
    pane.yield %a : f32
  }
  return
}

// -----

// (W7)
func.func @f(%x: tensor<8xf32>, %z: f32) {
  // expected-error @below {{'tensor<7xf32>' are incompatible with return type(s) of operation 'tensor<8xf32>'}}
  // expected-error @below {{failed to infer returned types}}
  %0 = pane.reduce_window %x init %z window [2] : tensor<8xf32> -> tensor<8xf32> {
  ^bb0(%a: f32, %b: f32):
    pane.yield %a : f32
  }
  return
}

// -----

// (W8)
func.func @f(%x: tensor<8xf32>, %z: f16) {
  // expected-error @below {{init 0 has type 'f16', which is not the signless type of 'f32' or a wider one of its kind}}
  %0 = pane.reduce_window %x init %z window [2] : tensor<8xf32> -> tensor<7xf16> {
  ^bb0(%a: f16, %b: f16):
    pane.yield %a : f16
  }
  return
}

// -----

// (W9)
func.func @f(%x: tensor<8xf32>, %z: f32) {
  // expected-error @below {{reducer takes ('f32', 'f32', 'f32'), but must take ('f32', 'f32')}}
  %0 = "pane.reduce_window"(%x, %z) <{window_dimensions = array<i64: 2>}> ({
  ^bb0(%a: f32, %b: f32, %c: f32):
    pane.yield %a : f32
  }) : (tensor<8xf32>, f32) -> tensor<7xf32>
  return
}

// -----

// (W10)
func.func @f(%x: tensor<8xf32>, %z: f32) {
  // expected-error @below {{reducer yields ('f32', 'f32'), but must yield ('f32')}}
  %0 = pane.reduce_window %x init %z window [2] : tensor<8xf32> -> tensor<7xf32> {
  ^bb0(%a: f32, %b: f32):
    pane.yield %a, %b : f32, f32
  }
  return
}

// -----

// (W11)
func.func @f(%x: tensor<8xf32>, %z: f32, %m: memref<f32>) {
  // expected-error @below {{reducer must be free of side effects}}
  %0 = pane.reduce_window %x init %z window [2] : tensor<8xf32> -> tensor<7xf32> {
  ^bb0(%a: f32, %b: f32):
    memref.store %a, %m[] : memref<f32>
    pane.yield %a : f32
  }
  return
}
