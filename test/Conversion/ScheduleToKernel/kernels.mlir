// RUN: pane-opt %s --pane-schedule-pipeline=chip=x86-64-v3 --convert-schedule-to-kernel --pane-fuse-maps \
// RUN:   | FileCheck %s --implicit-check-not=sched.window

// Encoding, both axes and decoding are one kernel, with no tensor between them.
// CHECK-LABEL: @two_axes
//   CHECK-NOT: linalg.generic
//       CHECK: memref.alloc() : memref<940900xf32>
//       CHECK: kernel.launch tiled
//       CHECK:   kernel.scratch
//       CHECK:   tensor.extract %arg0
//       CHECK:   arith.bitcast {{.*}} : i32 to f32
//   CHECK-NOT: {{linalg.generic|kernel.launch}}
func.func @two_axes(%x: tensor<1000x1000xf32>, %init: f32) -> tensor<970x970xf32> {
  %y = pane.reduce_window %x init %init window [31, 31]
      : tensor<1000x1000xf32> -> tensor<970x970xf32> {
  ^bb0(%a: f32, %b: f32):
    %r = arith.maximumf %a, %b : f32
    pane.yield %r : f32
  }
  return %y : tensor<970x970xf32>
}

// A short window needs no scratch.
// CHECK-LABEL: @direct
//       CHECK: linalg.generic
// CHECK-COUNT-4: tensor.extract %arg0
//   CHECK-NOT: linalg.generic
func.func @direct(%x: tensor<8x8x64xf32>, %init: f32) -> tensor<4x4x64xf32> {
  %y = pane.reduce_window %x init %init window [2, 2, 1] strides [2, 2, 1]
      : tensor<8x8x64xf32> -> tensor<4x4x64xf32> {
  ^bb0(%a: f32, %b: f32):
    %r = arith.addf %a, %b : f32
    pane.yield %r : f32
  }
  return %y : tensor<4x4x64xf32>
}

// A lone long line is split: totals, a scan of those, and a scan of each chunk.
// CHECK-LABEL: @scan
// CHECK-COUNT-3: kernel.fold commutative
func.func @scan(%x: tensor<100000xf32>, %init: f32) -> tensor<100000xf32> {
  %y = pane.reduce_window %x init %init window [100000] padding [[99999, 0]]
      : tensor<100000xf32> -> tensor<100000xf32> {
  ^bb0(%a: f32, %b: f32):
    %r = arith.addf %a, %b : f32
    pane.yield %r : f32
  }
  return %y : tensor<100000xf32>
}

// An exclusive scan shifts its input as it reads, with no tensor before or after it.
// CHECK-LABEL: @exclusive
//   CHECK-NOT: linalg.generic
//       CHECK: kernel.fold commutative
//   CHECK-NOT: {{linalg.generic|kernel.launch}}
func.func @exclusive(%x: tensor<9x1000xf32>, %init: f32) -> tensor<9x1000xf32> {
  %y = pane.reduce_window %x init %init window [1, 1000] padding [[0, 0], [1000, -1]]
      : tensor<9x1000xf32> -> tensor<9x1000xf32> {
  ^bb0(%a: f32, %b: f32):
    %r = arith.addf %a, %b : f32
    pane.yield %r : f32
  }
  return %y : tensor<9x1000xf32>
}

// CHECK-LABEL: @tree
//       CHECK: kernel.launch (%{{.*}} < 9, %{{.*}} < 1)
//       CHECK:   kernel.fold commutative
//   CHECK-NOT:   write
func.func @tree(%x: tensor<9x1000xf32>, %init: f32) -> tensor<9x1xf32> {
  %y = pane.reduce_window %x init %init window [1, 1000]
      : tensor<9x1000xf32> -> tensor<9x1xf32> {
  ^bb0(%a: f32, %b: f32):
    %r = arith.addf %a, %b : f32
    pane.yield %r : f32
  }
  return %y : tensor<9x1xf32>
}
