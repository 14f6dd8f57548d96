// In a split loop, a block loads no column that another block stores.
// REQUIRES: numpy
// RUN: %python %source/test/Integration/random_data.py %t.0.npy '5x1x261xui8' small 0
// RUN: pane-differ %s --exact --run=cuda-sim --run=rocm-sim --input=@%t.0.npy \
// RUN:   --input=i32=1 --input=i8=0

func.func @main(%v0: tensor<5x1x261xui8>, %v1: i32, %v2: i8) -> (tensor<5x1x261xui8>) {
  %v3 = arith.constant 0 : i32
  %v4 = arith.constant 1 : i32
  %v5 = scf.for %v6 = %v3 to %v1 step %v4 iter_args(%v7 = %v0)
      -> (tensor<5x1x261xui8>) : i32 {
    %v8 = pane.reduce_window %v7 init %v2 window [5, 1, 1] padding [[4, 0], [0, 0], [0, 0]]
        : tensor<5x1x261xui8> -> tensor<5x1x261xui8> {
    ^bb0(%v9: i8, %v10: i8):
      %v11 = arith.addi %v9, %v10 : i8
      pane.yield %v11 : i8
    }
    scf.yield %v8 : tensor<5x1x261xui8>
  }
  return %v5 : tensor<5x1x261xui8>
}
