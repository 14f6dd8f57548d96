// RUN: pane-opt %s --split-input-file --pane-tile-windows --pane-infer-indexing-maps | FileCheck %s

// CHECK-LABEL: @open_decisions
//       CHECK: schedule <[<van_herk [0]>, <doubling [1] levels [{{.*}}, 31]>] tile [{{[0-9]+, [0-9]+}}]
func.func @open_decisions(%x: tensor<999x999xi32>, %init: i32) -> tensor<969x969xi32> {
  %y = sched.window %x init %init window [31, 31] monoid commutative
      schedule <[<van_herk [0]>, <doubling [1]>]> : tensor<999x999xi32> -> tensor<969x969xi32> {
  ^bb0(%a: i32, %b: i32):
    %r = arith.addi %a, %b : i32
    sched.yield %r : i32
  }
  return %y : tensor<969x969xi32>
}

// CHECK-LABEL: @made_decisions
//       CHECK: schedule <[<doubling [0] levels [2, 31]>] tile [7]>
func.func @made_decisions(%x: tensor<999xi32>, %init: i32) -> tensor<969xi32> {
  %y = sched.window %x init %init window [31] monoid
      schedule <[<doubling [0] levels [2, 31]>] tile [7]> : tensor<999xi32> -> tensor<969xi32> {
  ^bb0(%a: i32, %b: i32):
    %r = arith.addi %a, %b : i32
    sched.yield %r : i32
  }
  return %y : tensor<969xi32>
}

// -----

//       CHECK: #[[TAPS:.*]] = affine_map<(d0, d1, d2) -> (d0 * 2 + d2, d1)>
// CHECK-LABEL: @short_window
//       CHECK: linalg.fill
//       CHECK: linalg.generic {{.*}}#[[TAPS]]{{.*}} ["parallel", "parallel", "reduction"]
//   CHECK-NOT: tensor.extract
func.func @short_window(%x: tensor<8x64xi32>, %init: i32) -> tensor<4x64xi32> {
  %y = sched.window %x init %init window [2, 1] strides [2, 1] monoid schedule <[<direct [0]>]>
      : tensor<8x64xi32> -> tensor<4x64xi32> {
  ^bb0(%a: i32, %b: i32):
    %r = arith.addi %a, %b : i32
    sched.yield %r : i32
  }
  return %y : tensor<4x64xi32>
}

// -----

// Where no tile fits, each level is a map.
//   CHECK-LABEL: @longer_than_scratch
//     CHECK-NOT: sched.window
// CHECK-COUNT-4: linalg.generic
//     CHECK-NOT: linalg.generic
module attributes {sched.target = #sched.target<chip = "", vector_bytes = 16, warp_size = 32,
    tile_threads = 256, workers = 64, line_bytes = 32, cache_bytes = 0, scratch_bytes = 1024,
    max_scratch_bytes = 1024, native = []>} {
  func.func @longer_than_scratch(%x: tensor<9000xi32>, %init: i32) -> tensor<4905xi32> {
    %y = sched.window %x init %init window [4096] monoid
        schedule <[<doubling [0] levels [8, 64, 512, 4096]>]> : tensor<9000xi32> -> tensor<4905xi32> {
    ^bb0(%a: i32, %b: i32):
      %r = arith.addi %a, %b : i32
      sched.yield %r : i32
    }
    return %y : tensor<4905xi32>
  }
}

// -----

// A walk takes 64 of these columns, so a tile of 80 would do the work of 128.
// CHECK-LABEL: @whole_strips
//       CHECK: schedule <[<van_herk [0]>] tile [{{[0-9]+}}, {{64|128|256|512}}]>
module attributes {sched.target = #sched.target<chip = "", vector_bytes = 64, warp_size = 1,
    tile_threads = 1, workers = 2, line_bytes = 64, cache_bytes = 28672, scratch_bytes = 262144,
    max_scratch_bytes = 67108864, native = []>} {
  func.func @whole_strips(%x: tensor<2280x2048xi64>, %init: i64) -> tensor<2048x2048xi64> {
    %y = sched.window %x init %init window [233, 1] monoid
        schedule <[<van_herk [0]>]> : tensor<2280x2048xi64> -> tensor<2048x2048xi64> {
    ^bb0(%a: i64, %b: i64):
      %r = arith.addi %a, %b : i64
      sched.yield %r : i64
    }
    return %y : tensor<2048x2048xi64>
  }
}
