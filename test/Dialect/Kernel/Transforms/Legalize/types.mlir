// RUN: pane-opt %s --pane-legalize-scalars --canonicalize \
// RUN:   | FileCheck %s --check-prefixes=CHECK,SOFT --implicit-check-not='{{complex[.<]|f16|f8E}}'
// RUN: pane-opt %s --pane-legalize-scalars='native-f16 native-bf16 native-f8' --canonicalize \
// RUN:   | FileCheck %s --check-prefixes=CHECK,NATIVE

// CHECK: memref.global "private" constant @flags : memref<3xi8> = dense<[1, 0, 1]>
memref.global "private" constant @flags : memref<3xi1> = dense<[true, false, true]>
// CHECK: memref.global "private" constant @ones : memref<1000xi16> = dense<15360>
memref.global "private" constant @ones : memref<1000xf16> = dense<1.0>
// CHECK: memref.global "private" constant @pairs : memref<4xf32> = dense<[1.0{{.*}}, 2.0{{.*}}, 1.0{{.*}}, 2.0{{.*}}]>
memref.global "private" constant @pairs : memref<2xcomplex<f32>> = dense<(1.0, 2.0)>

// CHECK-LABEL: @booleans(%arg0: memref<8xi8>, %arg1: index, %arg2: i1) -> i1
// CHECK: %[[BYTE:.*]] = memref.load
// CHECK: arith.cmpi ne, %[[BYTE]], %c0_i8
// CHECK: arith.extui %arg2 : i1 to i8
func.func @booleans(%x: memref<8xi1>, %i: index, %new: i1) -> i1 {
  %old = memref.load %x[%i] : memref<8xi1>
  memref.store %new, %x[%i] : memref<8xi1>
  return %old : i1
}

// CHECK-LABEL: @copies_keep_bits
// CHECK-NEXT: %[[BITS:.*]] = memref.load %arg0[%arg1] : memref<8xi16>
// CHECK-NEXT: %[[CHOSEN:.*]] = arith.select %arg2, %[[BITS]], %arg3 : i16
// CHECK-NEXT: memref.store %[[CHOSEN]]
func.func @copies_keep_bits(%x: memref<8xbf16>, %i: index, %keep: i1, %other: bf16) {
  %0 = memref.load %x[%i] : memref<8xbf16>
  %1 = arith.select %keep, %0, %other : bf16
  memref.store %1, %x[%i] : memref<8xbf16>
  return
}

// CHECK-LABEL: @combine(%arg0: f32, %arg1: f32, %arg2: f32, %arg3: f32) -> (f32, f32)
// CHECK: arith.addf %arg0, %arg2
// CHECK: arith.addf %arg1, %arg3
func.func private @combine(%a: complex<f32>, %b: complex<f32>) -> complex<f32> {
  %0 = complex.add %a, %b : complex<f32>
  return %0 : complex<f32>
}

// CHECK-LABEL: @two_floats(%arg0: f32, %arg1: f32, %arg2: memref<16xf32>, %arg3: memref<16xf32> {kernel.may_alias = 2 : i64})
// CHECK: kernel.fold {{.*}} init %arg0, %arg1 : f32, f32 read
// CHECK-COUNT-2: memref.load
// CHECK: combine
// CHECK-COUNT-2: arith.addf
// CHECK-COUNT-2: memref.store
func.func @two_floats(%init: complex<f32>, %x: memref<8xcomplex<f32>>,
                      %y: memref<8xcomplex<f32>> {kernel.may_alias = 1}) {
  %c8 = arith.constant 8 : index
  kernel.launch (%line < 1) {
    %total = kernel.fold %c8 init %init : complex<f32> read {
    ^bb0(%i: index):
      %z = memref.load %x[%i] : memref<8xcomplex<f32>>
      kernel.yield %z : complex<f32>
    } combine {
    ^bb0(%a: complex<f32>, %b: complex<f32>):
      %sum = complex.add %a, %b : complex<f32>
      kernel.yield %sum : complex<f32>
    }
    memref.store %total, %y[%line] : memref<8xcomplex<f32>>
  }
  return
}

// CHECK-LABEL: @each_op_rounds
// SOFT: arith.divf %{{.*}} : f32
// NATIVE: %[[QUOTIENT:.*]] = arith.divf %{{.*}} : f32
// NATIVE: %[[ROUNDED:.*]] = arith.truncf %[[QUOTIENT]] : f32 to f16
// NATIVE: %[[WIDE:.*]] = arith.extf %[[ROUNDED]] : f16 to f32
// NATIVE: %[[ROOT:.*]] = math.sqrt %[[WIDE]] : f32
// NATIVE: arith.truncf %[[ROOT]] : f32 to f16
func.func @each_op_rounds(%a: f16, %b: f16, %y: memref<1xf16>) {
  kernel.launch (%i < 1) {
    %0 = arith.divf %a, %b : f16
    %1 = math.sqrt %0 : f16
    memref.store %1, %y[%i] : memref<1xf16>
  }
  return
}

// CHECK-LABEL: @maxima_need_no_rounding
// CHECK: %[[LARGER:.*]] = arith.maximumf
// CHECK: arith.maximumf %[[LARGER]],
func.func @maxima_need_no_rounding(%a: f8E4M3FN, %b: f8E4M3FN, %c: f8E4M3FN) -> f8E4M3FN {
  %0 = arith.maximumf %a, %b : f8E4M3FN
  %1 = arith.maximumf %0, %c : f8E4M3FN
  return %1 : f8E4M3FN
}

// The chip's instruction takes an f32, and would round a second time.
// CHECK-LABEL: @doubles_round_once
// CHECK-NOT: arith.truncf
// CHECK: return
func.func @doubles_round_once(%x: f64, %n: i64, %y: memref<1xf16>, %z: memref<1xbf16>) {
  kernel.launch (%i < 1) {
    %0 = arith.truncf %x : f64 to f16
    %1 = arith.sitofp %n : i64 to bf16
    memref.store %0, %y[%i] : memref<1xf16>
    memref.store %1, %z[%i] : memref<1xbf16>
  }
  return
}

// CHECK-LABEL: @host_code_lacks_the_instructions
// CHECK-NOT: arith.truncf
// CHECK: return
func.func @host_code_lacks_the_instructions(%x: f32) -> bf16 {
  %0 = arith.truncf %x : f32 to bf16
  return %0 : bf16
}
