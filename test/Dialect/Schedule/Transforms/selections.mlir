// A selection is recognised by what it does, also if it uses min, max, xor and constants.

// DEFINE: %{run} = pane-runner %s --random-inputs --compare --verify-each --remarks
// RUN: for target in cpu cuda-sim; do %{run} --target=$target 2>&1 | FileCheck %s || exit 1; done

!values = tensor<300xi8>
!places = tensor<300xi32>
!y = tensor<261xi8>
!at = tensor<261xi32>

func.func @main(%x: !values, %places: !places, %init: i8, %nowhere: i32) -> (!y, !at, !y, !at) {
  // The largest value, and the least of its places.
  // CHECK-DAG: selections.mlir:[[@LINE+1]]:{{[0-9]+}}: remark: axis 0:
  %y, %at = pane.reduce_window %x, %places init %init, %nowhere window [40]
      : !values, !places -> !y, !at {
  ^bb0(%a: i8, %i: i32, %b: i8, %j: i32):
    %true = arith.constant true
    %value = arith.maxsi %a, %b : i8
    %stays = arith.cmpi sge, %a, %b : i8
    %loses = arith.xori %stays, %true : i1
    %tie = arith.cmpi eq, %a, %b : i8
    %winner = arith.select %loses, %j, %i : i32
    %first = arith.minui %i, %j : i32
    %place = arith.select %tie, %first, %winner : i32
    pane.yield %value, %place : i8, i32
  }

  // The value is chosen in one order and its place in another, which is not associative.
  // CHECK-DAG: selections.mlir:[[@LINE+1]]:{{[0-9]+}}: remark: each window is folded element by element
  %z, %near = pane.reduce_window %x, %places init %init, %nowhere window [40]
      : !values, !places -> !y, !at {
  ^bb0(%a: i8, %i: i32, %b: i8, %j: i32):
    %value = arith.maxsi %a, %b : i8
    %stays = arith.cmpi uge, %a, %b : i8
    %place = arith.select %stays, %i, %j : i32
    pane.yield %value, %place : i8, i32
  }
  return %y, %at, %z, %near : !y, !at, !y, !at
}
