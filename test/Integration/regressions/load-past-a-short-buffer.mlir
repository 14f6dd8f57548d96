// Three loads at the end of a buffer do not become one that leaves it.
// RUN: pane-differ %s --run=cuda-sim,order=0 --input=1x7xi32=6,2,0,-4,-3,-8,-7 \
// RUN:   --input=f32=0.0 --input=f32=0.0

func.func @main(%v0: tensor<1x7xi32>, %v1: f32, %v2: f32) -> (tensor<1x4xf32>) {
  %v3 = arith.constant dense<"0x0000803c"> : tensor<f32>
  %v4 = "stablehlo.broadcast_in_dim"(%v3) {broadcast_dimensions = array<i64>} : (tensor<f32>) -> (tensor<1x7xf32>)
  %v5 = pane.convert %v0 : tensor<1x7xi32> -> tensor<1x7xi8>
  %v6 = pane.convert %v5 : tensor<1x7xi8> -> tensor<1x7xf32>
  %v7 = "stablehlo.multiply"(%v6, %v4) : (tensor<1x7xf32>, tensor<1x7xf32>) -> (tensor<1x7xf32>)
  %v8 = "stablehlo.abs"(%v7) : (tensor<1x7xf32>) -> (tensor<1x7xf32>)
  %v9 = pane.reduce_window %v8 init %v1 window [1, 2] padding [[0, 0], [0, 1]]
      : tensor<1x7xf32> -> tensor<1x7xf32> {
  ^bb0(%v10: f32, %v11: f32):
    %v12 = arith.addf %v10, %v11 : f32
    pane.yield %v12 : f32
  }
  %v13 = pane.reduce_window %v9 init %v2 window [1, 1] strides [1, 2]
      : tensor<1x7xf32> -> tensor<1x4xf32> {
  ^bb0(%v14: f32, %v15: f32):
    %v16 = arith.addf %v14, %v15 : f32
    pane.yield %v16 : f32
  }
  return %v13 : tensor<1x4xf32>
}
