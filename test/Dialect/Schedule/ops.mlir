// RUN: pane-opt %s | pane-opt | FileCheck %s
// RUN: pane-opt %s --mlir-print-op-generic | pane-opt | FileCheck %s
// RUN: pane-opt %s --convert-schedule-to-pane | FileCheck %s --check-prefix=PANE --implicit-check-not=sched.

// CHECK: sched.target = #sched.target<chip = "sm_90", vector_bytes = 16, {{.*}} native = [f16]>
module attributes {sched.target = #sched.target<chip = "sm_90", vector_bytes = 16, warp_size = 32,
    tile_threads = 256, workers = 64, line_bytes = 32, cache_bytes = 0, scratch_bytes = 49152,
    max_scratch_bytes = 49152, native = [f16]>} {

  // CHECK-LABEL: @everything
  //       CHECK: window [5, 35] strides [2, 1] window_dilations [1, 2] padding {{\[\[}}2, 2], [0, 0]]
  //  CHECK-SAME: monoid commutative idempotent
  //  CHECK-SAME: schedule <[<van_herk [0]>, <doubling [1] levels [8, 32, 35] van_herk 32>] tile [4, 16], staged = true, by_rows = true>
  //        PANE: pane.reduce_window {{.*}} window [5, 35] strides [2, 1]
  func.func @everything(%x: tensor<20x100xi32>, %init: i32) -> tensor<10x32xi32> {
    %y = sched.window %x init %init window [5, 35] strides [2, 1] window_dilations [1, 2]
        padding [[2, 2], [0, 0]] monoid commutative idempotent
        schedule <[<van_herk [0]>, <doubling [1] levels [8, 32, 35] van_herk 32>] tile [4, 16],
                  staged = true, by_rows = true>
        : tensor<20x100xi32> -> tensor<10x32xi32> {
    ^bb0(%a: i32, %b: i32):
      %larger = arith.maxsi %a, %b : i32
      sched.yield %larger : i32
    }
    return %y : tensor<10x32xi32>
  }

  // CHECK-LABEL: @unknown_extent
  //       CHECK: monoid present [1] schedule <[<direct [0]>] tile [512]> : tensor<?xf32>, tensor<?xi32> ->
  func.func @unknown_extent(%x: tensor<?xf32>, %flags: tensor<?xi32>, %init: f32, %zero: i32)
      -> tensor<?xf32> {
    %y:2 = sched.window %x, %flags init %init, %zero window [3] monoid present [1]
        schedule <[<direct [0]>] tile [512]>
        : tensor<?xf32>, tensor<?xi32> -> tensor<?xf32>, tensor<?xi32> {
    ^bb0(%a: f32, %has_a: i32, %b: f32, %has_b: i32):
      sched.yield %a, %has_a : f32, i32
    }
    return %y#0 : tensor<?xf32>
  }

  // CHECK-LABEL: @scatter
  //       CHECK: sched.scatter %arg0 at %arg1 into %arg2 window [3] strides [2] padding {{\[}}[1, 1]] tile [64] :
  //        PANE: sched.scatter {{.*}} padding {{\[}}[1, 1]] :
  //        PANE: sched.yield
  func.func @scatter(%g: tensor<?xf32>, %at: tensor<?xi64>, %x: tensor<?xf32>) -> tensor<?xf32> {
    %y = sched.scatter %g at %at into %x window [3] strides [2] padding [[1, 1]] tile [64]
        : tensor<?xf32>, tensor<?xi64> into tensor<?xf32> {
    ^bb0(%a: f32, %b: f32):
      sched.yield %b : f32
    }
    return %y : tensor<?xf32>
  }
}
