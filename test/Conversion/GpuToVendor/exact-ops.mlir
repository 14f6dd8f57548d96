// RUN: pane-opt %s --pane-lower-exact-gpu-ops | FileCheck %s

gpu.module @kernels {
  // CHECK-LABEL: @exact
  // CHECK: llvm.call_intrinsic "llvm.sqrt"
  // CHECK: llvm.call_intrinsic "llvm.floor"
  // CHECK: math.exp
  func.func @exact(%x: f32) -> f32 {
    %root = math.sqrt %x : f32
    %whole = math.floor %root : f32
    %power = math.exp %whole : f32
    return %power : f32
  }

  // CHECK-LABEL: @to_f8
  // CHECK-COUNT-2: nvvm.convert.f32x2.to.f8x2 {{.*}}(f8E4M3FN)
  // CHECK: arith.cmpf ogt
  // CHECK: arith.addi {{.*}} vector<4xi8>
  func.func @to_f8(%x: vector<4xf32>) -> vector<4xf8E4M3FN> {
    %y = arith.truncf %x : vector<4xf32> to vector<4xf8E4M3FN>
    return %y : vector<4xf8E4M3FN>
  }

  // CHECK-LABEL: @from_f8
  // CHECK: nvvm.convert.f8x2.to.f16x2 {{.*}}(f8E5M2)
  // CHECK: arith.extf {{.*}} f16 to f32
  func.func @from_f8(%x: f8E5M2) -> f32 {
    %y = arith.extf %x : f8E5M2 to f32
    return %y : f32
  }
}
