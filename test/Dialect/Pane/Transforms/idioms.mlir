// RUN: split-file %s %t
// RUN: pane-opt %t/border.mlir --pane-import-pipeline --pane-fold-concatenations --canonicalize \
// RUN:   | FileCheck %t/border.mlir
// RUN: pane-opt %t/canonical.mlir --pane-canonicalize-ops | FileCheck %t/canonical.mlir
// RUN: pane-opt %t/siblings.mlir --pane-schedule-pipeline | FileCheck %t/siblings.mlir
// RUN: pane-opt %t/loops.mlir --pane-import-pipeline --pane-shrink-updates --canonicalize \
// RUN:   | FileCheck %t/loops.mlir

//--- border.mlir
// CHECK-LABEL: @reflect
//   CHECK-NOT: pane.dynamic
//       CHECK: %[[AT:.*]] = arith.select
//       CHECK: tensor.extract %arg0[%[[AT]]]
//   CHECK-NOT: pane.dynamic
func.func @reflect(%x: tensor<9xf32>) -> tensor<11xf32> {
  %edge = stablehlo.slice %x [1:3] : (tensor<9xf32>) -> tensor<2xf32>
  %mirrored = stablehlo.reverse %edge, dims = [0] : tensor<2xf32>
  %y = stablehlo.concatenate %mirrored, %x, dim = 0 : (tensor<2xf32>, tensor<9xf32>) -> tensor<11xf32>
  return %y : tensor<11xf32>
}

// CHECK-LABEL: @two_sources
// CHECK-COUNT-2: pane.dynamic_update_slice
func.func @two_sources(%x: tensor<9xf32>, %z: tensor<2xf32>) -> tensor<11xf32> {
  %y = stablehlo.concatenate %z, %x, dim = 0 : (tensor<2xf32>, tensor<9xf32>) -> tensor<11xf32>
  return %y : tensor<11xf32>
}

//--- canonical.mlir
// CHECK-LABEL: @slice_of_update
//  CHECK-NEXT: return %arg1
func.func @slice_of_update(%x: tensor<9xf32>, %u: tensor<2xf32>, %i: index) -> tensor<2xf32> {
  %y = pane.dynamic_update_slice %u into %x[%i] : tensor<2xf32> into tensor<9xf32>[index]
  %z = pane.dynamic_slice %y[%i] sizes [2] : tensor<9xf32>[index] -> tensor<2xf32>
  return %z : tensor<2xf32>
}

//--- siblings.mlir
// One map makes both inputs, and one both results.
// CHECK-LABEL: @moments
//       CHECK: :2 = linalg.generic
//       CHECK: :2 = sched.window
//       CHECK: :2 = linalg.generic
//   CHECK-NOT: {{linalg.generic|sched.window}}
func.func @moments(%x: tensor<999xf32>) -> (tensor<940xf32>, tensor<940xf32>) {
  %zero = arith.constant 0.0 : f32
  %count = arith.constant dense<60.0> : tensor<940xf32>
  %sum = pane.reduce_window %x init %zero window [60] : tensor<999xf32> -> tensor<940xf32> {
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    pane.yield %c : f32
  }
  %mean = arith.divf %sum, %count : tensor<940xf32>
  %squares = arith.mulf %x, %x : tensor<999xf32>
  %energy = pane.reduce_window %squares init %zero window [60] : tensor<999xf32> -> tensor<940xf32> {
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    pane.yield %c : f32
  }
  %rest = arith.subf %energy, %mean : tensor<940xf32>
  return %mean, %rest : tensor<940xf32>, tensor<940xf32>
}

//--- loops.mlir
// CHECK-LABEL: @masked
//       CHECK: scf.for {{.*}} iter_args(%[[ROWS:.*]] =
//       CHECK:   linalg.generic {{.*}} tensor<2xf32>)
//       CHECK:     arith.select
//       CHECK:   %[[NEXT:.*]] = pane.dynamic_update_slice %{{.*}} into %[[ROWS]]
//  CHECK-NEXT:   scf.yield %[[NEXT]]
func.func @masked(%x: tensor<9xf32>, %u: tensor<2xf32>, %p: tensor<9xi1>, %n: index) -> tensor<9xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %y = scf.for %i = %c0 to %n step %c1 iter_args(%rows = %x) -> tensor<9xf32> {
    %written = pane.dynamic_update_slice %u into %rows[%i] : tensor<2xf32> into tensor<9xf32>[index]
    %next = arith.select %p, %written, %rows : tensor<9xi1>, tensor<9xf32>
    scf.yield %next : tensor<9xf32>
  }
  return %y : tensor<9xf32>
}

// The first sum starts from +0. The second may hold a -0, which each step changes.
// CHECK-LABEL: @added
//       CHECK: scf.for {{.*}} iter_args(%[[CLEAN:[^ ]*]] = %{{[^ ]*}}, %[[ANY:[^ ]*]] =
//       CHECK:   pane.dynamic_update_slice %{{.*}} into %[[CLEAN]]
//       CHECK:   linalg.generic {{.*}} ins(%[[ANY]],
func.func @added(%x: tensor<9xf32>, %u: tensor<2xf32>, %v: tensor<3xf32>, %n: index)
    -> (tensor<9xf32>, tensor<9xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zeros = arith.constant dense<0.0> : tensor<9xf32>
  %y:2 = scf.for %i = %c0 to %n step %c1 iter_args(%clean = %zeros, %any = %x)
      -> (tensor<9xf32>, tensor<9xf32>) {
    %first = pane.dynamic_update_slice %u into %zeros[%i] : tensor<2xf32> into tensor<9xf32>[index]
    %a = arith.addf %clean, %first : tensor<9xf32>
    %second = pane.dynamic_update_slice %v into %zeros[%i] : tensor<3xf32> into tensor<9xf32>[index]
    %b = arith.addf %any, %second : tensor<9xf32>
    scf.yield %a, %b : tensor<9xf32>, tensor<9xf32>
  }
  return %y#0, %y#1 : tensor<9xf32>, tensor<9xf32>
}
