// RUN: pane-opt %s --pane-align-gpu-accesses --canonicalize --cse | FileCheck %s

gpu.module @kernels {
  // CHECK-LABEL: @known_remainder
  // CHECK-COUNT-2: vector.load {{.*}} {alignment = 16 : i64} {{.*}} vector<4xf32>
  // CHECK: vector.store {{.*}} {alignment = 4 : i64} {{.*}} vector<1xf32>
  // CHECK: vector.store {{.*}} {alignment = 8 : i64} {{.*}} vector<2xf32>
  // CHECK: vector.store {{.*}} {alignment = 4 : i64} {{.*}} vector<1xf32>
  gpu.func @known_remainder(%x: memref<64xf32>, %y: memref<64xf32>, %i: index) kernel {
    %c4 = arith.constant 4 : index
    %c5 = arith.constant 5 : index
    %start = arith.muli %i, %c4 : index
    %at = arith.addi %start, %c5 : index
    %four = vector.load %x[%at] : memref<64xf32>, vector<4xf32>
    vector.store %four, %y[%at] : memref<64xf32>, vector<4xf32>
    gpu.return
  }

  // CHECK-LABEL: @any_start
  // CHECK-NOT: scf.if
  // CHECK-COUNT-2: vector.load {{.*}} {alignment = 16 : i64} {{.*}} vector<16xi8>
  // CHECK: arith.shrui {{.*}} vector<4xi64>
  // CHECK: scf.if
  // CHECK: vector.store {{.*}} vector<16xi8>
  // CHECK: else
  // CHECK-COUNT-16: vector.store {{.*}} vector<1xi8>
  gpu.func @any_start(%x: memref<64xi8>, %y: memref<64xi8>, %i: index) kernel {
    %bytes = vector.load %x[%i] : memref<64xi8>, vector<16xi8>
    vector.store %bytes, %y[%i] : memref<64xi8>, vector<16xi8>
    gpu.return
  }

  // An aligned load of the last three elements would pass the end.
  // CHECK-LABEL: @ragged_end
  // CHECK: arith.cmpi slt, %{{.*}}, %c60
  // CHECK-COUNT-2: vector.load {{.*}} vector<4xf32>
  // CHECK: else
  // CHECK-COUNT-4: vector.load {{.*}} vector<1xf32>
  gpu.func @ragged_end(%x: memref<63xf32>, %y: memref<4xf32>, %i: index) kernel {
    %c0 = arith.constant 0 : index
    %four = vector.load %x[%i] : memref<63xf32>, vector<4xf32>
    vector.store %four, %y[%c0] : memref<4xf32>, vector<4xf32>
    gpu.return
  }

  // Other threads may be writing the elements around those that this one reads.
  // CHECK-LABEL: @written_nearby
  // CHECK-COUNT-2: vector.load {{.*}} vector<2xf32>
  gpu.func @written_nearby(%x: memref<64xf32>) kernel {
    %c2 = arith.constant 2 : index
    %c8 = arith.constant 8 : index
    %four = vector.load %x[%c2] : memref<64xf32>, vector<4xf32>
    vector.store %four, %x[%c8] : memref<64xf32>, vector<4xf32>
    gpu.return
  }

  // CHECK-LABEL: @any_lane
  // CHECK-NOT: vector.extract
  // CHECK-COUNT-3: arith.select
  gpu.func @any_lane(%x: memref<4xf32>, %lane: index) kernel {
    %c0 = arith.constant 0 : index
    %four = vector.load %x[%c0] : memref<4xf32>, vector<4xf32>
    %one = vector.extract %four[%lane] : f32 from vector<4xf32>
    memref.store %one, %x[%c0] : memref<4xf32>
    gpu.return
  }
}
