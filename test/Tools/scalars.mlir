// Scalars of any type may be arguments and results, whatever the function is called.

// RUN: for target in interpreter cpu cuda-sim rocm-sim; do \
// RUN:   pane-runner %s --verify-each --target=$target --input=index=2 --input=f16=1.5 \
// RUN:     --input=i1=1 --input=ui8=200 --input=4xi32=10,11,12,13 '--input=complex<f32>=1,2' \
// RUN:     | FileCheck %s || exit 1; done

// CHECK:      result 0: i64=4
// CHECK-NEXT: result 1: f16=2.25
// CHECK-NEXT: result 2: i1=1
// CHECK-NEXT: result 3: ui8=200
// CHECK-NEXT: result 4: 2xi32=12 13
// CHECK-NEXT: result 5: complex<f32>=(2,4)
func.func @memcpy(%n: index, %x: f16, %flag: i1, %start: ui8, %row: tensor<4xi32>,
                  %z: complex<f32>) -> (index, f16, i1, ui8, tensor<2xi32>, complex<f32>) {
  %twice = arith.addi %n, %n : index
  %square = arith.mulf %x, %x : f16
  %end = pane.dynamic_slice %row[%start] sizes [2] : tensor<4xi32>[ui8] -> tensor<2xi32>
  %sum = complex.add %z, %z : complex<f32>
  return %twice, %square, %flag, %start, %end, %sum
      : index, f16, i1, ui8, tensor<2xi32>, complex<f32>
}
