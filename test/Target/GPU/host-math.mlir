// A GPU's sine may differ from the host's, so no kernel repeats one that steers the host.
// RUN: pane-compile %s --entry=branch --emit=gpu | FileCheck %s --implicit-check-not=math.sin
// RUN: pane-compile %s --entry=loop --emit=gpu | FileCheck %s --implicit-check-not=math.sin
// CHECK: math.sin
// CHECK: gpu.module

// RUN: pane-compile %s --entry=scale --emit=gpu \
// RUN:   | FileCheck %s --check-prefix=SUNK --implicit-check-not=math.sin
// RUN: pane-compile %s --entry=choose --emit=gpu \
// RUN:   | FileCheck %s --check-prefix=SUNK --implicit-check-not=math.sin
// SUNK: gpu.module
// SUNK: math.sin

!vector = tensor<8xf32>

func.func @branch(%x: f32, %a: !vector) -> !vector {
  %zero = arith.constant 0.0 : f32
  %sine = math.sin %x : f32
  %is_positive = arith.cmpf ogt, %sine, %zero : f32
  %result = scf.if %is_positive -> !vector {
    %divisor = tensor.splat %sine : !vector
    %quotient = arith.divf %a, %divisor : !vector
    scf.yield %quotient : !vector
  } else {
    scf.yield %a : !vector
  }
  return %result : !vector
}

func.func @loop(%x: f32, %a: !vector) -> (f32, !vector) {
  %limit = arith.constant 0.01 : f32
  %end:2 = scf.while (%s = %x, %v = %a) : (f32, !vector) -> (f32, !vector) {
    %is_large = arith.cmpf ogt, %s, %limit : f32
    scf.condition(%is_large) %s, %v : f32, !vector
  } do {
  ^bb0(%s: f32, %v: !vector):
    %sine = math.sin %s : f32
    %twice = arith.addf %v, %v : !vector
    scf.yield %sine, %twice : f32, !vector
  }
  return %end#0, %end#1 : f32, !vector
}

func.func @scale(%x: f32, %a: !vector) -> !vector {
  %sine = math.sin %x : f32
  %factor = tensor.splat %sine : !vector
  %scaled = arith.mulf %a, %factor : !vector
  return %scaled : !vector
}

func.func @choose(%x: f32, %takes_sine: i1, %a: !vector) -> !vector {
  %chosen = scf.if %takes_sine -> f32 {
    %sine = math.sin %x : f32
    scf.yield %sine : f32
  } else {
    scf.yield %x : f32
  }
  %factor = tensor.splat %chosen : !vector
  %scaled = arith.mulf %a, %factor : !vector
  return %scaled : !vector
}
