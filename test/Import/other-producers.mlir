// Programs as older StableHLO, MHLO and torch-mlir print them.

// RUN: pane-runner %s --input=6xf32=1,2,4,3,5,5 --input=3xf32=7,8,9 | FileCheck %s
// RUN: pane-opt %s | pane-runner - --input=6xf32=1,2,4,3,5,5 --input=3xf32=7,8,9 | FileCheck %s

// CHECK: result 0: 6xf32=0 7 8 0 9 0
// CHECK: result 1: 3xf32=1 6 8
// CHECK: result 2: 2xf32=4 3
// CHECK: result 3: 6xi1=0 0 0 0 0 0
module attributes {torch.debug_module_name = "Pool", mhlo.num_replicas = 1 : i32} {
  ml_program.global private mutable @global_seed(dense<0> : tensor<i64>) : tensor<i64>
  func.func @forward(%x: tensor<6xf32>, %slopes: tensor<3xf32>)
      -> (tensor<6xf32>, tensor<3xf32>, tensor<2xf32>, tensor<6xi1>) {
    %zero = "mhlo.constant"() {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
    %gradient = "mhlo.select_and_scatter"(%x, %slopes, %zero) ({
    ^bb0(%a: tensor<f32>, %b: tensor<f32>):
      %keep = "mhlo.compare"(%a, %b) {comparison_direction = #mhlo<comparison_direction GE>}
          : (tensor<f32>, tensor<f32>) -> tensor<i1>
      "mhlo.return"(%keep) : (tensor<i1>) -> ()
    }, {
    ^bb0(%a: tensor<f32>, %b: tensor<f32>):
      %sum = mhlo.add %a, %b : tensor<f32>
      mhlo.return %sum : tensor<f32>
    }) {window_dimensions = dense<2> : tensor<1xi64>, window_strides = dense<[2]> : tensor<1xi64>}
        : (tensor<6xf32>, tensor<3xf32>, tensor<f32>) -> tensor<6xf32>
    %sums = "stablehlo.reduce_window"(%x, %zero) ({
    ^bb0(%a: tensor<f32>, %b: tensor<f32>):
      %sum = stablehlo.add %a, %b : tensor<f32>
      stablehlo.return %sum : tensor<f32>
    }) {padding = dense<[[1, 0]]> : tensor<1x2xi64>, window_dimensions = dense<2> : tensor<1xi64>,
        window_strides = dense<2> : tensor<1xi64>} : (tensor<6xf32>, tensor<f32>) -> tensor<3xf32>
    %start = mhlo.constant dense<2> : tensor<i32>
    %part = "mhlo.dynamic-slice"(%x, %start) {slice_sizes = dense<2> : tensor<1xi64>}
        : (tensor<6xf32>, tensor<i32>) -> tensor<2xf32>
    %gaps = "mhlo.compare"(%x, %x) {comparison_direction = "NE", compare_type = "FLOAT"}
        : (tensor<6xf32>, tensor<6xf32>) -> tensor<6xi1>
    return %gradient, %sums, %part, %gaps : tensor<6xf32>, tensor<3xf32>, tensor<2xf32>, tensor<6xi1>
  }
}
