// A function whose arguments have a '?' keeps it, and checks its shapes first.

// RUN: pane-opt %s --pane-import-pipeline -o %t.once
// RUN: FileCheck %s --input-file=%t.once --implicit-check-not=arith.minsi
// RUN: pane-opt %t.once --pane-import-pipeline -o %t.twice
// RUN: FileCheck %s --input-file=%t.twice --implicit-check-not=arith.minsi
// RUN: grep cf.assert %t.once | cut -d, -f2- | sort > %t.checks
// RUN: grep cf.assert %t.twice | cut -d, -f2- | sort | diff %t.checks -

!list = tensor<?xf32>
!grid = tensor<?x?xf32>

// CHECK-LABEL: @elementwise
// CHECK-DAG: %[[N:.*]] = tensor.dim %arg0
// CHECK-DAG: %[[M:.*]] = tensor.dim %arg1
// CHECK: %[[SAME:.*]] = arith.cmpi eq, %[[N]], %[[M]]
// CHECK-NEXT: cf.assert %[[SAME]], "'arith.addf' on line [[@LINE+5]]: its operands differ in dimension 0"
// CHECK-NOT: differ
// CHECK: tensor.empty(%[[N]])
// CHECK-NOT: tensor.dim
func.func @elementwise(%x: !list, %y: !list) -> !list {
  %sum = arith.addf %x, %y : !list
  %product = arith.mulf %y, %sum : !list
  return %product : !list
}

// CHECK-LABEL: @blocks
// CHECK: cf.assert {{.*}} the slice exceeds the operand in dimension 0
// CHECK: cf.assert {{.*}} the update exceeds the operand in dimension 0
// CHECK: cf.assert {{.*}} with its gaps, dimension 0 is longer than the limit of 2^60
// CHECK: scf.for
// CHECK-NOT: cf.assert
// CHECK: pane.reduce_window
func.func @blocks(%x: !list, %u: !list, %at: index) -> (tensor<3xf32>, tensor<?xf16>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %head = pane.dynamic_slice %x[%at] sizes [3] : !list[index] -> tensor<3xf32>
  %filled = scf.for %i = %c0 to %at step %c1 iter_args(%t = %x) -> !list {
    %next = pane.dynamic_update_slice %u into %t[%i] : !list into !list[index]
    scf.yield %next : !list
  }
  %sums = pane.reduce_window %filled init %zero window [3] base_dilations [2] : !list -> !list {
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    pane.yield %sum : f32
  }
  %half = pane.convert %sums : !list -> tensor<?xf16>
  return %head, %half : tensor<3xf32>, tensor<?xf16>
}

// A map's own index needs no clamp. Any other does, and an element to land on.
// CHECK-LABEL: @reads
// CHECK: cf.assert {{.*}} the tensor has no element in dimension 0
// CHECK: %[[I:.*]] = linalg.index 0
// CHECK: tensor.extract %arg0[%[[I]]]
// CHECK: %[[CLAMPED:.*]] = arith.minsi
// CHECK: tensor.extract %arg1[%[[CLAMPED]]]
func.func @reads(%x: !list, %flat: !list, %stride: index) -> !list {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : !list
  %sums = tensor.generate %n {
  ^bb0(%i: index):
    %a = tensor.extract %x[%i] : !list
    %at = arith.muli %i, %stride : index
    %b = tensor.extract %flat[%at] : !list
    %sum = arith.addf %a, %b : f32
    tensor.yield %sum : f32
  } : !list
  return %sums : !list
}

// Only the start of a slice is clamped.
// CHECK-LABEL: @slice
// CHECK: cf.assert {{.*}} the slice exceeds the operand in dimension 0
// CHECK: arith.minsi
// CHECK: linalg.generic
func.func @slice(%x: !list, %like: tensor<?x0xi8>, %at: index) -> !list {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %like, %c0 : tensor<?x0xi8>
  %part = tensor.extract_slice %x[%at] [%n] [1] : !list to !list
  return %part : !list
}

// CHECK-LABEL: @views
// CHECK: cf.assert {{.*}} the operand and the result differ in their number of elements
// CHECK: cf.assert {{.*}} the results of its branches differ in dimension 0
// CHECK: tensor.collapse_shape
// CHECK: tensor.expand_shape
// CHECK: scf.if
func.func @views(%x: !grid, %y: !grid, %turns: i1) -> !grid {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %y, %c0 : !grid
  %columns = tensor.dim %y, %c1 : !grid
  %sizes = tensor.from_elements %rows, %columns : tensor<2xindex>
  %turned = tensor.reshape %x(%sizes) : (!grid, tensor<2xindex>) -> !grid
  %chosen = scf.if %turns -> !grid {
    scf.yield %turned : !grid
  } else {
    scf.yield %x : !grid
  }
  return %chosen : !grid
}

// CHECK-LABEL: @mirrors_and_gaps
// CHECK-NOT: no element
func.func @mirrors_and_gaps(%x: !list, %gap: tensor<f32>) -> !list {
  %mirrored = stablehlo.reverse %x, dims = [0] : !list
  %spread = stablehlo.pad %mirrored, %gap, low = [1], high = [1], interior = [2] : (!list, tensor<f32>) -> !list
  return %spread : !list
}

// The loop writes in place, and an empty tensor is fine since it does not run.
// CHECK-LABEL: @scatter_loop
// CHECK: %[[NEVER:.*]] = arith.cmpi sle, %dim, %c1
// CHECK: %[[FINE:.*]] = arith.ori %{{.*}}, %[[NEVER]]
// CHECK: cf.assert %[[FINE]]
// CHECK: scf.for
// CHECK: arith.minsi
// CHECK: tensor.insert
func.func @scatter_loop(%x: !list, %value: f32) -> !list {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %x, %c0 : !list
  %filled = scf.for %i = %c1 to %n step %c1 iter_args(%t = %x) -> !list {
    %next = tensor.insert %value into %t[%i] : !list
    scf.yield %next : !list
  }
  return %filled : !list
}

// CHECK-LABEL: @table_in_reducer
// CHECK: cf.assert {{.*}} the tensor has no element in dimension 0
// CHECK: pane.reduce_window
func.func @table_in_reducer(%x: !list, %table: !list, %init: f32) -> !list {
  %c0 = arith.constant 0 : index
  %sums = pane.reduce_window %x init %init window [3] : !list -> !list {
  ^bb0(%a: f32, %b: f32):
    %weight = tensor.extract %table[%c0] : !list
    %term = arith.mulf %b, %weight : f32
    %sum = arith.addf %a, %term : f32
    pane.yield %sum : f32
  }
  return %sums : !list
}
