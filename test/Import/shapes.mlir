// Each '?' follows from the inputs, through calls, loops and every kind of op.

// RUN: pane-runner %s --verify-each --input=2x3xi32=1,2,3,4,5,6 --input=2xi32=10,20 | FileCheck %s
// RUN: pane-runner %s --verify-each --entry=upstream --input=3xi32=1,2,3 | FileCheck %s --check-prefix=UPSTREAM
// RUN: pane-runner %s --verify-each --keep-dynamic --input=2x3xi32=1,2,3,4,5,6 --input=2xi32=10,20 | FileCheck %s
// RUN: pane-runner %s --verify-each --keep-dynamic --entry=upstream --input=3xi32=1,2,3 | FileCheck %s --check-prefix=UPSTREAM

// RUN: expect-exit 2 pane-runner %s --input=2x3xi32=0 --input=4xi32=0 2>&1 | FileCheck %s --check-prefix=DISAGREE
// RUN: expect-exit 2 pane-runner %s --entry=upstream --input=1xi32=0 2>&1 | FileCheck %s --check-prefix=SHORT
// RUN: expect-exit 2 pane-runner %s --entry=unknown --input=i32=1 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: expect-exit 2 pane-runner %s --entry=fixed --input=3xi32=1 2>&1 | FileCheck %s --check-prefix=FIXED

!rows = tensor<?x3xi32>
!list = tensor<?xi32>
!int = tensor<i32>

// CHECK: result 0: 2xi32=64 140
// CHECK: result 1: 12xi32=1 2 3 4 5 6 1 2 3 4 5 6
func.func @main(%x: !rows, %bias: !list) -> (!list, !list) {
  %zero = stablehlo.constant dense<0> : !int
  %sums = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [1] : (!rows, !int) -> !list
  // DISAGREE: shapes.mlir:[[@LINE+1]]:13: error: 'stablehlo.add' op operand 1 is a 'tensor<4xi32>', which does not match 'tensor<2xi32>'
  %biased = stablehlo.add %sums, %bias : !list
  %count = stablehlo.get_dimension_size %x, dim = 0 : (!rows) -> !int
  %end:2 = stablehlo.while(%i = %zero, %value = %biased) : !int, !list
   cond {
    %more = stablehlo.compare LT, %i, %count : (!int, !int) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %one = stablehlo.constant dense<1> : !int
    %j = stablehlo.add %i, %one : !int
    %next = func.call @twice(%value) : (!list) -> !list
    stablehlo.return %j, %next : !int, !list
  }
  %both = stablehlo.concatenate %x, %x, dim = 0 : (!rows, !rows) -> !rows
  %flat = stablehlo.reshape %both : (!rows) -> !list
  return %end#1, %flat : !list, !list
}

func.func private @twice(%x: !list) -> !list {
  %0 = arith.addi %x, %x : !list
  return %0 : !list
}

// UPSTREAM: result 0: 2xf32=3 5
// UPSTREAM: result 1: 5xi32=7 2 3 7 7
// UPSTREAM: result 2: 2xi32=1 2
func.func @upstream(%x: !list) -> (tensor<?xf32>, !list, tensor<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %seven = arith.constant 7 : i32
  %pairs = pane.reduce_window %x init %zero window [2] : !list -> !list {
  ^bb0(%a: i32, %b: i32):
    %sum = arith.addi %a, %b : i32
    pane.yield %sum : i32
  }
  %real = pane.convert %pairs : !list -> tensor<?xf32>

  // SHORT: shapes.mlir:[[@LINE+1]]:11: error: 'pane.dynamic_slice' op slice size 2 in dimension 0 exceeds the operand's size 1
  %head = pane.dynamic_slice %x[%c0] sizes [2] : !list[index] -> tensor<2xi32>

  %n = tensor.dim %x, %c0 : !list
  %fewer = arith.subi %n, %c1 : index
  %more = arith.addi %n, %fewer : index
  %tail = tensor.extract_slice %x[1] [%fewer] [1] : !list to !list
  %sevens = tensor.splat %seven[%more] : !list
  %patched = scf.for %i = %c0 to %c1 step %c1 iter_args(%t = %sevens) -> !list {
    %next = tensor.insert_slice %tail into %t[1] [%fewer] [1] : !list into !list
    scf.yield %next : !list
  }
  return %real, %patched, %head : tensor<?xf32>, !list, tensor<2xi32>
}

func.func @unknown(%x: !int) -> !list {
  // UNKNOWN: shapes.mlir:[[@LINE+1]]:8: error: the size of each '?' in 'tensor<?xi32>' must follow from the shapes of the inputs
  %0 = stablehlo.broadcast_in_dim %x, dims = [] : (!int) -> !list
  return %0 : !list
}

func.func @fixed(%x: !list) -> tensor<2xi32> {
  // FIXED: shapes.mlir:[[@LINE+1]]:8: error: 'tensor.cast' op cannot cast 'tensor<3xi32>' to 'tensor<2xi32>'
  %0 = tensor.cast %x : !list to tensor<2xi32>
  return %0 : tensor<2xi32>
}
