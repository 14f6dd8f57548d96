// An op with an empty result must still fit its operands.
// RUN: pane-differ %s --exact --keep-dynamic --run=cpu --input=1x1x0xi32= --input=i32=0 \
// RUN:   --input=i32=0 --input=i32=0 --next --input=0x1x0xi32= --input=i32=0 --input=i32=0 \
// RUN:   --input=i32=0

func.func @main(%v0: tensor<?x?x?xi32>, %v1: tensor<i32>, %v2: tensor<i32>, %v3: tensor<i32>) -> (tensor<1x1x0xi32>) {
  %v4 = "stablehlo.dynamic_slice"(%v0, %v1, %v2, %v3) {slice_sizes = array<i64: 1, 1, 0>} : (tensor<?x?x?xi32>, tensor<i32>, tensor<i32>, tensor<i32>) -> (tensor<1x1x0xi32>)
  return %v4 : tensor<1x1x0xi32>
}
