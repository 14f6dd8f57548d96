// The shape of what the conversion builds. test/Import/Ops holds the values.

// RUN: pane-opt %s --convert-upstream-to-core | FileCheck %s

!t = tensor<4xi32>

// CHECK-LABEL: @slice
// CHECK: pane.dynamic_slice %arg0[%arg1] sizes [3]
// CHECK: linalg.generic
func.func @slice(%x: !t, %at: index) -> tensor<2xi32> {
  %0 = tensor.extract_slice %x[%at] [2] [2] : !t to tensor<2xi32>
  return %0 : tensor<2xi32>
}

// CHECK-LABEL: @scatter_loop_stays
// CHECK: tensor.insert
func.func @scatter_loop_stays(%x: !t, %n: index, %flag: i1, %v: i32) -> !t {
  %0 = scf.for %i = %n to %n step %n iter_args(%t = %x) -> !t {
    %1 = scf.if %flag -> !t {
      %2 = tensor.insert %v into %t[%i] : !t
      scf.yield %2 : !t
    } else {
      scf.yield %t : !t
    }
    scf.yield %1 : !t
  }
  return %0 : !t
}

// CHECK-LABEL: @write_is_dropped
// CHECK: pane.dynamic_update_slice
func.func @write_is_dropped(%x: !t, %n: index, %flag: i1, %v: i32) -> !t {
  %0 = scf.for %i = %n to %n step %n iter_args(%t = %x) -> !t {
    %1 = tensor.insert %v into %t[%i] : !t
    %2 = scf.if %flag -> !t {
      scf.yield %1 : !t
    } else {
      scf.yield %t : !t
    }
    scf.yield %2 : !t
  }
  return %0 : !t
}

// CHECK-LABEL: @tensors_swap
// CHECK: pane.dynamic_update_slice
func.func @tensors_swap(%x: !t, %y: !t, %n: index, %v: i32) -> !t {
  %0:2 = scf.for %i = %n to %n step %n iter_args(%a = %x, %b = %y) -> (!t, !t) {
    %1 = tensor.insert %v into %a[%i] : !t
    scf.yield %b, %1 : !t, !t
  }
  return %0#0 : !t
}
