// DEFINE: %{lower} = pane-opt %s --pane-linalg-pipeline --pane-bufferize
// RUN: %{lower} --pane-split-loops | FileCheck %s --check-prefixes=CHECK,CPU
// RUN: %{lower} --pane-split-loops=gpu | FileCheck %s --check-prefixes=CHECK,GPU

// DEFINE: %{entry} =
// DEFINE: %{run} = pane-runner %s --entry=%{entry} --verify-each --random-inputs --compare
// DEFINE: %{both} = %{run} --target=cpu && %{run} --target=cuda-sim && %{run} --target=rocm-sim
// REDEFINE: %{entry} = rows
// RUN: %{both}
// REDEFINE: %{entry} = elementwise
// RUN: %{both}
// REDEFINE: %{entry} = shifts
// RUN: %{both}
// REDEFINE: %{entry} = tests_its_data
// RUN: %{both}

// Each row is added to the next. The last tile is short, and the counter is still computed.
// CHECK-LABEL: @rows
//         CPU: kernel.launch tiled ({{.*}} < 3)
//         GPU: kernel.launch tiled ({{.*}} < 17)
//       CHECK:   scf.while
//       CHECK:     kernel.stage
//       CHECK: scf.while
//   CHECK-NOT: kernel.{{launch|stage}}
func.func @rows(%x: tensor<6x4099xi32>) -> (tensor<6x4099xi32>, i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %last = arith.constant 5 : i32
  %end:2 = scf.while (%all = %x, %i = %zero) : (tensor<6x4099xi32>, i32) -> (tensor<6x4099xi32>, i32) {
    %more = arith.cmpi slt, %i, %last : i32
    scf.condition(%more) %all, %i : tensor<6x4099xi32>, i32
  } do {
  ^bb0(%all: tensor<6x4099xi32>, %i: i32):
    %next = arith.addi %i, %one : i32
    %upper = pane.dynamic_slice %all[%i, %zero] sizes [1, 4099] : tensor<6x4099xi32>[i32, i32] -> tensor<1x4099xi32>
    %lower = pane.dynamic_slice %all[%next, %zero] sizes [1, 4099] : tensor<6x4099xi32>[i32, i32] -> tensor<1x4099xi32>
    %sum = arith.addi %upper, %lower : tensor<1x4099xi32>
    %new = pane.dynamic_update_slice %sum into %all[%next, %zero] : tensor<1x4099xi32> into tensor<6x4099xi32>[i32, i32]
    scf.yield %new, %next : tensor<6x4099xi32>, i32
  }
  return %end#0, %end#1 : tensor<6x4099xi32>, i32
}

// Every element is a column, and it is replaced where it lies.
// CHECK-LABEL: @elementwise
//   CHECK-NOT: memref.alloc
//       CHECK: kernel.launch tiled
//       CHECK:   scf.for
//  CHECK-NEXT:     kernel.stage (
//       CHECK:       %[[PRODUCT:.*]] = arith.muli {{.*}} : i16
//       CHECK:       memref.store %[[PRODUCT]], %arg2
//   CHECK-NOT: kernel.{{launch|stage}}
func.func @elementwise(%x: tensor<61x71xi16>, %factor: tensor<61x71xi16>) -> tensor<61x71xi16> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %steps = arith.constant 3 : index
  %end = scf.for %i = %zero to %steps step %one iter_args(%so_far = %x) -> tensor<61x71xi16> {
    %next = arith.muli %so_far, %factor : tensor<61x71xi16>
    scf.yield %next : tensor<61x71xi16>
  }
  return %end : tensor<61x71xi16>
}

// Elements move between columns, so only a single block of a GPU can run the loop.
// CHECK-LABEL: @shifts
//     CPU-NOT: tiled
//         GPU: kernel.launch tiled ({{.*}} < 1)
//    GPU-NEXT:   scf.for
func.func @shifts(%x: tensor<4096xi8>) -> tensor<4096xi8> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %steps = arith.constant 3 : index
  %end = scf.for %i = %zero to %steps step %one iter_args(%so_far = %x) -> tensor<4096xi8> {
    %head = pane.dynamic_slice %so_far[%zero] sizes [4000] : tensor<4096xi8>[index] -> tensor<4000xi8>
    %next = pane.dynamic_update_slice %head into %so_far[%one] : tensor<4000xi8> into tensor<4096xi8>[index]
    scf.yield %next : tensor<4096xi8>
  }
  return %end : tensor<4096xi8>
}

// Whether the loop goes on depends on one tile's data.
// CHECK-LABEL: @tests_its_data
//   CHECK-NOT: tiled
func.func @tests_its_data(%x: tensor<8192xi32>) -> tensor<8192xi32> {
  %first = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %end = scf.while (%all = %x) : (tensor<8192xi32>) -> tensor<8192xi32> {
    %element = tensor.extract %all[%first] : tensor<8192xi32>
    %more = arith.cmpi ne, %element, %zero : i32
    scf.condition(%more) %all : tensor<8192xi32>
  } do {
  ^bb0(%all: tensor<8192xi32>):
    %doubled = arith.addi %all, %all : tensor<8192xi32>
    scf.yield %doubled : tensor<8192xi32>
  }
  return %end : tensor<8192xi32>
}
