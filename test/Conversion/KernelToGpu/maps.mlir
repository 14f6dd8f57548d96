// RUN: pane-opt %s --split-input-file --verify-diagnostics --pane-kernels-to-gpu-pipeline | FileCheck %s

// A thread takes as many elements as fill the wider side. Indices take 32 bits.
// CHECK-LABEL: func @widen
// CHECK: gpu.launch_func @kernels::@map_0
// CHECK: gpu.func @map_0(%{{[a-z0-9]+}}: memref<4096xi16> {llvm.dereferenceable = 8192 : i64, llvm.noalias}, %{{[a-z0-9]+}}: memref<4096xi32> {llvm.noalias})
// CHECK-SAME: known_block_size = array<i32: 256, 1, 1>, known_grid_size = array<i32: 4, 1, 1>
// CHECK-NOT: {{scf.if|arith.(addi|muli) .* : index}}
// CHECK: vector.load {{.*}} {alignment = 8 : i64} : memref<4096xi16>, vector<4xi16>
// CHECK: vector.store {{.*}} {alignment = 16 : i64} : memref<4096xi32>, vector<4xi32>
func.func @widen(%x: memref<4096xi16>, %y: memref<4096xi32>) {
  kernel.launch (%i < 4096) {
    %narrow = memref.load %x[%i] : memref<4096xi16>
    %wide = arith.extsi %narrow : i16 to i32
    memref.store %wide, %y[%i] : memref<4096xi32>
  }
  return
}

// -----

// Groups move so that stores are aligned wherever they start. Only the ends go one by one.
// CHECK-LABEL: func @update
// CHECK: gpu.func @map_0
// CHECK: scf.if
// CHECK-COUNT-2: vector.load {{.*}} vector<4xf32>
// CHECK-NOT: scf.if
// CHECK: vector.store {{.*}} vector<4xf32>
// CHECK-NEXT: else
// CHECK: scf.for
// CHECK: memref.store
func.func @update(%x: memref<1000xf32>, %start: index, %y: memref<4096xf32>) {
  kernel.launch (%i < 1000) {
    %element = memref.load %x[%i] : memref<1000xf32>
    %at = arith.addi %i, %start : index
    memref.store %element, %y[%at] : memref<4096xf32>
  }
  return
}

// -----

// A result that may be its donated argument is not apart from it.
// CHECK-LABEL: func @in_place
// CHECK: gpu.func @map_0(%{{[a-z0-9]+}}: memref<8xf32>, %{{[a-z0-9]+}}: memref<8xf32>)
func.func @in_place(%x: memref<8xf32>, %y: memref<8xf32> {kernel.may_alias = 0}) {
  kernel.launch (%i < 8) {
    %element = memref.load %x[%i] : memref<8xf32>
    %negated = arith.negf %element : f32
    memref.store %negated, %y[%i] : memref<8xf32>
  }
  return
}

// -----

// Too many blocks for one axis take two, and indices that need 64 bits keep them.
// CHECK-LABEL: func @huge
// CHECK: gpu.func @map_0
// CHECK-SAME: known_grid_size = array<i32: 8388608, 4, 1>
// CHECK: arith.muli {{.*}} : index
func.func @huge(%y: memref<137438953472xi8>) {
  %seven = arith.constant 7 : i8
  kernel.launch (%i < 137438953472) {
    memref.store %seven, %y[%i] : memref<137438953472xi8>
  }
  return
}

// -----

func.func @past_any_grid(%y: memref<4503599627370496xi8>) {
  %seven = arith.constant 7 : i8
  // expected-error @below {{this needs 1099511627776 blocks, but a grid holds 549747425280}}
  kernel.launch (%i < 4503599627370496) {
    memref.store %seven, %y[%i] : memref<4503599627370496xi8>
  }
  return
}
