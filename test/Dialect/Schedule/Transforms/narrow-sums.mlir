// A sum of small integers is folded in the narrowest type that holds any window's.

// RUN: pane-opt %s --pane-normalize-reducers | FileCheck %s
// DEFINE: %{run} = pane-runner %s --target=cpu
// RUN: %{run} --entry=fits --input=300xui8=255 --input=i32=-7 --expected-output=45xi32=65273
// RUN: %{run} --entry=one_more --input=300xui8=255 --input=i32=0 --expected-output=43xi32=65790
// RUN: %{run} --entry=signed --input=300xi8=-128 --input=i64=1 --expected-output=45xi64=-32767
// RUN: %{run} --entry=count --input=300xi1=1 --input=i32=0 --expected-output=173xi32=128

// CHECK-LABEL: @fits
//       CHECK: sched.window {{.*}} -> tensor<45xi16>
func.func @fits(%x: tensor<300xui8>, %init: i32) -> tensor<45xi32> {
  %wide = pane.convert %x : tensor<300xui8> -> tensor<300xi32>
  %y = pane.reduce_window %wide init %init window [256] : tensor<300xi32> -> tensor<45xi32> {
  ^bb0(%a: i32, %b: i32):
    %r = arith.addi %a, %b : i32
    pane.yield %r : i32
  }
  return %y : tensor<45xi32>
}

// CHECK-LABEL: @one_more
//       CHECK: sched.window {{.*}} -> tensor<43xi32>
func.func @one_more(%x: tensor<300xui8>, %init: i32) -> tensor<43xi32> {
  %y = pane.reduce_window %x init %init window [258] : tensor<300xui8> -> tensor<43xi32> {
  ^bb0(%a: i32, %b: i32):
    %r = arith.addi %a, %b : i32
    pane.yield %r : i32
  }
  return %y : tensor<43xi32>
}

// CHECK-LABEL: @signed
//       CHECK: sched.window {{.*}} -> tensor<45xi16>
func.func @signed(%x: tensor<300xi8>, %init: i64) -> tensor<45xi64> {
  %y = pane.reduce_window %x init %init window [256] : tensor<300xi8> -> tensor<45xi64> {
  ^bb0(%a: i64, %b: i64):
    %r = arith.addi %a, %b : i64
    pane.yield %r : i64
  }
  return %y : tensor<45xi64>
}

// CHECK-LABEL: @count
//       CHECK: sched.window {{.*}} -> tensor<173xi8>
func.func @count(%x: tensor<300xi1>, %init: i32) -> tensor<173xi32> {
  %y = pane.reduce_window %x init %init window [128] : tensor<300xi1> -> tensor<173xi32> {
  ^bb0(%a: i32, %b: i32):
    %r = arith.addi %a, %b : i32
    pane.yield %r : i32
  }
  return %y : tensor<173xi32>
}
