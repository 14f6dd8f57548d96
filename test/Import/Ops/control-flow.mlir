// Control flow, tuples, calls and annotations, each with its right values.

// RUN: %each_target pane-runner %s --verify-each --input=2xui32=1,10 --input=i32=3
// RUN: pane-opt %s | pane-opt --mlir-print-op-generic | pane-opt > %t.twice
// RUN: pane-opt %s | diff - %t.twice
// RUN: pane-opt %s --pane-import-pipeline > %t.core
// RUN: pane-opt %t.core --pane-import-pipeline | diff - %t.core

!x = tensor<2xui32>
!int = tensor<i32>
!state = tuple<!int, tuple<!x, !x>, tuple<>>

sdy.mesh @one = <["x"=1]>

func.func @main(%given: !x {sdy.sharding = #sdy.sharding<@one, [{"x"}]>, mhlo.sharding = "{replicated}"}, %three: !int) {
  %placed = sdy.sharding_constraint %given <@one, [{"x":(1)1, ?}p0], replicated={}> : !x
  sdy.sharding_group %placed group_id=0 : !x
  %moved = sdy.reshard %placed <@one, [{}]> : !x
  %marked = stablehlo.custom_call @Sharding(%moved) {backend_config = "", mhlo.frontend_attributes = {a = "b"}} : (!x) -> !x
  %x, %n = stablehlo.optimization_barrier %marked, %three : !x, !int

  // Fibonacci's steps, on a nested tuple.
  %zero = stablehlo.constant dense<0> : !int
  %pair = stablehlo.tuple %x, %x : tuple<!x, !x>
  %none = stablehlo.tuple : tuple<>
  %start = stablehlo.tuple %zero, %pair, %none : !state
  %end = stablehlo.while(%state = %start) : !state
   cond {
    %i = stablehlo.get_tuple_element %state[0] : (!state) -> !int
    %more = stablehlo.compare LT, %i, %n : (!int, !int) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %next = func.call @step(%state) : (!state) -> !state
    stablehlo.return %next : !state
  }
  %last = stablehlo.get_tuple_element %end[1] : (!state) -> tuple<!x, !x>
  %fifth = stablehlo.get_tuple_element %last[1] : (tuple<!x, !x>) -> !x
  check.expect_eq_const %fifth, dense<[5, 50]> : !x

  %odd = stablehlo.convert %n : (!int) -> tensor<i1>
  %chosen:2 = "stablehlo.if"(%odd) ({
    %twice = stablehlo.composite "example.twice" %x {decomposition = @twice, version = 1 : i32} : (!x) -> !x
    stablehlo.return %twice, %n : !x, !int
  }, {
    stablehlo.return %x, %zero : !x, !int
  }) : (tensor<i1>) -> (!x, !int)
  check.expect_eq_const %chosen#0, dense<[2, 20]> : !x
  check.expect_eq %chosen#1, %n : !int

  // An index out of range, on either side, takes the last branch.
  %negative = stablehlo.negate %n : !int
  %one = stablehlo.sign %n : !int
  %picks:3 = func.call @pick_three(%one, %n, %negative) : (!int, !int, !int) -> (!int, !int, !int)
  check.expect_eq_const %picks#0, dense<11> : !int
  check.expect_eq_const %picks#1, dense<12> : !int
  check.expect_eq_const %picks#2, dense<12> : !int
  return
}

func.func private @step(%state: !state) -> !state {
  %one = stablehlo.constant dense<1> : !int
  %i = stablehlo.get_tuple_element %state[0] : (!state) -> !int
  %pair = stablehlo.get_tuple_element %state[1] : (!state) -> tuple<!x, !x>
  %none = stablehlo.get_tuple_element %state[2] : (!state) -> tuple<>
  %a = stablehlo.get_tuple_element %pair[0] : (tuple<!x, !x>) -> !x
  %b = stablehlo.get_tuple_element %pair[1] : (tuple<!x, !x>) -> !x
  %sum = stablehlo.add %a, %b : !x
  %j = stablehlo.add %i, %one : !int
  %shifted = stablehlo.tuple %b, %sum : tuple<!x, !x>
  %next = stablehlo.tuple %j, %shifted, %none : !state
  return %next : !state
}

func.func private @twice(%x: !x) -> !x {
  %r = stablehlo.add %x, %x : !x
  return %r : !x
}

func.func private @pick(%index: !int) -> !int {
  %r = "stablehlo.case"(%index) ({
    %c = stablehlo.constant dense<10> : !int
    stablehlo.return %c : !int
  }, {
    %c = stablehlo.constant dense<11> : !int
    stablehlo.return %c : !int
  }, {
    %c = stablehlo.constant dense<12> : !int
    stablehlo.return %c : !int
  }) : (!int) -> !int
  return %r : !int
}

func.func private @pick_three(%a: !int, %b: !int, %c: !int) -> (!int, !int, !int) {
  %0 = call @pick(%a) : (!int) -> !int
  %1 = call @pick(%b) : (!int) -> !int
  %2 = call @pick(%c) : (!int) -> !int
  return %0, %1, %2 : !int, !int, !int
}
