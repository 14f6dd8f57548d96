// Copying the tensor for each update, or folding each prefix and suffix afresh, would take hours.
// RUN: pane-runner %s --target=interpreter --input=i32=1 | FileCheck %s

// CHECK: result 0: 1xi32=500000
// CHECK: result 1: 1xi32=1
func.func @main(%one: i32) -> (tensor<1xi32>, tensor<1xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = arith.constant 500000 : index
  %zero = arith.constant 0 : i32
  %zeros = arith.constant dense<0> : tensor<500000xi32>
  %item = tensor.from_elements %one : tensor<1xi32>
  %ones = scf.for %i = %c0 to %count step %c1 iter_args(%x = %zeros) -> tensor<500000xi32> {
    %next = pane.dynamic_update_slice %item into %x[%i] : tensor<1xi32> into tensor<500000xi32>[index]
    scf.yield %next : tensor<500000xi32>
  }
  %sums = pane.reduce_window %ones init %zero window [500000] padding [[499999, 0]]
      : tensor<500000xi32> -> tensor<500000xi32> {
  ^bb0(%a: i32, %b: i32):
    %r = arith.addi %a, %b : i32
    pane.yield %r : i32
  }
  %rests = pane.reduce_window %ones init %zero window [500000] padding [[0, 499999]]
      : tensor<500000xi32> -> tensor<500000xi32> {
  ^bb0(%a: i32, %b: i32):
    %r = arith.addi %a, %b : i32
    pane.yield %r : i32
  }
  %total = pane.dynamic_slice %sums[%count] sizes [1] : tensor<500000xi32>[index] -> tensor<1xi32>
  %rest = pane.dynamic_slice %rests[%count] sizes [1] : tensor<500000xi32>[index] -> tensor<1xi32>
  return %total, %rest : tensor<1xi32>, tensor<1xi32>
}
