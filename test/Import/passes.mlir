// The steps before the conversions, each alone.

// RUN: pane-opt %s --pane-inline-calls | FileCheck %s --check-prefix=INLINE --implicit-check-not=@first
// RUN: pane-opt %s --pane-flatten-tuples | FileCheck %s --check-prefix=FLAT --implicit-check-not="tuple"
// RUN: pane-opt %s --pane-inline-calls --pane-flatten-tuples --pane-refine-shapes | FileCheck %s

!pair = tuple<tensor<2xf32>, tuple<tensor<i1>>>

// INLINE: stablehlo.get_tuple_element %arg0[0]
// FLAT: @main(%arg0: tensor<2xf32> {jax.buffer_donor}, %arg1: tensor<i1> {jax.buffer_donor})
// FLAT: call @first(%arg0, %arg1)
// CHECK: @main({{.*}}) -> tensor<2xf32>
// CHECK-NEXT: stablehlo.negate %arg0 : tensor<2xf32>
func.func @main(%pair: !pair {jax.buffer_donor}) -> tensor<?xf32> {
  %0 = call @first(%pair) : (!pair) -> tensor<2xf32>
  %1 = stablehlo.negate %0 : (tensor<2xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

func.func private @first(%pair: !pair) -> tensor<2xf32> {
  %0 = stablehlo.get_tuple_element %pair[0] : (!pair) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
