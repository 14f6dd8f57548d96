// The tensor, arith, math, scf and linalg ops that a program may mix in.

// RUN: %each_target pane-runner %s --verify-each --input=2x3xi32=1,2,3,4,5,6 --input=i64=1 --input=3xui8=7,200,9
// RUN: pane-opt %s --pane-import-pipeline > %t.core
// RUN: pane-opt %t.core --pane-import-pipeline | diff - %t.core

!x = tensor<2x3xi32>
!row = tensor<3xi32>
#same = affine_map<(i, j) -> (i, j)>

func.func @main(%x: !x, %one: index, %bytes: tensor<3xui8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %nine = arith.constant 9 : i32

  %nines = tensor.splat %nine : !x
  %squares = arith.muli %x, %x : !x
  %small = arith.cmpi slt, %squares, %nines : !x
  %capped = arith.select %small, %squares, %nines : tensor<2x3xi1>, !x
  check.expect_eq_const %capped, dense<[[1, 4, 9], [9, 9, 9]]> : !x
  %real = arith.sitofp %capped : !x to tensor<2x3xf32>
  %roots = math.sqrt %real : tensor<2x3xf32>
  %bits = tensor.bitcast %roots : tensor<2x3xf32> to !x
  check.expect_eq_const %bits, dense<[[0x3F800000, 0x40000000, 0x40400000], [0x40400000, 0x40400000, 0x40400000]]> : !x

  // Division by zero has StableHLO's results.
  %divisors = arith.subi %capped, %nines : !x
  %quotients = arith.floordivsi %nines, %divisors : !x
  check.expect_eq_const %quotients, dense<[[-2, -2, -1], [-1, -1, -1]]> : !x
  %none = arith.subi %one, %c1 : index
  %rest = arith.remui %c3, %none : index
  %rests = tensor.from_elements %rest : tensor<index>
  %dividend = arith.index_cast %rests : tensor<index> to tensor<i32>
  check.expect_eq_const %dividend, dense<3> : tensor<i32>

  %row = tensor.extract_slice %x[%one, 0] [1, 3] [1, 1] : !x to !row
  check.expect_eq_const %row, dense<[4, 5, 6]> : !row
  %ends = tensor.extract_slice %row[0] [2] [2] : !row to tensor<2xi32>
  %column = tensor.insert_slice %ends into %nines[0, %one] [2, 1] [1, 1] : tensor<2xi32> into !x
  check.expect_eq_const %column, dense<[[9, 4, 9], [9, 6, 9]]> : !x
  %apart = tensor.insert_slice %ends into %x[0, 0] [1, 2] [1, 2] : tensor<2xi32> into !x
  check.expect_eq_const %apart, dense<[[4, 2, 6], [4, 5, 6]]> : !x
  %padded = tensor.pad %ends low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %nine : i32
  } : tensor<2xi32> to !row
  %joined = tensor.concat dim(0) %padded, %row : (!row, !row) -> tensor<6xi32>
  %shape = arith.constant dense<[2, 3]> : tensor<2xindex>
  %folded = tensor.reshape %joined(%shape) : (tensor<6xi32>, tensor<2xindex>) -> !x
  check.expect_eq_const %folded, dense<[[9, 4, 6], [4, 5, 6]]> : !x

  %diagonal = tensor.generate {
  ^bb0(%i: index):
    %element = tensor.extract %x[%i, %i] : !x
    tensor.yield %element : i32
  } : tensor<2xi32>
  %poked = tensor.insert %nine into %diagonal[%c0] : tensor<2xi32>
  check.expect_eq_const %poked, dense<[9, 5]> : tensor<2xi32>
  %width = tensor.dim %x, %one : !x
  %rank = tensor.rank %x : !x
  %sizes = tensor.from_elements %width, %rank : tensor<2xindex>
  %numbers = arith.index_cast %sizes : tensor<2xindex> to tensor<2xi32>
  check.expect_eq_const %numbers, dense<[3, 2]> : tensor<2xi32>

  // Unsigned elements may be moved, and serve as starts.
  %large = tensor.extract %bytes[%one] : tensor<3xui8>
  %copied = tensor.insert %large into %bytes[%c0] : tensor<3xui8>
  check.expect_eq_const %copied, dense<[200, 200, 9]> : tensor<3xui8>
  %tail = pane.dynamic_slice %row[%large] sizes [1] : !row[ui8] -> tensor<1xi32>
  check.expect_eq_const %tail, dense<6> : tensor<1xi32>

  // One loop may write in place. The other reads what it has overwritten.
  %sums = scf.for %i = %c1 to %c3 step %c1 iter_args(%t = %row) -> !row {
    %h = arith.subi %i, %c1 : index
    %before = tensor.extract %t[%h] : !row
    %here = tensor.extract %t[%i] : !row
    %sum = arith.addi %before, %here : i32
    %next = tensor.insert %sum into %t[%i] : !row
    scf.yield %next : !row
  }
  check.expect_eq_const %sums, dense<[4, 9, 15]> : !row
  %shifted = scf.for %i = %c1 to %c3 step %c1 iter_args(%t = %row) -> !row {
    %cleared = tensor.insert %nine into %t[%i] : !row
    %old = tensor.extract %t[%i] : !row
    %h = arith.subi %i, %c1 : index
    %next = tensor.insert %old into %cleared[%h] : !row
    scf.yield %next : !row
  }
  check.expect_eq_const %shifted, dense<[5, 6, 9]> : !row

  %picked = scf.index_switch %one -> !row
  case 4 {
    scf.yield %row : !row
  }
  case 1 {
    %inner = scf.execute_region -> !row {
      scf.yield %sums : !row
    }
    scf.yield %inner : !row
  }
  default {
    scf.yield %shifted : !row
  }
  check.expect_eq %picked, %sums : !row

  %blank = tensor.empty() : tensor<3x2xi32>
  %turned = linalg.transpose ins(%x : !x) outs(%blank : tensor<3x2xi32>) permutation = [1, 0]
  check.expect_eq_const %turned, dense<[[1, 4], [2, 5], [3, 6]]> : tensor<3x2xi32>
  %filled = linalg.fill ins(%nine : i32) outs(%row : !row) -> !row
  %totals = linalg.reduce { arith.addi } ins(%x : !x) outs(%filled : !row) dimensions = [0]
  check.expect_eq_const %totals, dense<[14, 16, 18]> : !row
  %counted = linalg.generic {indexing_maps = [#same], iterator_types = ["parallel", "parallel"]} outs(%x : !x) {
  ^bb0(%old: i32):
    %j = linalg.index 1 : index
    %number = arith.index_cast %j : index to i32
    %new = arith.muli %old, %number : i32
    linalg.yield %new : i32
  } -> !x
  check.expect_eq_const %counted, dense<[[0, 2, 6], [0, 5, 12]]> : !x
  return
}
