// This greatest common divisor never ends on 0, which a tile's unwritten scratch may hold.
// RUN: timeout 300 pane-runner %s --target=cpu --input=2003xi32=18 --expected-output=1603xi32=6 \
// RUN:   --remarks 2>&1 | FileCheck %s
// CHECK: because a loop in the reducer is not known to end

// RUN: pane-runner %s --target=cpu --entry=counted --random-inputs --compare --remarks 2>&1 \
// RUN:   | FileCheck %s --check-prefix=COUNTED
// COUNTED: axis 0: doubling

func.func @counted(%x: tensor<2003xi32>, %init: i32, %steps: i32) -> tensor<1603xi32> {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %y = pane.reduce_window %x init %init window [401] associative
      : tensor<2003xi32> -> tensor<1603xi32> {
  ^bb0(%a: i32, %b: i32):
    %larger = scf.for %i = %zero to %steps step %one iter_args(%so_far = %a) -> i32 : i32 {
      %next = arith.maxsi %so_far, %b : i32
      scf.yield %next : i32
    }
    pane.yield %larger : i32
  }
  return %y : tensor<1603xi32>
}

func.func @main(%x: tensor<2003xi32>) -> tensor<1603xi32> {
  %init = arith.constant 12 : i32
  %divisors = pane.reduce_window %x init %init window [401] associative
      : tensor<2003xi32> -> tensor<1603xi32> {
  ^bb0(%a: i32, %b: i32):
    %equal:2 = scf.while (%p = %a, %q = %b) : (i32, i32) -> (i32, i32) {
      %differ = arith.cmpi ne, %p, %q : i32
      scf.condition(%differ) %p, %q : i32, i32
    } do {
    ^bb0(%p: i32, %q: i32):
      %low = arith.minui %p, %q : i32
      %high = arith.maxui %p, %q : i32
      %rest = arith.subi %high, %low : i32
      scf.yield %low, %rest : i32, i32
    }
    pane.yield %equal#0 : i32
  }
  return %divisors : tensor<1603xi32>
}
