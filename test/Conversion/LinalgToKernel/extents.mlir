// RUN: pane-opt %s --pane-bufferize | FileCheck %s
// RUN: pane-opt %s --pane-bufferize --pane-plan-memory | FileCheck %s --check-prefix=PLAN
// RUN: pane-opt %s --pane-bufferize --pane-vectorize | FileCheck %s --check-prefix=VECTOR

// The check moves out, and the function uses one extent for both arguments.
// CHECK-LABEL: func.func private @pane_shapes_0(%arg0: index, %arg1: index, %arg2: index, %arg3: memref<5xi64>)
//       CHECK:   %[[SAME:.*]] = arith.cmpi eq, %arg1, %arg2
//       CHECK:   cf.assert %[[SAME]], "rows differ"
// CHECK-LABEL: func.func @add_row(%arg0: memref<?xf32>, %arg1: memref<?xf32>, %arg2: memref<?xf32>,
//  CHECK-SAME:   kernel.shapes = @pane_shapes_0
//   CHECK-NOT:   {{cf.assert|%arg5}}
//       CHECK:   kernel.launch repeatable (%{{.*}} < %arg3, %{{.*}} < %arg4)

// A row that is too short for four registers takes one, and then single elements.
// VECTOR-LABEL: @add_row
//       VECTOR: kernel.launch repeatable lanes 32
//       VECTOR: kernel.launch repeatable lanes 8 ({{.*}} max 4)
//       VECTOR: kernel.launch repeatable lanes 1 ({{.*}} max 7)
func.func @add_row(%x: tensor<?x?xf32>, %row: tensor<?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %x, %c0 : tensor<?x?xf32>
  %columns = tensor.dim %x, %c1 : tensor<?x?xf32>
  %length = tensor.dim %row, %c0 : tensor<?xf32>
  %same = arith.cmpi eq, %columns, %length : index
  cf.assert %same, "rows differ"
  %empty = tensor.empty(%rows, %length) : tensor<?x?xf32>
  %y = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>,
                                        affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%x, %row : tensor<?x?xf32>, tensor<?xf32>) outs(%empty : tensor<?x?xf32>) {
  ^bb0(%a: f32, %b: f32, %unused: f32):
    %sum = arith.addf %a, %b : f32
    linalg.yield %sum : f32
  } -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// Rows that lie end to end are one loop. The temporary is a view of one allocation.
// PLAN-LABEL: func.func @twice
//       PLAN:   %[[ARENA:.*]] = memref.alloc(%{{.*}}) : memref<?xi8>
//  PLAN-NEXT:   memref.view %[[ARENA]]{{.*}} to memref<?xf32>
//   PLAN-NOT:   memref.alloc
// VECTOR-LABEL: func.func @twice
//       VECTOR: kernel.launch repeatable lanes 32 (%{{[a-z0-9]+}} < %{{[0-9]+}}) {
#same = affine_map<(i, j) -> (i, j)>
#map = {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}
func.func @twice(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %x, %c0 : tensor<?x?xf32>
  %columns = tensor.dim %x, %c1 : tensor<?x?xf32>
  %empty = tensor.empty(%rows, %columns) : tensor<?x?xf32>
  %first = linalg.generic #map ins(%x : tensor<?x?xf32>) outs(%empty : tensor<?x?xf32>) {
  ^bb0(%a: f32, %unused: f32):
    %square = arith.mulf %a, %a : f32
    linalg.yield %square : f32
  } -> tensor<?x?xf32>
  %second = linalg.generic #map ins(%first : tensor<?x?xf32>) outs(%empty : tensor<?x?xf32>) {
  ^bb0(%a: f32, %unused: f32):
    %negated = arith.negf %a : f32
    linalg.yield %negated : f32
  } -> tensor<?x?xf32>
  return %second : tensor<?x?xf32>
}
