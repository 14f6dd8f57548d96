// Buffers that trade places, in loops and branches, keep their values.

// DEFINE: %{run} = pane-runner %s --verify-each --input=3xi32=1,2,3 --input=3xi32=4,5,6 --input=i32=3
// DEFINE: %{check} = FileCheck %s
// RUN: %{run} --target=cpu | %{check}
// RUN: %{run} --target=cuda-sim | %{check}
// RUN: %{run} --target=interpreter | %{check}

// CHECK: result 0: 3xi32=9 12 15
// CHECK: result 1: 3xi32=14 19 24
// CHECK: result 2: 3xi32=1 2 3
// CHECK: result 3: 3xi32=4 1 2
// CHECK: result 4: 3xi32=4 1 2
func.func @main(%x: tensor<3xi32> {jax.buffer_donor = true}, %y: tensor<3xi32> {jax.buffer_donor = true},
                %n: i32) -> (tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %pair:2 = scf.for %i = %zero to %n step %one iter_args(%a = %x, %b = %y)
      -> (tensor<3xi32>, tensor<3xi32>) : i32 {
    %sum = arith.addi %a, %b : tensor<3xi32>
    scf.yield %b, %sum : tensor<3xi32>, tensor<3xi32>
  }
  %swaps = arith.cmpi sgt, %n, %one : i32
  %chosen:2 = scf.if %swaps -> (tensor<3xi32>, tensor<3xi32>) {
    %head = pane.dynamic_slice %x[%zero] sizes [2] : tensor<3xi32>[i32] -> tensor<2xi32>
    %new = pane.dynamic_update_slice %head into %y[%n] : tensor<2xi32> into tensor<3xi32>[i32]
    scf.yield %x, %new : tensor<3xi32>, tensor<3xi32>
  } else {
    scf.yield %y, %x : tensor<3xi32>, tensor<3xi32>
  }
  return %pair#0, %pair#1, %chosen#0, %chosen#1, %chosen#1
      : tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>, tensor<3xi32>
}
