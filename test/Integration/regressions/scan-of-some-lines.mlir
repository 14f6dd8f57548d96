// A sequential scan beside an axis with a stride, whose first window holds only padding.
// DEFINE: %{check} = --input=3x4xi32=1,2,3,4,5,6,7,8,9,10,11,12 --input=i32=100 \
// DEFINE:   --expected-output=3x3xi32=100,98,96,100,92,88,100,82,76
// RUN: pane-runner %s --target=interpreter %{check}
// RUN: pane-runner %s --target=cpu %{check}
// RUN: pane-runner %s --target=cuda-sim %{check}

func.func @main(%x: tensor<3x4xi32>, %init: i32) -> tensor<3x3xi32> {
  %y = pane.reduce_window %x init %init window [3, 1] strides [1, 2] padding [[2, 0], [1, 0]]
      : tensor<3x4xi32> -> tensor<3x3xi32> {
  ^bb0(%a: i32, %b: i32):
    %difference = arith.subi %a, %b : i32
    pane.yield %difference : i32
  }
  return %y : tensor<3x3xi32>
}
