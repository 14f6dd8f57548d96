// An index that is out of bounds names the nearest element, on every target.

// RUN: %each_target pane-runner %s --verify-each --input=2x3xi32=1,2,3,4,5,6 --input=i64=9223372036854775807 --input=i64=-1000000000000 --input=0xui8=
// RUN: pane-opt %s --pane-clamp-indices | FileCheck %s

!x = tensor<2x3xi32>
!row = tensor<3xi32>

func.func @main(%x: !x, %far: index, %negative: index, %empty: tensor<0xui8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %nine = arith.constant 9 : i32

  %corner = tensor.extract %x[%far, %negative] : !x
  %constant = tensor.extract %x[%c0, %c5] : !x
  %corners = tensor.from_elements %corner, %constant : tensor<2xi32>
  check.expect_eq_const %corners, dense<[4, 3]> : tensor<2xi32>

  %shifted = tensor.generate {
  ^bb0(%i: index):
    %next = arith.addi %i, %c1 : index
    %element = tensor.extract %x[%c1, %next] : !x
    tensor.yield %element : i32
  } : !row
  check.expect_eq_const %shifted, dense<[5, 6, 6]> : !row

  %poked = tensor.insert %nine into %shifted[%negative] : !row
  check.expect_eq_const %poked, dense<[9, 6, 6]> : !row
  %counted = scf.for %i = %c1 to %c5 step %c1 iter_args(%t = %poked) -> !row {
    %number = arith.index_cast %i : index to i32
    %next = tensor.insert %number into %t[%i] : !row
    scf.yield %next : !row
  }
  check.expect_eq_const %counted, dense<[9, 1, 4]> : !row

  %byte = tensor.extract %empty[%c0] : tensor<0xui8>
  %still = tensor.insert %byte into %empty[%far] : tensor<0xui8>
  %again = tensor.extract %still[%far] : tensor<0xui8>
  %bytes = tensor.from_elements %byte, %again : tensor<2xui8>
  check.expect_eq_const %bytes, dense<0> : tensor<2xui8>

  // A select that only looks like the guard of a division is none.
  %never = arith.cmpi eq, %far, %c0 : index
  %zero = arith.divui %c5, %far : index
  %divisor = arith.select %never, %c1, %zero : index
  %rest = arith.remui %c5, %divisor : index
  %number = arith.index_cast %rest : index to i32
  %rests = tensor.from_elements %number : tensor<i32>
  check.expect_eq_const %rests, dense<5> : tensor<i32>
  return
}

// CHECK-LABEL: @provably_within
// CHECK-NOT: arith.minsi
func.func @provably_within(%x: !x, %anywhere: index) -> tensor<2xi32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %y = tensor.generate {
  ^bb0(%i: index):
    %next = arith.addi %i, %c1 : index
    %within = arith.cmpi ult, %anywhere, %c2 : index
    %element = scf.if %within -> i32 {
      %chosen = tensor.extract %x[%anywhere, %next] : !x
      scf.yield %chosen : i32
    } else {
      %own = tensor.extract %x[%i, %c2] : !x
      scf.yield %own : i32
    }
    tensor.yield %element : i32
  } : tensor<2xi32>
  return %y : tensor<2xi32>
}
