// A ReLU and a 3 x 3 max pool with stride 2, as JAX exports it:
//
//   def max_pool(x):
//       return lax.reduce_window(
//           jnp.maximum(x, 0), -np.inf, lax.max, (1, 3, 3, 1), (1, 2, 2, 1), "SAME")
//
// Try: pane-runner examples/max_pool.mlir --random-inputs --compare --benchmark

module @jit_max_pool attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<2x56x56x32xf32>) -> (tensor<2x28x28x32xf32> {jax.result_info = "result"}) {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<2x56x56x32xf32>
    %1 = stablehlo.maximum %arg0, %0 : tensor<2x56x56x32xf32>
    %cst_0 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %2 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<f32>
    %3 = "stablehlo.reduce_window"(%1, %2) <{base_dilations = array<i64: 1, 1, 1, 1>, padding = dense<[[0, 0], [0, 1], [0, 1], [0, 0]]> : tensor<4x2xi64>, window_dilations = array<i64: 1, 1, 1, 1>, window_dimensions = array<i64: 1, 3, 3, 1>, window_strides = array<i64: 1, 2, 2, 1>}> ({
    ^bb0(%arg1: tensor<f32>, %arg2: tensor<f32>):
      %4 = stablehlo.maximum %arg1, %arg2 : tensor<f32>
      stablehlo.return %4 : tensor<f32>
    }) : (tensor<2x56x56x32xf32>, tensor<f32>) -> tensor<2x28x28x32xf32>
    return %3 : tensor<2x28x28x32xf32>
  }
}
