// Given a step of 0, none of these ends until it is interrupted.

// RUN: %cc -I%source/include %S/Inputs/Interrupt.c -ldl -o %t
// DEFINE: %{compile} = pane-compile %s --emit=shared --name=endless -o %t.so
// DEFINE: %{on-cpu} = %t %t.so | FileCheck %s
// DEFINE: %{on-simulator} = %t %t.so simulator | FileCheck %s

// RUN: %{compile} --entry=scalar_while && %{on-cpu}
// RUN: %{compile} --entry=nested_for && %{on-cpu}
// RUN: %{compile} --entry=around_kernels && %{on-cpu}
// RUN: %{compile} --entry=inside_kernel && %{on-cpu}
// RUN: %{compile} --entry=scalar_while --target=cuda-sim && %{on-simulator}
// RUN: %{compile} --entry=nested_for --target=cuda-sim && %{on-simulator}
// RUN: %{compile} --entry=around_kernels --target=cuda-sim && %{on-simulator}

// CHECK-COUNT-3: 1 the call was interrupted

// The division would trap on the count so far.
func.func @scalar_while(%step: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %ten = arith.constant 10 : i64
  %count = scf.while (%i = %zero) : (i64) -> i64 {
    %more = arith.cmpi slt, %i, %ten : i64
    scf.condition(%more) %i : i64
  } do {
  ^bb0(%i: i64):
    %next = arith.addi %i, %step : i64
    scf.yield %next : i64
  }
  %share = arith.divsi %ten, %count : i64
  return %share : i64
}

// Each loop alone is short.
func.func @nested_for(%step: i64) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 100000 : index
  %three = arith.constant 3 : i64
  %x = scf.for %i = %c0 to %n step %c1 iter_args(%a = %three) -> i64 {
    %y = scf.for %j = %c0 to %n step %c1 iter_args(%b = %a) -> i64 {
      %z = scf.for %k = %c0 to %n step %c1 iter_args(%c = %b) -> i64 {
        %square = arith.muli %c, %c : i64
        %next = arith.addi %square, %step : i64
        scf.yield %next : i64
      }
      scf.yield %z : i64
    }
    scf.yield %y : i64
  }
  return %x : i64
}

func.func @around_kernels(%step: i64) -> tensor<65536xi64> {
  %zero = arith.constant 0 : i64
  %ten = arith.constant 10 : i64
  %start = stablehlo.iota dim = 0 : tensor<65536xi64>
  %end:2 = scf.while (%i = %zero, %x = %start)
      : (i64, tensor<65536xi64>) -> (i64, tensor<65536xi64>) {
    %more = arith.cmpi slt, %i, %ten : i64
    scf.condition(%more) %i, %x : i64, tensor<65536xi64>
  } do {
  ^bb0(%i: i64, %x: tensor<65536xi64>):
    %next = arith.addi %i, %step : i64
    %reversed = stablehlo.reverse %x, dims = [0] : tensor<65536xi64>
    %y = stablehlo.add %x, %reversed : tensor<65536xi64>
    scf.yield %next, %y : i64, tensor<65536xi64>
  }
  return %end#1 : tensor<65536xi64>
}

// Only the last element never ends, and it is not in the caller's part.
func.func @inside_kernel(%step: i64) -> tensor<65536xi64> {
  %last = arith.constant 65534 : i64
  %empty = tensor.empty() : tensor<65536xi64>
  %all = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%empty : tensor<65536xi64>) {
  ^bb0(%unused: i64):
    %index = linalg.index 0 : index
    %first = arith.index_cast %index : index to i64
    %end = scf.while (%i = %first) : (i64) -> i64 {
      %more = arith.cmpi sgt, %i, %last : i64
      scf.condition(%more) %i : i64
    } do {
    ^bb0(%i: i64):
      %next = arith.subi %i, %step : i64
      scf.yield %next : i64
    }
    linalg.yield %end : i64
  } -> tensor<65536xi64>
  return %all : tensor<65536xi64>
}
