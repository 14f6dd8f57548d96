// RUN: pane-opt %s --pane-keep-exact --canonicalize | FileCheck %s

// CHECK-LABEL: @rounds_twice
//       CHECK: arith.sitofp %arg0 : i64 to f32
//       CHECK: arith.truncf {{.*}} : f32 to bf16
func.func @rounds_twice(%n: i64) -> bf16 {
  %single = arith.sitofp %n : i64 to f32
  %narrow = arith.truncf %single : f32 to bf16
  return %narrow : bf16
}

// CHECK-LABEL: @drops_bits
//       CHECK: arith.trunci {{.*}} : i64 to i8
func.func @drops_bits(%i: index) -> index {
  %byte = arith.index_cast %i : index to i8
  %back = arith.index_cast %byte : i8 to index
  return %back : index
}

//   CHECK-LABEL: @does_not_cancel
// CHECK-COUNT-2: arith.subf
// CHECK-COUNT-2: arith.addf
func.func @does_not_cancel(%a: complex<f32>, %b: complex<f32>) -> complex<f32> {
  %difference = complex.sub %a, %b : complex<f32>
  %sum = complex.add %difference, %b : complex<f32>
  return %sum : complex<f32>
}
